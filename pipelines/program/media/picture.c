#include "picture.h"

#include "engine/base/error.h"

#include <tiffio.h>
#include <vips/vips.h>

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* libvips 8.12 has no g_autoptr(). */
#define UNREFFED __attribute__((cleanup(unref)))
static void unref(void *variable)
{
    g_clear_object((GObject **)variable);
}

static void ignore_message(const char *domain, GLogLevelFlags level, const char *message,
                           gpointer data)
{
}

/* Starting takes tens of milliseconds, which a run on video need not pay. */
static gpointer start_vips(gpointer unused)
{
    /* It warns of harmless metadata; damage comes back as an error. */
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore_message, NULL);
    if (vips_init("fabric-inspect") != 0)
        vips_error_exit(NULL);
    vips_cache_set_max(0);
    vips_concurrency_set(1); /* callers work on several pictures at once instead */
    return NULL;
}

static void ensure_vips(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_vips, NULL);
}

static void take_vips_error(GError **error, const char *action, const char *path)
{
    g_autofree char *cause = vips_error_buffer_copy();
    cause[strcspn(cause, "\n")] = '\0';
    g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT, "cannot %s %s: %s", action, path,
                *cause ? cause : "the image is damaged");
}

static FabPicture *wrap(guint8 *pixels, int width, int height, int channels, FabDepth depth)
{
    const FabColour colour = channels == 1 ? FAB_COLOUR_GREY : FAB_COLOUR_RGB;
    const FabPicture picture = {fab_image_packed(pixels, width, height, colour, depth), channels,
                                pixels};
    return g_memdup2(&picture, sizeof picture);
}

FabPicture *fab_picture_new(int width, int height, int channels, FabDepth depth)
{
    g_return_val_if_fail((channels == 1 || channels == 3) && depth != FAB_DEPTH_16_BE, NULL);
    guint8 *pixels = g_malloc_n((gsize)width * height * channels, depth == FAB_DEPTH_8 ? 1 : 2);
    return wrap(pixels, width, height, channels, depth);
}

void fab_picture_free(FabPicture *picture)
{
    if (picture)
        g_free(picture->pixels);
    g_free(picture);
}

static gboolean needs_conversion(const VipsImage *file)
{
    return file->Type == VIPS_INTERPRETATION_CMYK || file->Type == VIPS_INTERPRETATION_LAB ||
           file->Type == VIPS_INTERPRETATION_LABQ || file->Type == VIPS_INTERPRETATION_LABS;
}

/* Only the header has been read by now, so a refusal costs nothing. */
static gboolean check_header(VipsImage *file, GError **error)
{
    const char *objection = NULL;
    if (file->BandFmt != VIPS_FORMAT_UCHAR && file->BandFmt != VIPS_FORMAT_USHORT &&
        !needs_conversion(file))
        objection = "its samples are not unsigned integers of 8 or 16 bits";
    else if (vips_image_get_n_pages(file) > 1)
        objection = "it holds several pages: save each as a file of its own";
    if (!objection)
        return fab_image_check_size(file->Xsize, file->Ysize, error);
    g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, objection);
    return FALSE;
}

/* With a `mask`, what is transparent counts as black; and if all is black, what is not transparent
 * as white. Otherwise alpha is dropped. */
static FabPicture *decode(VipsImage *file, gboolean mask)
{
    UNREFFED VipsImage *rgb = NULL;
    if (needs_conversion(file) && vips_colourspace(file, &rgb, VIPS_INTERPRETATION_sRGB, NULL) != 0)
        return NULL;
    VipsImage *source = rgb ? rgb : file;

    UNREFFED VipsImage *opaque = NULL;
    int channels = source->Bands < 3 ? 1 : 3;
    double brightest = 0, thinnest = 0;
    if (vips_extract_band(source, &opaque, 0, "n", channels, NULL) != 0)
        return NULL;
    if (mask && source->Bands > channels) {
        UNREFFED VipsImage *alpha = NULL;
        UNREFFED VipsImage *colour = g_steal_pointer(&opaque);
        if (vips_extract_band(source, &alpha, channels, NULL) != 0 ||
            vips_max(colour, &brightest, NULL) != 0 || vips_min(alpha, &thinnest, NULL) != 0)
            return NULL;
        if (brightest == 0 && thinnest == 0)
            opaque = g_object_ref(alpha);
        else if (vips_flatten(source, &opaque, NULL) != 0)
            return NULL;
    }
    size_t size;
    guint8 *pixels = vips_image_write_to_memory(opaque, &size);
    FabDepth depth = opaque->BandFmt == VIPS_FORMAT_UCHAR ? FAB_DEPTH_8 : FAB_DEPTH_16_LE;
    return pixels ? wrap(pixels, opaque->Xsize, opaque->Ysize, opaque->Bands, depth) : NULL;
}

