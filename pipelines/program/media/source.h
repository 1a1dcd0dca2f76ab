/* The frames of a video, a camera or a sequence of images, one after another. */
#pragma once

#include <gst/gst.h>

#include "inputs.h"

typedef struct {
    char **launches; /* or NULL */
    int frames;      /* stop after this many; 0: at the end */
    int reconnect;   /* seconds to keep trying a camera that dropped out; negative: for ever */
    gboolean waits_for_camera; /* one that is absent at the start has merely dropped out */
    /* Or NULL. Gives the cloth's place in millimetres, or NAN, on any thread as each frame comes.
     */
    double (*read_encoder)(gpointer encoder);
    gpointer encoder;
    GOptionEntry options[4]; /* for FabSyntax.more_options */
} FabSourceOptions;

FabSourceOptions *fab_source_options_new(void);
void fab_source_options_free(FabSourceOptions *options);

/* Starts GStreamer, with this program's own copy of the elements. */
void fab_start_gstreamer(void);

typedef enum {
    FAB_SOURCE_FRAME,
    FAB_SOURCE_IDLE,       /* no frame for a moment: ask again */
    FAB_SOURCE_UNREADABLE, /* an image of a sequence; the sample's buffer is empty */
    FAB_SOURCE_LOST,       /* a camera dropped out */
    FAB_SOURCE_END,        /* which Ctrl-C brings too */
    FAB_SOURCE_FAILED,
} FabSourceStatus;

typedef struct FabSource FabSource;
FabSource *fab_source_new(const FabStreamInput *input, const FabSourceOptions *options);
void fab_source_free(FabSource *source);

/* A sample is in one of FAB_FORMATS, and stamped with the time since the stream began, through any
 * drop-out. UNREADABLE, LOST and FAILED set `error`. A camera that is not there at the start has
 * FAILED, since the likely cause is a mistake in its name. */
FabSourceStatus fab_source_next(FabSource *source, GstSample **sample, GError **error);

/* The frames that were lost here just before this one: -1 if that is not known, after a drop-out.
 */
gint64 fab_sample_missed(GstSample *sample);

/* Whether a camera is connected that may send nothing while the line stands. */
gboolean fab_source_awaits_trigger(const FabSource *source);

/* Once it has ended: whether that was at the end of its file or sequence. A camera has no other
 * end than the one that it is given. */
gboolean fab_source_is_whole(FabSource *source);

/* Whether frames are lost when nobody asks for them in time. Known from the first frame on. */
gboolean fab_source_is_live(const FabSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSourceOptions, fab_source_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSource, fab_source_free)
