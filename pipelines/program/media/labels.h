/* A folder of images with masks of their defects, in either of two layouts:
 *
 *   images/NAME.png         masks/NAME.png or masks/NAME_mask.png (all black for clean cloth)
 *   test/KIND/NAME.png      ground_truth/KIND/NAME_mask.png (none for the kind "good"), as MVTec AD
 */
#pragma once

#include "picture.h"

typedef struct {
    char *image;
    char *mask; /* NULL for clean cloth */
} FabLabel;

gboolean fab_labels_present(const char *folder);

/* An array of FabLabel. An image whose mask is missing is an error. */
GArray *fab_labels_list(const char *folder, GError **error);

/* 8-bit grey, 0 or 255. Fails unless the mask is as large as `image`. */
FabPicture *fab_label_load_mask(const FabLabel *label, const FabImage *image, GError **error);
