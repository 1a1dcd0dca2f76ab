/* What recipes and streams may learn, and what they must never learn away. */
#include "trials.h"

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/detect/expected/history.h"
#include "engine/detect/saliency/saliency.h"
#include "engine/detect/saliency/shading.h"

/* More than a stream with no recipe takes to learn its reference. */
#define LONG_RUN 80
#define LONG_RUN_ROWS 96 /* of each frame, to save time */

static const FabBox speck = {300, 61, 9, 9}, streak = {77, 0, 1, HEIGHT};
static const FabBox broken_end = {180, 0, 4, HEIGHT};

static void soil(const Article *article, Frame *frame)
{
    frame_paint(frame, speck, article_gain(article, 0.5, 4), 0, 0);
    frame_paint(frame, streak, article_gain(article, 0.3, 3), 0, 0);
}

static void break_end(const Article *article, Frame *frame)
{
    frame_paint(frame, broken_end, 0, article->level * article_gain(article, 0.4, 3), 1);
}

static gboolean dust_is_learnt_and_a_broken_end_is_not(const Article *article, Rig *rig, int unused)
{
    Frame *frames[LEARNT_FRAMES];

    for (int i = 0; i < LEARNT_FRAMES; i++)
        soil(article, frames[i] = frame_copy(article->learnt[i]));
    g_autoptr(FabRecipe) recipe = rig_learn(rig, frames, LEARNT_FRAMES);
    g_autoptr(Rig) taught = rig_new(recipe);
    for (int i = 0; i < LEARNT_FRAMES; i++)
        frame_free(frames[i]);

    for (int i = 0; i < 2 * FRESH_FRAMES; i++) {
        g_autoptr(Frame) frame = article_frame(article, i);
        soil(article, frame);
        /* The recipe of the clean camera excuses nothing. */
        if (i == 0 && !marked_within(rig_inspect(rig, &frame->image), speck))
            return FALSE;
        if (i >= FRESH_FRAMES)
            break_end(article, frame);
        const FabFindings *findings = rig_inspect(taught, &frame->image);
        if (i < FRESH_FRAMES ? !is_clean(findings) : !is_found(findings, broken_end))
            return FALSE;
    }
    return TRUE;
}

static gboolean a_running_defect_stays_reported(const Article *article, Rig *rig, int first)
{
    rig->extract.region.height = LONG_RUN_ROWS;
    for (int i = 0; i < LONG_RUN; i++) {
        g_autoptr(Frame) frame = article_frame(article, i);
        if (i >= first)
            break_end(article, frame);
        const FabFindings *findings = rig_inspect(rig, &frame->image);
        if (i >= first && marked_within(findings, broken_end) < LONG_RUN_ROWS)
            return FALSE;
    }
    return TRUE;
}

/* A band that darkens by an unnoticeable step each frame ends up scoring as if it had just come. */
static gboolean a_growing_defect_is_not_learnt(const Article *article, Rig *rig, int width)
{
    const FabBox band = {150, 0, width, HEIGHT};
    const double last_gain = article_gain(article, 0.3, 1.5);
    g_autoptr(Rig) unaware = rig_new(rig->decompose.recipe);

    rig->extract.region.height = unaware->extract.region.height = LONG_RUN_ROWS;
    for (int i = 1; i <= LONG_RUN; i++) {
        g_autoptr(Frame) frame = article_frame(article, i);
        /* Both know how uneven the cloth is, and only one has seen the band. */
        if (i <= 2 * FRESH_FRAMES)
            rig_inspect(unaware, &frame->image);
        frame_paint(frame, band, 1 + (last_gain - 1) * i / LONG_RUN, 0, 0);
        rig_inspect(rig, &frame->image);
        if (i == LONG_RUN)
            rig_inspect(unaware, &frame->image);
    }
    /* A stream's threshold may rise while the band is faint, within a bound. */
    const double ratio = rig->findings->score / unaware->findings->score;
    return marked_within(rig->findings, band) > 0 && ratio > 0.5 &&
           ratio * unaware->saliency->scale / rig->saliency->scale > 0.7;
}

