/* Procedural cloth is the truth of many other tests, so it has to be steady and honest. */
#include "compare.h"
#include "frame.h"

#define WIDTH 160
#define HEIGHT 96

static FabSimulatorSettings flawed_cloth(int number)
{
    FabSimulatorSettings cloth = cloth_number(number, WIDTH, HEIGHT);
    cloth.weave = FAB_WEAVE_ANY + number % (FAB_WEAVE_FELT + 1);
    cloth.flaw_spacing = 300;
    return cloth;
}

static Frame *render(FabSimulator *simulator, gint64 y)
{
    Frame *frame = frame_new(WIDTH, HEIGHT);
    fab_simulator_render(simulator, y, 0, frame->pixels, WIDTH);
    return frame;
}

START_TEST(a_frame_does_not_depend_on_those_before)
{
    const FabSimulatorSettings cloth = flawed_cloth(_i);
    const gint64 y = _i % 2 ? -50 : G_GINT64_CONSTANT(1) << 33;
    g_autoptr(FabSimulator) fresh = fab_simulator_new(&cloth);
    g_autoptr(FabSimulator) used = fab_simulator_new(&cloth);
    g_autoptr(Frame) expected = render(fresh, y);

    frame_free(render(used, y - 70));
    frame_free(render(used, y + 31));
    g_autoptr(Frame) found = render(used, y);
    ck_assert_mem_eq(found->pixels, expected->pixels, WIDTH * HEIGHT);
    ck_assert_double_gt(frame_contrast(found, frame_box(found)), 0.005);
}
END_TEST

START_TEST(each_cpu_level_weaves_the_same_cloth)
{
    FabSimulatorSettings cloth = flawed_cloth(_i);
    g_autoptr(Frame) expected = NULL;

    cloth.design = FAB_DESIGN_NONE + _i % 4;
    for (FabCpuLevel level = 0; level <= fab_cpu_best(); level++) {
        fab_cpu_force(level);
        g_autoptr(FabSimulator) simulator = fab_simulator_new(&cloth);
        g_autoptr(Frame) found = render(simulator, 100);
        if (level == 0)
            expected = frame_copy(found);
        ck_assert_mem_eq(found->pixels, expected->pixels, WIDTH * HEIGHT);
    }
}
END_TEST

START_TEST(flaws_are_where_they_are_listed_and_nowhere_else)
{
    FabSimulatorSettings cloth = flawed_cloth(_i);
    g_autoptr(FabSimulator) flawed = fab_simulator_new(&cloth);
    g_autoptr(GArray) flaws = fab_simulator_flaws(flawed, 600 + 74, 152);

    cloth.flaw_spacing = 0;
    g_autoptr(FabSimulator) sound = fab_simulator_new(&cloth);
    ck_assert_int_gt(flaws->len, 0);
    const FabFlaw flaw = g_array_index(flaws, FabFlaw, flaws->len - 1);
    const int above = 20, blur = 6;
    g_autoptr(GArray) shown = fab_simulator_flaws(flawed, flaw.y - above - blur, HEIGHT + 2 * blur);
    g_autoptr(Frame) with = render(flawed, flaw.y - above);
    g_autoptr(Frame) without = render(sound, flaw.y - above);
    int changed = 0;

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const gint64 x = i % WIDTH, y = flaw.y - above + i / WIDTH;
        gboolean listed = FALSE;
        for (guint k = 0; k < shown->len; k++) {
            const FabFlaw *own = &g_array_index(shown, FabFlaw, k);
            listed |= x >= own->x - blur && x < own->x + own->width + blur && y >= own->y - blur &&
                      y < own->y + own->height + blur;
        }
        if (!listed)
            assert_near(with->pixels[i], without->pixels[i], 0);
        changed += ABS(with->pixels[i] - without->pixels[i]) > 5;
    }
    ck_assert_int_gt(changed, flaw.width * MIN(flaw.height, HEIGHT - above) / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_frame_does_not_depend_on_those_before, 0, 6);
    tcase_add_loop_test(tests, each_cpu_level_weaves_the_same_cloth, 0, 12);
    tcase_add_loop_test(tests, flaws_are_where_they_are_listed_and_nowhere_else, 0, 12);
}
