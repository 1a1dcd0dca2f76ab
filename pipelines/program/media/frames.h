/* A stream's frames as images, for commands that need no roll. */
#pragma once

#include "engine/base/image.h"
#include "source.h"

typedef gboolean (*FabFrameFunc)(const FabImage *image, const char *name, gpointer data,
                                 GError **error);

/* A camera never ends by itself, so it gives `camera_frames` unless the options say how many. */
gboolean fab_read_frames(const FabStreamInput *input, const FabSourceOptions *options,
                         int camera_frames, FabFrameFunc take, gpointer data, GError **error);

gboolean fab_sample_read(GstSample *sample, const char *name, FabFrameFunc take, gpointer data,
                         GError **error);

/* Runs a sample through elements that end in an encoder. */
GBytes *fab_sample_encode(GstSample *sample, const char *elements, GError **error);