/* The light falls to 65% over `frames` frames. */
static gboolean a_change_of_light_is_one_notice(const Article *article, Rig *rig, int frames)
{
    int notices = 0;

    for (int i = -4; i < frames + 4; i++) {
        g_autoptr(Frame) frame = article_frame(article, i + 4);
        frame_paint(frame, frame_box(frame), 1 - 0.35 * CLAMP(i, 0, frames) / frames, 0, 0);
        const FabFindings *findings = rig_inspect(rig, &frame->image);
        if (!is_clean(findings) || findings->notices & ~FAB_NOTICE_LEVEL)
            return FALSE;
        notices += findings->notices != 0;
    }
    return notices == 1;
}

static gboolean four_frames_teach_with_a_defect_in_one(const Article *article, Rig *rig, int flawed)
{
    const FabBox hole = {120, 120, 12, 12};
    const double level = article->level * article_gain(article, 0.5, 4);
    g_autoptr(Frame) spoilt = frame_copy(article->learnt[flawed]);
    g_autoptr(Frame) frame = article_frame(article, 0);
    Frame *frames[FAB_LEARNER_MIN_FRAMES];

    memcpy(frames, article->learnt, sizeof frames);
    frame_paint(frames[flawed] = spoilt, hole, 0, level, 0);
    g_autoptr(FabRecipe) recipe = rig_learn(rig, frames, G_N_ELEMENTS(frames));
    g_autoptr(Rig) taught = rig_new(recipe);
    for (int i = 0; i < FRESH_FRAMES; i++)
        if (!is_clean(rig_inspect(taught, &article->fresh[i]->image)))
            return FALSE;
    frame_paint(frame, hole, 0, level, 0);
    return is_found(rig_inspect(taught, &frame->image), hole);
}

/* One notice. Against a recipe, the other cloth never passes. With none, it is soon learnt in its
 * turn, and no longer doubted; or it has so little contrast that it stays doubted as a veiled view.
 * Either way its own defects are found. */
static gboolean another_article_is_one_notice(const Article *article, Rig *rig, int clean_frames)
{
    const FabSimulatorSettings other = cloth_number(article->number + 1001, WIDTH, HEIGHT);
    const FabFlaw hole = {FAB_FLAW_HOLE, 100, 200, 32, 32};
    g_autoptr(Frame) flawed = frame_weave_flawed(&other, 2, hole);
    g_autoptr(Frame) even = frame_weave(&other, 0);
    g_autoptr(Frame) odd = frame_weave(&other, 1);
    const gboolean faded = frame_contrast(odd, (FabBox){128, 64, 128, 128}) < article->contrast / 3;

    for (int i = 0; i < clean_frames; i++)
        rig_inspect(rig, &article->fresh[i]->image);
    for (int i = 0; i < 16; i++) {
        const FabFindings *findings = rig_inspect(rig, i % 2 ? &odd->image : &even->image);
        const FabDoubtCause cause = findings->condition.doubts[0].cause;
        const gboolean veiled = faded && (cause == FAB_DOUBT_BLUR || cause == FAB_DOUBT_FOG);
        const gboolean learnt = !rig->decompose.recipe && i > FAB_FRAMES_TO_RELEARN && !veiled;
        const gboolean strange = rig->decompose.recipe || i < FAB_FRAMES_TO_RELEARN - 1;
        if ((learnt && findings->condition.doubt_count > 0) || (strange && is_clean(findings)) ||
            (findings->notices & FAB_NOTICE_ARTICLE) != (i ? 0 : FAB_NOTICE_ARTICLE))
            return FALSE;
    }
    return marked_within(rig_inspect(rig, &flawed->image), flaw_box(hole)) > 0;
}

static gboolean a_black_frame_spoils_nothing(const Article *article, Rig *rig, int unused)
{
    g_autoptr(Frame) black = frame_new(WIDTH, HEIGHT);
    g_autoptr(Rig) undisturbed = rig_new(rig->decompose.recipe);

    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(rig_inspect(rig, &black->image)->verdict, FAB_VERDICT_TOO_DARK);
        ck_assert_float_eq(rig_inspect(rig, &article->fresh[i]->image)->score,
                           rig_inspect(undisturbed, &article->fresh[i]->image)->score);
    }
    return TRUE;
}