/* libvips takes such a TIFF's samples for RGB, unless they are a JPEG's. NULL for any other file.
 */
static VipsImage *open_ycbcr_tiff(const char *path, const VipsImage *file)
{
    const char *loader = NULL;
    guint16 photometric = 0;

    vips_image_get_string(file, VIPS_META_LOADER, &loader);
    TIFF *tiff = loader && g_str_has_prefix(loader, "tiff") ? TIFFOpen(path, "r") : NULL;
    if (!tiff)
        return NULL;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    const gsize pixels = photometric == PHOTOMETRIC_YCBCR ? (gsize)file->Xsize * file->Ysize : 0;
    g_autofree guint32 *rgba = g_new(guint32, pixels);
    const gboolean read = rgba && TIFFReadRGBAImageOriented(tiff, file->Xsize, file->Ysize, rgba,
                                                            ORIENTATION_TOPLEFT, TRUE);
    TIFFClose(tiff);
    return read ? vips_image_new_from_memory_copy(rgba, 4 * pixels, file->Xsize, file->Ysize, 4,
                                                  VIPS_FORMAT_UCHAR)
                : NULL;
}

static FabPicture *load(const char *path, gboolean mask, GError **error)
{
    ensure_vips();
    /* Given a name, libvips would take brackets in it for options. */
    UNREFFED VipsSource *source = vips_source_new_from_file(path);
    UNREFFED VipsImage *file =
        source ? vips_image_new_from_source(source, "", "access",
                                            mask ? VIPS_ACCESS_RANDOM : VIPS_ACCESS_SEQUENTIAL,
                                            "fail", TRUE, NULL)
               : NULL;
    if (file && !check_header(file, error)) {
        g_prefix_error(error, "cannot read %s: ", path);
        return NULL;
    }
    UNREFFED VipsImage *converted = file ? open_ycbcr_tiff(path, file) : NULL;
    FabPicture *picture = file ? decode(converted ? converted : file, mask) : NULL;
    if (!picture)
        take_vips_error(error, "read", path);
    return picture;
}

FabPicture *fab_picture_load(const char *path, GError **error)
{
    return load(path, FALSE, error);
}

FabPicture *fab_picture_load_mask(const char *path, GError **error)
{
    return load(path, TRUE, error);
}

static int encode(const FabPicture *picture, gboolean jpeg, void **bytes, size_t *size)
{
    const FabImage *image = &picture->image;
    gboolean deep = image->depth != FAB_DEPTH_8;
    UNREFFED VipsImage *view = vips_image_new_from_memory(
        picture->pixels, (size_t)image->channels[0].row_stride * image->height, image->width,
        image->height, picture->channels, deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
    if (!view)
        return -1;
    if (picture->channels == 1)
        view->Type = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
    else
        view->Type = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
    if (jpeg)
        return vips_jpegsave_buffer(view, bytes, size, "Q", 88, NULL);
    return vips_pngsave_buffer(view, bytes, size, "compression", 1, "bitdepth", deep ? 16 : 8,
                               NULL);
}

gboolean fab_picture_save(const FabPicture *picture, const char *path, GError **error)
{
    ensure_vips();
    g_autofree void *bytes = NULL;
    size_t size;
    if (encode(picture, g_str_has_suffix(path, ".jpg"), &bytes, &size) != 0) {
        take_vips_error(error, "write", path);
        return FALSE;
    }
    return g_file_set_contents_full(
        path, bytes, (gssize)size,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
}

gboolean fab_picture_has_extension(const char *path)
{
    return g_regex_match_simple("\\.(png|jpe?g|jpe|jfif|tiff?|bmp|p[bgpn]m|webp)$", path,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
