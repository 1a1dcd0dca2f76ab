#include "publish.h"

#include "moves.h"

#ifdef FAB_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define LABEL "defect"

static void set_box(GstStructure *structure, const FabBox *box)
{
    gst_structure_set(structure, "x", G_TYPE_INT, box->x, "y", G_TYPE_INT, box->y, "width",
                      G_TYPE_INT, box->width, "height", G_TYPE_INT, box->height, NULL);
}

/* Takes `structure`. */
static void append_structure(GValue *array, GstStructure *structure)
{
    GValue value = G_VALUE_INIT;

    g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), structure);
    gst_value_array_append_and_take_value(array, &value);
}

void fab_findings_fill_structure(const FabFindings *findings, guint64 frame,
                                 GstStructure *structure)
{
    gboolean inspected = findings->verdict == FAB_VERDICT_INSPECTED;
    GValue defects = G_VALUE_INIT;

    gst_structure_set(structure, "frame", G_TYPE_UINT64, frame, "width", G_TYPE_INT,
                      findings->width, "height", G_TYPE_INT, findings->height, "inspected",
                      G_TYPE_BOOLEAN, inspected, NULL);
    if (inspected)
        gst_structure_set(structure, "score", G_TYPE_DOUBLE, (double)findings->score, NULL);
    else
        gst_structure_set(structure, "reason", G_TYPE_STRING, fab_verdict_name(findings->verdict),
                          NULL);

    gst_value_array_init(&defects, findings->defect_count);
    for (int i = 0; i < findings->defect_count; i++) {
        GstStructure *defect = gst_structure_new_empty(LABEL);
        set_box(defect, &findings->defects[i].box);
        gst_structure_set(defect, "score", G_TYPE_DOUBLE, (double)findings->defects[i].score, NULL);
        append_structure(&defects, defect);
    }
    gst_structure_take_value(structure, "defects", &defects);
}

static void move_defects(GstStructure *structure, const FabMove *move)
{
    const GValue *before = gst_structure_get_value(structure, "defects");
    GValue after = G_VALUE_INIT;

    gst_value_array_init(&after, 0);
    for (guint i = 0; i < gst_value_array_get_size(before); i++) {
        const GstStructure *defect = gst_value_get_structure(gst_value_array_get_value(before, i));
        FabBox box = {0};

        gst_structure_get(defect, "x", G_TYPE_INT, &box.x, "y", G_TYPE_INT, &box.y, "width",
                          G_TYPE_INT, &box.width, "height", G_TYPE_INT, &box.height, NULL);
        if (fab_placement_move_box(&move->placement, &box)) {
            GstStructure *moved = gst_structure_copy(defect);
            set_box(moved, &box);
            append_structure(&after, moved);
        }
    }
    gst_structure_take_value(structure, "defects", &after);
    gst_structure_set(structure, "width", G_TYPE_INT, move->width, "height", G_TYPE_INT,
                      move->height, NULL);
}

static GstStructure *replace_custom_meta(GstBuffer *buffer)
{
    GstCustomMeta *earlier = gst_buffer_get_custom_meta(buffer, FAB_CUSTOM_META);

    if (earlier)
        gst_buffer_remove_meta(buffer, (GstMeta *)earlier);
    return gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, FAB_CUSTOM_META));
}

static gboolean move_custom_meta(GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type,
                                 gpointer data, gpointer unused)
{
    const GstStructure *before = gst_custom_meta_get_structure(meta);
    int width = 0;
    int height = 0;
    FabMove move;

    gst_structure_get(before, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
    if (!fab_move_parse(type, data, width, height, &move) || move.between_borders.width > 0)
        return FALSE;

    GstStructure *after =
        to == from ? gst_custom_meta_get_structure(meta) : replace_custom_meta(to);
    for (int i = 0; to != from && i < gst_structure_n_fields(before); i++) {
        const char *name = gst_structure_nth_field_name(before, i);
        gst_structure_set_value(after, name, gst_structure_get_value(before, name));
    }
    if (!GST_META_TRANSFORM_IS_COPY(type))
        move_defects(after, &move);
    return TRUE;
}

void fab_custom_meta_register(void)
{
    static const GstMetaInfo *info;
    static const char *tags[] = {FAB_MOVING_TAGS, NULL};

    if (g_once_init_enter(&info))
        g_once_init_leave(
            &info, gst_meta_register_custom(FAB_CUSTOM_META, tags, move_custom_meta, NULL, NULL));
}

/* Others want a number from 0 to 1. The threshold maps to one half. */
static double confidence_of(const FabDefect *defect)
{
    return defect->score / (1.0 + defect->score);
}

#ifdef FAB_HAVE_ANALYTICS
#if GST_CHECK_VERSION(1, 26, 0)
static void add_mask(GstAnalyticsMtd *detection, FabFindings *findings, const FabDefect *defect)
{
    const FabBox *box = &defect->box;
    gsize size = (gsize)box->width * box->height;
    GstBuffer *mask =
        gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, defect->mask, size, 0, size,
                                    fab_findings_ref(findings), (GDestroyNotify)fab_findings_unref);
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
    int strides[GST_VIDEO_MAX_PLANES] = {box->width};
    guint region = 255;
    GstAnalyticsSegmentationMtd segment;

    gst_buffer_add_video_meta_full(mask, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
                                   box->width, box->height, 1, offsets, strides);
    if (gst_analytics_relation_meta_add_segmentation_mtd(
            detection->meta, mask, GST_SEGMENTATION_TYPE_INSTANCE, 1, &region, box->x, box->y,
            box->width, box->height, &segment))
        gst_analytics_relation_meta_set_relation(detection->meta, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                                                 detection->id, segment.id);
}
#endif

