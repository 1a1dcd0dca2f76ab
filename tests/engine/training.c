/* Short training runs, judged on crops that they never saw. */
#include "compare.h"
#include "plain-network.h"
#include "rig.h"

#include "engine/base/error.h"
#include "engine/train/example.h"
#include "engine/train/shard.h"

#define SIDE 256
#define PICTURES 4

/* The mean loss on crops of `example`, or of procedural cloth if that is NULL. */
static double loss_of(const FabModel *model, const FabExample *example)
{
    g_autoptr(FabShard) shard = fab_shard_new(&model->network);
    g_autofree float *gradient = g_new(float, model->network.parameter_count);
    FabRandom random = fab_random_stream(17, 0);
    FabOriginal source;
    double loss = 0;

    ck_assert(!example || fab_original_init(&source, example, NULL));
    for (int round = 0; round < 4; round++) {
        for (int crop = 0; crop < FAB_SHARD_CROPS; crop += FAB_PAIR)
            if (example)
                fab_crop_cut(&shard->crops[crop], &source, &random);
            else
                fab_crop_weave(&shard->crops[crop], &random);
        loss += fab_shard_learn(shard, &(FabPass){&model->network, model->parameters}, &random,
                                gradient);
    }
    return loss / 4;
}

static FabTrainSettings short_run(int steps)
{
    FabTrainSettings settings = fab_train_defaults();
    settings.steps = steps;
    settings.pretraining_steps = 0;
    settings.batch_size = FAB_SHARD_CROPS;
    settings.threads = 1;
    return settings;
}

static FabModel *train(FabTrainSettings settings)
{
    GError *error = NULL;
    FabModel *model = fab_train(&settings, &error);
    ck_assert_msg(model, "%s", error->message);
    return model;
}

START_TEST(each_optimiser_lowers_the_loss)
{
    FabTrainSettings settings = short_run(60);
    g_autoptr(FabModel) untrained = train(short_run(1));

    settings.optimiser = _i;
    g_autoptr(FabModel) trained = train(settings);
    const double before = loss_of(untrained, NULL), after = loss_of(trained, NULL);
    ck_assert_double_lt(after, 0.9 * before);
}
END_TEST

START_TEST(the_seed_alone_decides_the_model)
{
    FabTrainSettings settings = short_run(3);

    settings.pretraining_steps = 2;
    settings.batch_size = 12;
    settings.dropout = 0.5;
    g_autoptr(FabModel) first = train(settings);
    settings.threads = 2;
    g_autoptr(FabModel) again = train(settings);
    settings.seed++;
    g_autoptr(FabModel) other = train(settings);
    ck_assert_str_eq(fab_model_id(again), fab_model_id(first));
    ck_assert_str_ne(fab_model_id(other), fab_model_id(first));
}
END_TEST

#define PRETRAINING_STEPS 41 /* the first and the last see the same patches */

typedef struct {
    int reports[2], layers;
    double first;
} Progress;

static void note_progress(FabTrainPhase phase, int step, int steps, double loss, gpointer data)
{
    Progress *progress = data;

    ck_assert(step == ++progress->reports[phase] && step <= steps && isfinite(loss));
    if (step % PRETRAINING_STEPS == 1)
        progress->first = loss;
    if (step % PRETRAINING_STEPS == 0) {
        ck_assert_double_lt(loss, 0.9 * progress->first);
        progress->layers++;
    }
}

START_TEST(pretraining_lowers_each_autoencoders_cost)
{
    FabTrainSettings settings = short_run(2);
    Progress progress = {0};

    settings.pretraining_steps = PRETRAINING_STEPS;
    settings.progress = note_progress;
    settings.progress_data = &progress;
    fab_model_unref(train(settings));
    ck_assert_int_ge(progress.layers, 3);
    ck_assert_int_eq(progress.reports[FAB_TRAIN_BACKPROPAGATION], 2);
}
END_TEST

/* The last of them is held out. */
typedef struct {
    Frame *frames[PICTURES + 1], *masks[PICTURES + 1];
    FabExample examples[PICTURES + 1];
} Pictures;

/* If `labelled`, each has light patches, which its mask marks, and dark ones, which it does not. */
static Pictures pictures_new(gboolean labelled)
{
    const FabSimulatorSettings cloth = cloth_number(5, SIDE, SIDE);
    Pictures pictures;

    for (int i = 0; i <= PICTURES; i++) {
        FabRandom random = fab_random_stream(18, i);
        Frame *frame = pictures.frames[i] = frame_weave(&cloth, i);
        Frame *mask = pictures.masks[i] = frame_new(SIDE, SIDE);
        for (int k = 0; k < 8 && labelled; k++) {
            const FabBox patch = {20 + 28 * k, random_between(&random, 20, SIDE - 40), 14, 14};
            frame_paint(frame, patch, k % 2 ? 1.6 : 0.5, 0, 0);
            frame_paint(mask, patch, 0, k % 2 ? 255 : 0, 0);
        }
        pictures.examples[i] = (FabExample){frame->image, labelled ? mask->pixels : NULL};
    }
    return pictures;
}

