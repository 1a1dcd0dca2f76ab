/* optthreshold: segments each frame's saliency into defects, attaches them, and tells the bus.
 *
 *   gst-launch-1.0 -m fabrictestsrc num-buffers=100 ! mcnnfeatures ! lrdsaliency \
 *       ! optthreshold sensitivity=1.2 min-size=6 ! fakesink
 */
#include "elements/common/fields.h"
#include "elements/elements.h"
#include "elements/meta/publish.h"
#include "engine/log/tally.h"

#define WARNING_INTERVAL G_TIME_SPAN_MINUTE

struct _GstOptThreshold {
    FabAnalyser parent;
    FabSegmenterSettings settings;
    gboolean post_messages;
    gboolean post_clean;
    FabTally tally; /* written under the object's lock */

    FabSegmenter *segmenter;
    gint64 next_warning; /* monotonic time */
};

G_DEFINE_TYPE(GstOptThreshold, fab_opt_threshold, FAB_TYPE_ANALYSER)

#define FIELD(member) FAB_FIELD(GstOptThreshold, member)
#define PARENT GST_BASE_TRANSFORM_CLASS(fab_opt_threshold_parent_class)

/* gst-launch-1.0 and most applications show warnings, and no element messages. */
static void post_notices(FabAnalyser *base, const FabMeta *meta, GstBuffer *buffer)
{
    for (FabNotice notice = 1; notice <= meta->findings->notices; notice <<= 1) {
        if (!(meta->findings->notices & notice))
            continue;
        fab_analyser_post(base, buffer,
                          gst_structure_new("fabricinspect-notice", "frame", G_TYPE_UINT64,
                                            meta->frame, "notice", G_TYPE_STRING,
                                            fab_notice_name(notice), "detail", G_TYPE_STRING,
                                            fab_notice_describe(notice), NULL));
        GST_ELEMENT_WARNING(base, STREAM, FAILED, ("%s", fab_notice_describe(notice)), (NULL));
    }
}

/* A line that runs for weeks must not wait for the end of the stream to hear of it. */
static void warn_of_loss(GstOptThreshold *self, const char *reason)
{
    gint64 now = g_get_monotonic_time();

    if (now < self->next_warning)
        return;
    self->next_warning = now + WARNING_INTERVAL;
    GST_ELEMENT_WARNING(self, STREAM, FAILED,
                        ("frames are not being inspected (%s): %" G_GUINT64_FORMAT " so far",
                         reason, self->tally.not_inspected),
                        (NULL));
}

static gboolean check_frame(const FabFrame *frame, const FabMeta *meta, GError **error)
{
    if (!meta || !meta->saliency) {
        g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                    "the frame has no saliency: put %slrdsaliency before optthreshold",
                    meta ? "" : "mcnnfeatures ! ");
        return FALSE;
    }
    if (!fab_frame_is_unmoved(frame)) {
        g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                    "the frame was scaled, cropped or flipped after mcnnfeatures: do that before "
                    "mcnnfeatures, or after optthreshold");
        return FALSE;
    }
    return TRUE;
}

static gboolean process(FabAnalyser *base, const FabFrame *frame, GError **error)
{
    GstOptThreshold *self = FAB_OPT_THRESHOLD(base);
    FabMeta *meta = fab_buffer_get_meta(frame->buffer);

    if (!check_frame(frame, meta, error))
        return FALSE;

    GST_OBJECT_LOCK(self);
    FabSegmenterSettings settings = self->settings;
    gboolean post = self->post_messages;
    gboolean post_clean = self->post_clean;
    GST_OBJECT_UNLOCK(self);

    g_clear_pointer(&meta->findings, fab_findings_unref);
    meta->findings = fab_segmenter_run(self->segmenter, meta->saliency, &frame->image, &settings);
    fab_buffer_publish_findings(frame->buffer, meta->findings, meta->frame);

    GST_OBJECT_LOCK(self);
    fab_tally_add_frame(&self->tally, meta->findings);
    GST_OBJECT_UNLOCK(self);

    post_notices(base, meta, frame->buffer);
    if (meta->findings->verdict != FAB_VERDICT_INSPECTED)
        warn_of_loss(self, fab_verdict_name(meta->findings->verdict));
    gboolean clean =
        meta->findings->verdict == FAB_VERDICT_INSPECTED && meta->findings->defect_count == 0;
    if (post && (post_clean || !clean)) {
        GstStructure *fields = gst_structure_new_empty("fabricinspect-frame");
        fab_findings_fill_structure(meta->findings, meta->frame, fields);
        fab_analyser_post(base, frame->buffer, fields);
    }
    return TRUE;
}

