/* The base of elements that read frames, add meta and leave the pixels alone. It copies no pixels,
 * never drops a late frame, counts the frames that did not reach it, and reports its latency. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "elements/meta/meta.h"
#include "gaps.h"
#include "messages.h"
#include "trace.h"

#define FAB_AUTHOR "The fabricinspect authors"
#define FAB_NO_FINDINGS                                                                            \
    "the frame has no findings: put mcnnfeatures ! lrdsaliency ! optthreshold before this element"

typedef struct {
    GstBuffer *buffer; /* its meta may be changed */
    const GstVideoFrame *video;
    FabImage image;
    guint64 number; /* counts the frames that process() was given, from 0 */
    int late;       /* periods that its timestamp skipped, with no other sign of a loss */
    GstClockTime stream_time;
} FabFrame;

/* Frames that nobody inspected. */
typedef struct {
    gint64 frames;      /* or FAB_FRAMES_UNKNOWN, or FAB_FRAMES_SUSPECTED */
    const char *reason; /* "dropped", "suspected", "corrupted" or "short-buffer" */
    GstBuffer *buffer;  /* the one that showed it */
    GstClockTime stream_time;
} FabGap;

#define FAB_TYPE_ANALYSER (fab_analyser_get_type())
G_DECLARE_DERIVABLE_TYPE(FabAnalyser, fab_analyser, FAB, ANALYSER, GstBaseTransform)

/* A subclass that overrides start, stop, set_caps, sink_event or query chains up. */
struct _FabAnalyserClass {
    GstBaseTransformClass parent_class;

    /* Returning FALSE posts `error` on the bus and stops the stream. */
    gboolean (*process)(FabAnalyser *self, const FabFrame *frame, GError **error);
    /* Optional. Called as soon as a gap is seen, so before the next process(). */
    gboolean (*gap)(FabAnalyser *self, const FabGap *gap, GError **error);
    /* Optional. Forgets the stream's past, after a flush and on stopping. */
    void (*reset)(FabAnalyser *self);
    /* Optional. Adds to what the log is told of the element's settings. */
    void (*trace)(FabAnalyser *self, json_t *settings);
};

/* The frame's findings, or an error that says which element is missing. */
const FabFindings *fab_frame_require_findings(const FabFrame *frame, GError **error);

/* Whether the frame, which has a FabMeta, is still as mcnnfeatures saw it: not scaled, cropped or
 * flipped. */
gboolean fab_frame_is_unmoved(const FabFrame *frame);

/* Whether a frame was late, and those since have not yet shown why. */
gboolean fab_analyser_is_behind(FabAnalyser *self);

/* fab_element_post() in the element's own segment. */
void fab_analyser_post(FabAnalyser *self, GstBuffer *buffer, GstStructure *fields);

/* For a propose_allocation(): has upstream crop the pixels, and not just mark them as cropped. */
void fab_query_refuse_crop_meta(GstQuery *allocation);

/* Adds the templates of a `sink` and a `src` pad that take FAB_FORMATS. */
void fab_element_class_add_video_pads(gpointer klass);
