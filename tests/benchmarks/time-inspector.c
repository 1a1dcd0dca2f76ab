/* Prints the pixels a second of fab_inspector_run() on a stream of raw frames, grey or RGB.
 *
 * usage: time-inspector FOLDER WIDTH HEIGHT FRAMES [RECIPE] */
#include "engine/detect/inspector.h"

#include <stdio.h>

static int number_in(const char *text)
{
    return (int)g_ascii_strtoll(text, NULL, 10);
}

static GPtrArray *read_frames(const char *folder)
{
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

    for (;;) {
        g_autofree char *path = g_strdup_printf("%s/%u.raw", folder, frames->len);
        char *pixels = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &pixels, &size, NULL))
            return frames;
        g_ptr_array_add(frames, g_bytes_new_take(pixels, size));
    }
}

int main(int argc, char **argv)
{
    g_return_val_if_fail(argc == 5 || argc == 6, 2);

    const int width = number_in(argv[2]), height = number_in(argv[3]), count = number_in(argv[4]);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) frames = read_frames(argv[1]);
    g_autoptr(FabRecipe) recipe = argv[5] ? fab_recipe_load(argv[5], &error) : NULL;
    g_autoptr(FabInspector) inspector = fab_inspector_new();
    FabInspectorSettings settings = FAB_INSPECTOR_DEFAULTS;
    gint64 start = 0;

    g_return_val_if_fail(frames->len > 0, 2);
    settings.recipe = recipe;
    settings.stream = TRUE;
    for (int i = 0; i < count && !error; i++) {
        gsize size = 0;
        const guint8 *pixels = g_bytes_get_data(frames->pdata[i % frames->len], &size);
        const FabColour colour = size > (gsize)width * height ? FAB_COLOUR_RGB : FAB_COLOUR_GREY;
        const FabImage image = fab_image_packed(pixels, width, height, colour, FAB_DEPTH_8);
        g_autoptr(FabFindings) findings =
            fab_inspector_run(inspector, &image, &settings, NULL, &error);
        start = i == 0 ? g_get_monotonic_time() : start; /* the first frame allocates */
    }
    if (error)
        g_printerr("%s\n", error->message);
    else
        printf("%.0f\n",
               1e6 * (count - 1) * width * height / (double)(g_get_monotonic_time() - start));
    return error != NULL;
}
