#include "labels.h"

#include "engine/base/error.h"
#include "inputs.h"

static gboolean has_folder(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

gboolean fab_labels_present(const char *folder)
{
    return has_folder(folder, "masks") || has_folder(folder, "ground_truth");
}

/* From stem to path. */
static GHashTable *list_masks(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = fab_list_folder(folder, error);
    if (!paths)
        return NULL;
    GHashTable *masks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < paths->len; i++)
        if (fab_picture_has_extension(paths->pdata[i]))
            g_hash_table_insert(masks, fab_path_stem(paths->pdata[i]), g_strdup(paths->pdata[i]));
    return masks;
}

static const char *find_mask(GHashTable *masks, const char *image)
{
    g_autofree char *stem = fab_path_stem(image);
    g_autofree char *marked = g_strconcat(stem, "_mask", NULL);
    const char *mask = g_hash_table_lookup(masks, marked);
    return mask ? mask : g_hash_table_lookup(masks, stem);
}

/* `mask_folder` is NULL for clean cloth. */
static gboolean add_images(GArray *labels, const char *folder, const char *mask_folder,
                           GError **error)
{
    g_autoptr(GPtrArray) paths = fab_list_folder(folder, error);
    g_autoptr(GHashTable) masks = paths && mask_folder ? list_masks(mask_folder, error) : NULL;
    if (!paths || (mask_folder && !masks))
        return FALSE;

    for (guint i = 0; i < paths->len; i++) {
        const char *image = paths->pdata[i];
        if (!fab_picture_has_extension(image))
            continue;
        const char *mask = masks ? find_mask(masks, image) : NULL;
        if (masks && !mask) {
            g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "%s has no mask in %s", image,
                        mask_folder);
            return FALSE;
        }
        FabLabel label = {g_strdup(image), g_strdup(mask)};
        g_array_append_val(labels, label);
    }
    return TRUE;
}

static gboolean add_kinds(GArray *labels, const char *folder, GError **error)
{
    g_autofree char *test = g_build_filename(folder, "test", NULL);
    g_autoptr(GPtrArray) kinds = fab_list_folder(test, error);

    for (guint i = 0; kinds && i < kinds->len; i++) {
        g_autofree char *kind = g_path_get_basename(kinds->pdata[i]);
        g_autofree char *masks = g_build_filename(folder, "ground_truth", kind, NULL);
        if (has_folder(test, kind) &&
            !add_images(labels, kinds->pdata[i], g_str_equal(kind, "good") ? NULL : masks, error))
            return FALSE;
    }
    return kinds != NULL;
}

static void clear_label(gpointer data)
{
    FabLabel *label = data;
    g_free(label->image);
    g_free(label->mask);
}

GArray *fab_labels_list(const char *folder, GError **error)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(FabLabel));
    g_array_set_clear_func(labels, clear_label);
    g_autofree char *images = g_build_filename(folder, "images", NULL);
    g_autofree char *masks = g_build_filename(folder, "masks", NULL);

    if (has_folder(folder, "masks") && !add_images(labels, images, masks, error))
        return NULL;
    if (has_folder(folder, "ground_truth") && !add_kinds(labels, folder, error))
        return NULL;
    if (labels->len == 0) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "there are no labelled images in %s: it needs the folders images and masks, "
                    "or test and ground_truth",
                    folder);
        return NULL;
    }
    return g_steal_pointer(&labels);
}

/* People mark defects with 1, with 255 or in colour, so all but black counts. A lossy file rings
 * around every edge, and there only what is over half as bright as the brightest pixel does. */
static float noise_level(const char *path, const FabImage *image, float *row)
{
    if (!g_regex_match_simple("\\.(jpe?g|jpe|jfif|webp)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return 0;
    float brightest = 0;
    for (int y = 0; y < image->height; y++) {
        fab_image_read_luma(image, 0, y, image->width, row);
        for (int x = 0; x < image->width; x++)
            brightest = MAX(brightest, row[x]);
    }
    return brightest / 2;
}

FabPicture *fab_label_load_mask(const FabLabel *label, const FabImage *image, GError **error)
{
    g_autoptr(FabPicture) file = fab_picture_load_mask(label->mask, error);
    if (!file)
        return NULL;
    int width = image->width, height = image->height;
    if (file->image.width != width || file->image.height != height) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH, "the mask %s is %dx%d, but %s is %dx%d",
                    label->mask, file->image.width, file->image.height, label->image, width,
                    height);
        return NULL;
    }

    FabPicture *mask = fab_picture_new(width, height, 1, FAB_DEPTH_8);
    g_autofree float *row = g_new(float, width);
    float noise = noise_level(label->mask, &file->image, row);
    for (int y = 0; y < height; y++) {
        fab_image_read_luma(&file->image, 0, y, width, row);
        for (int x = 0; x < width; x++)
            mask->pixels[(gsize)y * width + x] = row[x] > noise ? 255 : 0;
    }
    return mask;
}