static gboolean count_gap(FabAnalyser *base, const FabGap *gap, GError **error)
{
    GstOptThreshold *self = FAB_OPT_THRESHOLD(base);
    const gboolean lost = gap->frames != FAB_FRAMES_SUSPECTED;

    GST_OBJECT_LOCK(self);
    fab_tally_add_gap(&self->tally, lost ? gap->frames : 0);
    gboolean post = self->post_messages;
    GST_OBJECT_UNLOCK(self);

    if (lost)
        warn_of_loss(self, gap->reason);
    if (post)
        fab_analyser_post(base, gap->buffer,
                          !lost ? gst_structure_new_empty("fabricinspect-suspected")
                                : gst_structure_new("fabricinspect-missed", "frames", G_TYPE_INT64,
                                                    gap->frames, "reason", G_TYPE_STRING,
                                                    gap->reason, NULL));
    return TRUE;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    const FabTally *tally = &FAB_OPT_THRESHOLD(base)->tally;

    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && tally->not_inspected > 0)
        GST_ELEMENT_WARNING(base, STREAM, FAILED,
                            ("%s%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                             " frames were not inspected",
                             tally->unknown_gaps ? "at least " : "", tally->not_inspected,
                             tally->not_inspected + tally->inspected),
                            (NULL));
    return PARENT->sink_event(base, event);
}

static gboolean start(GstBaseTransform *base)
{
    GstOptThreshold *self = FAB_OPT_THRESHOLD(base);

    GST_OBJECT_LOCK(self);
    self->tally = (FabTally){0};
    GST_OBJECT_UNLOCK(self);
    self->next_warning = 0;
    self->segmenter = fab_segmenter_new();
    return PARENT->start(base);
}

static gboolean stop(GstBaseTransform *base)
{
    g_clear_pointer(&FAB_OPT_THRESHOLD(base)->segmenter, fab_segmenter_free);
    return PARENT->stop(base);
}

static void install_count(gpointer klass, guint field, const char *name, const char *blurb)
{
    fab_install_field(klass, field,
                      g_param_spec_uint64(name, name, blurb, 0, G_MAXUINT64, 0, FAB_PARAM_READ));
}

static void install_properties(GstOptThresholdClass *klass)
{
    static const GEnumValue thresholds[] = {
        {FAB_THRESHOLD_ABSOLUTE, "A defect must score over 1", "absolute"},
        {FAB_THRESHOLD_STRETCHED, "The paper's, which marks part of every frame", "stretched"},
        {0},
    };
    const FabSegmenterSettings defaults = FAB_SEGMENTER_DEFAULTS;

    FAB_PROPERTY(
        settings.sensitivity, double, "sensitivity",
        "Multiplies every score: over 1 finds fainter defects, under 1 raises fewer alarms", 0.01,
        100, defaults.sensitivity, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.min_size, int, "min-size",
                 "Leave out defects that are both narrower and shorter than this many pixels", 0,
                 FAB_MAX_SIDE, defaults.min_size, FAB_PARAM_LIVE);
    FAB_PROPERTY(settings.threshold, enum, "threshold", "What decides whether a frame has defects",
                 g_enum_register_static("FabThreshold", thresholds), defaults.threshold,
                 FAB_PARAM_LIVE);
    FAB_PROPERTY(post_messages, boolean, "post-messages",
                 "Post a message for each frame that has defects or was not inspected", TRUE,
                 FAB_PARAM_LIVE);
    FAB_PROPERTY(post_clean, boolean, "post-clean",
                 "With post-messages, post one for each clean frame too", FALSE, FAB_PARAM_LIVE);
    install_count(klass, FIELD(tally.inspected), "frames-inspected",
                  "Frames judged since the start");
    install_count(klass, FIELD(tally.with_defects), "frames-with-defects",
                  "Frames in which a defect was found");
    install_count(klass, FIELD(tally.not_inspected), "frames-not-inspected",
                  "Frames that could not be judged, or were lost on the way here");
}

static void fab_opt_threshold_class_init(GstOptThresholdClass *klass)
{
    GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);

    transform->start = start;
    transform->stop = stop;
    transform->sink_event = sink_event;
    FAB_ANALYSER_CLASS(klass)->process = process;
    FAB_ANALYSER_CLASS(klass)->gap = count_gap;
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Iterative optimal threshold", "Filter/Analyzer/Video",
        "Segments saliency, and attaches the defects with their masks", FAB_AUTHOR);
    install_properties(klass);
    fab_custom_meta_register();
}

static void fab_opt_threshold_init(GstOptThreshold *self)
{
    self->settings = FAB_SEGMENTER_DEFAULTS;
    self->post_messages = TRUE;
}
