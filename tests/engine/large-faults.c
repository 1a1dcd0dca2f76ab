/* Nothing is explained away as background, light or clutter, however large or many. Each test holds
 * on every cloth. */
#include "dyed.h"
#include "suite.h"

#include <math.h>

enum {
    WIDTH = DYED_WIDTH,
    HEIGHT = DYED_HEIGHT,
    PLAIN_CLOTHS = 3,
    CLOTHS = PLAIN_CLOTHS + 3,
    MARGIN = 48
};

static FabRecipe *recipes[CLOTHS];

static FabSimulatorSettings cloth_of(int number)
{
    return number < PLAIN_CLOTHS ? cloth_number(number, WIDTH, HEIGHT) : dyed_cloth(number);
}

static void learn_all(void)
{
    dyed_learn_all(cloth_of, CLOTHS, recipes);
}

static void assert_mostly_marked(Rig *rig, const Frame *frame, FabBox box)
{
    const int marked = marked_within(rig_inspect(rig, &frame->image), box);
    ck_assert_msg(2 * marked > box.width * box.height, "%d of %dx%d pixels are marked", marked,
                  box.width, box.height);
}

START_TEST(a_large_fault_is_a_defect)
{
    const struct {
        FabBox box;
        double gain, level;
    } faults[] = {
        {{0, 0, 40, HEIGHT}, 0, 250},              /* a seam along a side */
        {{0, HEIGHT - 60, WIDTH, 60}, 0, 12},      /* a torn end */
        {{0, 0, WIDTH * 9 / 10, HEIGHT}, 0, 250},  /* a hole over a back light */
        {{100, 0, WIDTH * 6 / 10, HEIGHT}, 0.6, 0} /* a band over more than half */
    };
    g_autoptr(Rig) rig = rig_new(recipes[_i]);

    rig->decompose.history = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(Frame) frame = dyed_fresh_frame(cloth_of(_i), 0);
        frame_paint(frame, faults[i].box, faults[i].gain, faults[i].level, 1);
        /* Past half the frame, it may be the rest that is marked. */
        if (2 * faults[i].box.width * faults[i].box.height < WIDTH * HEIGHT)
            assert_mostly_marked(rig, frame, faults[i].box);
        else
            ck_assert_int_gt(marked_within(rig_inspect(rig, &frame->image), faults[i].box), 0);
    }
}
END_TEST

/* With a recipe; and with none, for longer than another article would take to be learnt. */
START_TEST(cloth_with_no_weft_never_passes)
{
    g_autoptr(Rig) rig = rig_new(_i < CLOTHS ? recipes[_i] : NULL);

    for (int i = 0; i < 16; i++) {
        g_autoptr(Frame) frame = dyed_fresh_frame(cloth_of(_i % CLOTHS), i % 4);
        const double level = frame_level(frame, frame_box(frame));
        for (int x = 0; x < WIDTH && i >= 4; x++)
            frame_paint(frame, (FabBox){x, 0, 1, HEIGHT}, 0, level * (1 + 0.3 * sin(1.1 * x)), 1);
        ck_assert_int_eq(rig_inspect(rig, &frame->image)->defect_count > 0, i >= 4);
    }
}
END_TEST

START_TEST(a_still_shows_all_of_eight_marks)
{
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(Frame) frame = dyed_fresh_frame(cloth_of(_i), 0);
    FabBox marks[8];

    for (int i = 0; i < 8; i++) {
        marks[i] = (FabBox){30 + 59 * i, 30 + 131 * i % 320, 12, 12};
        dyed_mark(frame, marks[i]);
    }
    rig->decompose.history = FALSE;
    rig_inspect(rig, &frame->image);
    for (int i = 0; i < 8; i++)
        ck_assert_msg(marked_within(rig->findings, marks[i]) > 0, "mark %d passes", i);
}
END_TEST

START_TEST(a_stream_shows_all_of_four_running_lines)
{
    g_autoptr(Rig) rig = rig_new(NULL);

    for (int number = 0; number < 12; number++) {
        g_autoptr(Frame) frame = dyed_fresh_frame(cloth_of(_i), number);
        for (int x = 70; x < WIDTH; x += 121)
            frame_paint(frame, (FabBox){x, 0, 4, HEIGHT}, 0.4, 0, 0);
        rig_inspect(rig, &frame->image);
        for (int x = 70; x < WIDTH; x += 121)
            ck_assert_int_gt(marked_within(rig->findings, (FabBox){x, 0, 4, HEIGHT}), 0);
    }
}
END_TEST

