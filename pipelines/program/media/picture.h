/* Still images in files, with 16 bits kept. Any thread may call these. */
#pragma once

#include "engine/base/image.h"

/* Grey or interleaved RGB, FAB_DEPTH_8 or FAB_DEPTH_16_LE, with no padding after a row. */
typedef struct {
    FabImage image; /* a view of `pixels` */
    int channels;   /* 1 or 3 */
    guint8 *pixels;
} FabPicture;

/* The pixels are left for the caller to fill. */
FabPicture *fab_picture_new(int width, int height, int channels, FabDepth depth);
void fab_picture_free(FabPicture *picture);

/* Reads PNG, JPEG, TIFF, BMP, PNM or WebP. Palettes are expanded and alpha is dropped. An error
 * names the file. */
FabPicture *fab_picture_load(const char *path, GError **error);

/* The same for a mask, which may have been drawn in black on a transparent layer. */
FabPicture *fab_picture_load_mask(const char *path, GError **error);

/* Writes JPEG if `path` ends in ".jpg", and otherwise PNG. No half-written file is left. */
gboolean fab_picture_save(const FabPicture *picture, const char *path, GError **error);

/* Whether the name ends as that of a still image, in either case. */
gboolean fab_picture_has_extension(const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabPicture, fab_picture_free)