/* Returns the detection's id. */
static int add_detection(GstBuffer *buffer, FabFindings *findings, const FabDefect *defect)
{
    GstAnalyticsRelationMeta *relations = gst_buffer_get_analytics_relation_meta(buffer);
    const FabBox *box = &defect->box;
    GstAnalyticsODMtd detection;

    if (!relations)
        relations = gst_buffer_add_analytics_relation_meta(buffer);
    if (!gst_analytics_relation_meta_add_od_mtd(relations, g_quark_from_static_string(LABEL),
                                                box->x, box->y, box->width, box->height,
                                                (float)confidence_of(defect), &detection))
        return -1;
#if GST_CHECK_VERSION(1, 26, 0)
    add_mask(&detection, findings, defect);
#endif
    return (int)detection.id;
}
#else
static int add_detection(GstBuffer *buffer, FabFindings *findings, const FabDefect *defect)
{
    return (int)(defect - findings->defects);
}
#endif

static void add_region(GstBuffer *buffer, FabFindings *findings, const FabDefect *defect)
{
    const FabBox *box = &defect->box;
    double width = findings->width;
    double height = findings->height;
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta(
        buffer, LABEL, box->x, box->y, box->width, box->height);
    GstStructure *detection = gst_structure_new(
        "detection", "x_min", G_TYPE_DOUBLE, box->x / width, "x_max", G_TYPE_DOUBLE,
        (box->x + box->width) / width, "y_min", G_TYPE_DOUBLE, box->y / height, "y_max",
        G_TYPE_DOUBLE, (box->y + box->height) / height, NULL);

    gst_structure_set(detection, "confidence", G_TYPE_DOUBLE, confidence_of(defect), "label_id",
                      G_TYPE_INT, 0, "score", G_TYPE_DOUBLE, (double)defect->score, NULL);
    gst_video_region_of_interest_meta_add_param(region, detection);
    region->id = add_detection(buffer, findings, defect);
}

/* Analytics meta cannot lose one of its entries, so it goes only if all its detections are ours. */
static gboolean is_earlier_result(GstMeta *meta)
{
    const GQuark label = g_quark_from_static_string(LABEL);

#ifdef FAB_HAVE_ANALYTICS
    if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE) {
        GstAnalyticsODMtd detection;
        gpointer state = NULL;
        int ours = 0;
        while (gst_analytics_relation_meta_iterate((GstAnalyticsRelationMeta *)meta, &state,
                                                   gst_analytics_od_mtd_get_mtd_type(), &detection))
            ours =
                ours >= 0 && gst_analytics_od_mtd_get_obj_type(&detection) == label ? ours + 1 : -1;
        return ours > 0;
    }
#endif
    return meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
           ((GstVideoRegionOfInterestMeta *)meta)->roi_type == label;
}

static gboolean drop_earlier_result(GstBuffer *buffer, GstMeta **meta, gpointer unused)
{
    if (is_earlier_result(*meta))
        *meta = NULL;
    return TRUE;
}

void fab_buffer_publish_findings(GstBuffer *buffer, FabFindings *findings, guint64 frame)
{
    fab_custom_meta_register();
    if (gst_buffer_get_custom_meta(buffer, FAB_CUSTOM_META))
        gst_buffer_foreach_meta(buffer, drop_earlier_result, NULL);
    fab_findings_fill_structure(findings, frame, replace_custom_meta(buffer));
    for (int i = 0; i < findings->defect_count; i++)
        add_region(buffer, findings, &findings->defects[i]);
}
