/* Findings in the forms that other software reads. docs/integration.md describes them. */
#pragma once

#include "meta.h"

G_BEGIN_DECLS

/* The name of a GstCustomMeta with the fields of fab_findings_fill_structure(). */
#define FAB_CUSTOM_META "FabricInspectMeta"

FAB_API void fab_findings_fill_structure(const FabFindings *findings, guint64 frame,
                                         GstStructure *structure);

/* Adds the custom meta, and for each defect a region of interest and, where GStreamer has them, an
 * analytics detection and mask. These replace any that were published before. */
FAB_API void fab_buffer_publish_findings(GstBuffer *buffer, FabFindings *findings, guint64 frame);

/* Publishing does this too. Before it, looking up the custom meta by name is an error. */
FAB_API void fab_custom_meta_register(void);

G_END_DECLS