START_TEST(a_recipe_knows_its_belt_and_selvedge)
{
    FabSimulatorSettings cloth = cloth_of(_i);
    g_autoptr(Rig) learning = rig_new(NULL);

    cloth.margin = MARGIN;
    cloth.belt = TRUE;
    g_autoptr(FabRecipe) recipe = rig_learn_cloth(learning, &cloth, DYED_LEARNT);
    g_autoptr(Rig) rig = rig_new(recipe);
    g_autoptr(Frame) frame = frame_weave(&cloth, DYED_LEARNT);
    g_autoptr(Frame) holed = frame_copy(frame);
    const FabRecipeFacts facts = fab_recipe_facts(recipe);

    rig->decompose.history = FALSE;
    ck_assert(is_clean(rig_inspect(rig, &frame->image)));
    const FabBox web = rig->findings->cloth;
    ck_assert(ABS(web.x - MARGIN) < 16 && ABS(web.width - (WIDTH - 2 * MARGIN)) < 16);
    ck_assert(facts.margins[0] >= web.x && facts.margins[2] == 0);

    const FabBox hole = {web.x + web.width - 26, 200, 16, 16};
    frame_paint(holed, hole, 0, 255, 0);
    ck_assert(is_found_alone(rig_inspect(rig, &holed->image), hole));

    const FabBox strip = {web.x + 50, 0, 60, HEIGHT};
    frame_paint(frame, (FabBox){0, 0, strip.x + strip.width, HEIGHT}, 0, 15, 1);
    assert_mostly_marked(rig, frame, strip);
}
END_TEST

/* A mark of this score, as a still. */
static void mark_faintly(Rig *still, Frame *frame, FabBox box, double score)
{
    double weak = 1, strong = 0;

    for (int i = 0; i < 12; i++) {
        g_autoptr(Frame) trial = frame_copy(frame);
        frame_paint(trial, box, (weak + strong) / 2, 0, 0);
        *(rig_inspect(still, &trial->image)->score < score ? &weak : &strong) = (weak + strong) / 2;
    }
    frame_paint(frame, box, strong, 0, 0);
}

/* A faint mark is reported as in a still: at once if the frames share no cloth, and otherwise when
 * it is seen again where the cloth has moved to. A glint is not. */
START_TEST(a_stream_has_the_threshold_of_a_still)
{
    const int travel = 40;
    const FabBox box = {200, 150, 10, 10};
    FabSimulatorSettings cloth = cloth_of(_i);
    g_autoptr(Rig) still = rig_new(recipes[_i]);
    g_autoptr(Rig) stream = rig_new(recipes[_i]);
    g_autoptr(FabSimulator) simulator = fab_simulator_new(&cloth);
    Frame *frames[3];

    still->decompose.history = FALSE;
    for (int i = 0; i < 3; i++) {
        frames[i] = frame_new(WIDTH, HEIGHT);
        fab_simulator_render(simulator, 9000 + i * travel, i, frames[i]->pixels, WIDTH);
        if (i > 0)
            mark_faintly(still, frames[i], (FabBox){box.x, box.y - i * travel, 10, 10}, 1.3);
        ck_assert_int_eq(rig_inspect(stream, &frames[i]->image)->defect_count, i == 2);
    }
    g_autoptr(Frame) elsewhere = dyed_fresh_frame(cloth_of(_i), 0);
    mark_faintly(still, elsewhere, box, 1.3);
    ck_assert(is_found_alone(rig_inspect(stream, &elsewhere->image), box));
    for (int i = 0; i < 3; i++)
        frame_free(frames[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, learn_all, NULL);
    tcase_add_loop_test(tests, a_large_fault_is_a_defect, 0, CLOTHS);
    tcase_add_loop_test(tests, cloth_with_no_weft_never_passes, 0, 2 * CLOTHS);
    tcase_add_loop_test(tests, a_still_shows_all_of_eight_marks, 0, CLOTHS);
    tcase_add_loop_test(tests, a_stream_shows_all_of_four_running_lines, 0, PLAIN_CLOTHS);
    tcase_add_loop_test(tests, a_recipe_knows_its_belt_and_selvedge, 0, CLOTHS);
    tcase_add_loop_test(tests, a_stream_has_the_threshold_of_a_still, 0, PLAIN_CLOTHS);
}
