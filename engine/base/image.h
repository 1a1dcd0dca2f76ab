/* A view of somebody else's pixels. The engine reads through it and never keeps it. */
#pragma once

#include "api.h"

G_BEGIN_DECLS

#define FAB_MIN_SIDE 32 /* a smaller frame is not inspected */
#define FAB_MAX_SIDE 32768
#define FAB_MAX_PIXELS (1 << 28)

typedef enum {
    FAB_COLOUR_GREY,
    FAB_COLOUR_YUV,
    FAB_COLOUR_RGB,
} FabColour;

typedef enum {
    FAB_DEPTH_8,
    FAB_DEPTH_16_LE,
    FAB_DEPTH_16_BE,
} FabDepth;

typedef struct {
    const guint8 *data;
    gssize row_stride;    /* bytes */
    int pixel_stride;     /* bytes */
    int shift_x, shift_y; /* log2 of the subsampling */
} FabChannel;

typedef struct {
    int width, height;
    FabColour colour;
    FabDepth depth;
    FabChannel channels[3]; /* grey; Y, U, V; or R, G, B */
    /* Of YUV, which is otherwise BT.601 with black at 16. */
    gboolean full_range, bt709;
    int bits; /* how many of 16 are filled, from the low end; 0 if the camera does not say */
} FabImage;

typedef struct {
    int x, y, width, height;
} FabBox;

/* A view of 8-bit grey rows that are `stride` bytes apart. */
FAB_API FabImage fab_image_grey(const guint8 *pixels, int width, int height, gssize stride);

/* Fails with FAB_ERROR_LIMIT past FAB_MAX_SIDE or FAB_MAX_PIXELS. */
FAB_API gboolean fab_image_check_size(int width, int height, GError **error);

/* A view of grey or RGB pixels, with their samples side by side and no padding after a row. */
FAB_API FabImage fab_image_packed(const guint8 *pixels, int width, int height, FabColour colour,
                                  FabDepth depth);

/* The bits that the image states. Failing that, the even number that its samples fill. */
FAB_API int fab_image_bits(const FabImage *image);

/* Brightness of `count` pixels from (x, y) rightwards, in the image's own units. */
FAB_API void fab_image_read_luma(const FabImage *image, int x, int y, int count, float *luma);

G_END_DECLS