/* One side darkens by a fifth, over far longer than the shading is remembered; or nothing does. */
START_TEST(a_shade_that_creeps_in_is_a_notice)
{
    const int frames = 40000;
    g_autofree FabUsualShading *usual = g_new0(FabUsualShading, 1);
    FabShading shading = {WIDTH, HEIGHT};
    FabRandom random = fab_random_stream(23, _i);
    float value = 1;

    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < FAB_SHADING_POINTS; i++)
            shading.points[i] = fab_uniform(&random, -0.01F, 0.01F) -
                                (_i && i % FAB_SHADING_SIDE < 4 ? 0.2F * frame / frames : 0);
        if (fab_shading_judge(usual, &shading, 1, &(FabMap){1, 1, &value}, (FabBox){0}) > 0)
            ck_abort_msg("frame %d has a defect", frame);
    }
    ck_assert_int_eq(fab_shading_drift(usual) > 1, _i);
}
END_TEST

START_TEST(learning_refuses_too_few_and_unusable_frames)
{
    const FabSimulatorSettings cloth = cloth_number(0, 96, 96);
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(FabLearner) learner = fab_learner_new();

    for (int i = 0; i < FAB_LEARNER_MIN_FRAMES + 2; i++) {
        g_autoptr(GError) early = NULL;
        g_autoptr(GError) error = NULL;
        g_autoptr(Frame) frame = i == 0 ? frame_new(96, 96) : frame_weave(&cloth, i);
        rig->extract.block_size = i == 2 ? 8 : 4;
        g_autoptr(FabFeatures) features =
            fab_extractor_run(rig->extractor, &frame->image, &rig->extract, NULL);

        ck_assert_ptr_null(fab_learner_finish(learner, &early));
        ck_assert(g_error_matches(early, FAB_ERROR, FAB_ERROR_INPUT));
        ck_assert_int_eq(fab_learner_add(learner, features, &error), i != 0 && i != 2);
        ck_assert(!error || error->code == (i ? FAB_ERROR_MISMATCH : FAB_ERROR_INPUT));
    }
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, NULL);
    ck_assert_ptr_nonnull(recipe);
}
END_TEST

void add_tests(TCase *tests)
{
    static const Trial trials[] = {
        TRIAL(dust_is_learnt_and_a_broken_end_is_not, WITH_RECIPE | ON_PLAIN, 0),
        TRIAL(a_running_defect_stays_reported, WITHOUT_RECIPE | ON_PLAIN, 0),
        TRIAL(a_running_defect_stays_reported, WITH_RECIPE, 5),
        TRIAL(a_growing_defect_is_not_learnt, WITHOUT_RECIPE | ON_PLAIN, 6),
        TRIAL(a_growing_defect_is_not_learnt, WITH_RECIPE, 80),
        TRIAL(a_growing_defect_is_not_learnt, WITHOUT_RECIPE | ON_PLAIN, 40),
        TRIAL(a_change_of_light_is_one_notice, WITHOUT_RECIPE, 1),
        TRIAL(a_change_of_light_is_one_notice, WITH_RECIPE | ON_PLAIN, 1),
        TRIAL(a_change_of_light_is_one_notice, WITHOUT_RECIPE, 12),
        TRIAL(four_frames_teach_with_a_defect_in_one, WITH_RECIPE | ON_PLAIN, 0),
        TRIAL(four_frames_teach_with_a_defect_in_one, WITH_RECIPE | ON_PLAIN, 3),
        TRIAL(another_article_is_one_notice, WITH_RECIPE, 0),
        TRIAL(another_article_is_one_notice, EITHER_WAY, 5),
        TRIAL(a_black_frame_spoils_nothing, EITHER_WAY, 0),
    };
    add_trials(tests, trials, G_N_ELEMENTS(trials));
    tcase_add_loop_test(tests, a_shade_that_creeps_in_is_a_notice, 0, 2);
    tcase_add_test(tests, learning_refuses_too_few_and_unusable_frames);
}