static void pictures_clear(Pictures *pictures)
{
    for (int i = 0; i <= PICTURES; i++) {
        frame_free(pictures->frames[i]);
        frame_free(pictures->masks[i]);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pictures, pictures_clear)

START_TEST(masks_teach_what_counts_as_a_defect)
{
    g_auto(Pictures) pictures = pictures_new(TRUE);
    FabTrainSettings settings = short_run(50);
    g_autoptr(Rig) rig = rig_new(NULL);
    const FabBox light = {60, 150, 14, 14}, dark = {170, 70, 14, 14};

    settings.examples = pictures.examples;
    settings.example_count = PICTURES;
    g_autoptr(FabModel) model = train(settings);
    rig->extract.model = model;
    const FabSimulatorSettings cloth = cloth_number(5, SIDE, SIDE);
    g_autoptr(Frame) frame = frame_weave(&cloth, 9);
    frame_paint(frame, light, 1.6, 0, 0);
    frame_paint(frame, dark, 0.5, 0, 0);
    ck_assert(is_found(rig_inspect(rig, &frame->image), light));
    g_autofree float *scores = rig_scores(rig);
    ck_assert_float_lt(scores[(dark.y + 7) * SIDE + dark.x + 7], rig->findings->score / 3);
}
END_TEST

/* The start is weak, since a few steps cannot better the built-in model. */
START_TEST(fine_tuning_on_clean_cloth_suits_the_model_to_it)
{
    g_auto(Pictures) pictures = pictures_new(FALSE);
    const FabNetwork network = small_network();
    g_autoptr(FabModel) start = random_model(&network, &(FabRandom){2});
    FabTrainSettings settings = fab_train_fine_tuning_defaults(start);

    settings.steps = 100;
    settings.batch_size = FAB_SHARD_CROPS;
    settings.examples = pictures.examples;
    settings.example_count = PICTURES;
    g_autoptr(FabModel) tuned = train(settings);
    const FabExample *unseen = &pictures.examples[PICTURES];
    ck_assert_double_lt(loss_of(tuned, unseen), 0.95 * loss_of(start, unseen));
}
END_TEST

START_TEST(fine_tuning_keeps_what_the_built_in_model_knows)
{
    g_auto(Pictures) pictures = pictures_new(FALSE);
    g_autoptr(FabModel) start = fab_model_builtin();
    FabTrainSettings settings = fab_train_fine_tuning_defaults(start);

    settings.steps = 5;
    settings.examples = pictures.examples;
    settings.example_count = PICTURES;
    g_autoptr(FabModel) tuned = train(settings);
    ck_assert_str_ne(fab_model_id(tuned), fab_model_id(start));
    ck_assert_double_lt(loss_of(tuned, NULL), 1.2 * loss_of(start, NULL));
}
END_TEST

START_TEST(a_picture_smaller_than_a_crop_serves)
{
    g_autoptr(Frame) mask = frame_new(FAB_MIN_SIDE + 1, 70);
    const FabSimulatorSettings cloth = cloth_number(0, mask->width, mask->height);
    g_autoptr(Frame) frame = frame_weave(&cloth, 0);
    FabTrainSettings settings = short_run(3);

    /* No mask, an empty one, and one that is all defect. */
    frame_paint(mask, frame_box(mask), 0, _i == 2, 0);
    settings.examples = &(FabExample){frame->image, _i ? mask->pixels : NULL};
    settings.example_count = 1;
    g_autoptr(FabModel) model = train(settings);
    ck_assert(isfinite(loss_of(model, NULL)));
}
END_TEST

START_TEST(what_cannot_be_learnt_from_is_an_error)
{
    g_autoptr(Frame) black = frame_new(SIDE, SIDE);
    const FabExample example = {black->image};
    FabTrainSettings settings[] = {short_run(0), short_run(1), short_run(1), short_run(1),
                                   short_run(5)};
    g_autoptr(GError) error = NULL;

    settings[1].dropout = 1;
    settings[2].batch_size = G_MAXINT;
    settings[3].examples = &example;
    settings[3].example_count = 1;
    settings[4].optimiser = FAB_OPTIMISER_SGD;
    settings[4].learning_rate = 1e39;
    ck_assert_ptr_null(fab_train(&settings[_i], &error));
    ck_assert(g_error_matches(error, FAB_ERROR, _i == 4 ? FAB_ERROR_NUMERIC : FAB_ERROR_INPUT));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_optimiser_lowers_the_loss, 0, FAB_OPTIMISER_SGD + 1);
    tcase_add_test(tests, the_seed_alone_decides_the_model);
    tcase_add_test(tests, pretraining_lowers_each_autoencoders_cost);
    tcase_add_test(tests, masks_teach_what_counts_as_a_defect);
    tcase_add_test(tests, fine_tuning_on_clean_cloth_suits_the_model_to_it);
    tcase_add_test(tests, fine_tuning_keeps_what_the_built_in_model_knows);
    tcase_add_loop_test(tests, a_picture_smaller_than_a_crop_serves, 0, 3);
    tcase_add_loop_test(tests, what_cannot_be_learnt_from_is_an_error, 0, 5);
}
