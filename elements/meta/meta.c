#include "meta.h"

#include "moves.h"

GType fab_meta_api_get_type(void)
{
    static gsize type;
    /* With no tags, every element that copies a frame keeps it. */
    static const char *tags[] = {NULL};

    if (g_once_init_enter(&type))
        g_once_init_leave(&type, gst_meta_api_type_register("FabMetaAPI", tags));
    return type;
}

static gboolean init_meta(GstMeta *base, gpointer params, GstBuffer *buffer)
{
    *(FabMeta *)base = (FabMeta){.meta = *base};
    return TRUE;
}

static void free_meta(GstMeta *base, GstBuffer *buffer)
{
    FabMeta *meta = (FabMeta *)base;

    g_clear_pointer(&meta->features, fab_features_unref);
    g_clear_pointer(&meta->saliency, fab_saliency_unref);
    g_clear_pointer(&meta->findings, fab_findings_unref);
    g_clear_pointer(&meta->recipe, fab_recipe_unref);
}

static gboolean copy_meta(GstBuffer *to, GstMeta *base, GstBuffer *from, GQuark type, gpointer data)
{
    const FabMeta *meta = (FabMeta *)base;

    if (fab_buffer_get_meta(to))
        return TRUE;
    FabMeta *copy = (FabMeta *)gst_buffer_add_meta(to, base->info, NULL);
    copy->features = meta->features ? fab_features_ref(meta->features) : NULL;
    copy->saliency = meta->saliency ? fab_saliency_ref(meta->saliency) : NULL;
    copy->findings = meta->findings ? fab_findings_ref(meta->findings) : NULL;
    copy->recipe = meta->recipe ? fab_recipe_ref(meta->recipe) : NULL;
    copy->width = meta->width;
    copy->height = meta->height;
    copy->frame = meta->frame;
    copy->recipe_owner = meta->recipe_owner;
    return TRUE;
}

static const GstMetaInfo *meta_info(void)
{
    static const GstMetaInfo *info;

    if (g_once_init_enter(&info))
        g_once_init_leave(&info,
                          gst_meta_register(fab_meta_api_get_type(), "FabMeta", sizeof(FabMeta),
                                            init_meta, free_meta, copy_meta));
    return info;
}

FabMeta *fab_buffer_get_meta(GstBuffer *buffer)
{
    return (FabMeta *)gst_buffer_get_meta(buffer, fab_meta_api_get_type());
}

const FabSaliency *fab_buffer_get_saliency(GstBuffer *buffer)
{
    const FabMeta *meta = fab_buffer_get_meta(buffer);
    return meta ? meta->saliency : NULL;
}

const FabFindings *fab_buffer_get_findings(GstBuffer *buffer)
{
    const FabMeta *meta = fab_buffer_get_meta(buffer);
    return meta ? meta->findings : NULL;
}

FabMeta *fab_buffer_add_meta(GstBuffer *buffer, int width, int height)
{
    g_return_val_if_fail(gst_buffer_is_writable(buffer), NULL);

    FabMeta *earlier = fab_buffer_get_meta(buffer);
    if (earlier)
        gst_buffer_remove_meta(buffer, &earlier->meta);
    fab_buffer_reset_placement(buffer, width, height);

    FabMeta *meta = (FabMeta *)gst_buffer_add_meta(buffer, meta_info(), NULL);
    meta->width = width;
    meta->height = height;
    return meta;
}
