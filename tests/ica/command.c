/* fabric-inspect separate, run as a user would. */
#include "pipelines/program/media/picture.h"
#include "print.h"
#include "tests/engine/suite.h"

#include <glib/gstdio.h>
#include <json-glib/json-glib.h>
#include <math.h>

#include "engine/ica/ica.h"

enum {
    SIDE = 96,
    PIXELS = SIDE * SIDE
};

static const FabIcaMatrix w3 = {
    3, 3, {{0.8143, 0.3500, 0.6160}, {0.2435, 0.1966, 0.4733}, {0.9293, 0.2511, 0.3517}}};
static char *folder, *complaint;
static guint8 sources[3][PIXELS];

static void save_mixture(const char *path, int row, FabDepth depth)
{
    g_autoptr(FabPicture) picture = fab_picture_new(SIDE, SIDE, 1, depth);
    for (int i = 0; i < PIXELS; i++) {
        double value = 0;
        for (int j = 0; j < 3; j++)
            value += w3.at[row][j] * sources[j][i] / 2;
        if (depth == FAB_DEPTH_8)
            picture->pixels[i] = (guint8)lrint(value);
        else
            ((guint16 *)picture->pixels)[i] = (guint16)lrint(256 * value);
    }
    ck_assert(fab_picture_save(picture, path, NULL));
}

static void save_print(const char *path, int side, float light)
{
    g_autoptr(FabPicture) picture = fab_picture_new(side, side, 3, FAB_DEPTH_8);
    g_free(picture->pixels);
    picture->pixels = print_render(&(Print){1, side, side, .inks = 1, .light = light}, 0);
    ck_assert(fab_picture_save(picture, path, NULL));
}

static void set_up(void)
{
    folder = g_dir_make_tmp("separate-XXXXXX", NULL);
    ck_assert_int_eq(g_chdir(folder), 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3 * PIXELS; i++)
        sources[i % 3][i / 3] = (guint8)(128 + 127 * pow(g_rand_double_range(random, -1, 1), 5));
    save_mixture("a.png", 0, FAB_DEPTH_16_LE);
    save_mixture("b.png", 1, FAB_DEPTH_16_LE);
    save_mixture("c.png", 2, FAB_DEPTH_16_LE);
}

/* Runs a shell command in which `separate` is the subcommand, and returns its exit status. */
static int run(const char *command)
{
    g_autofree char *script =
        g_strconcat("separate() { \"$0\" separate \"$@\"; }; ", command, NULL);
    const char *words[] = {"sh", "-c", script, g_getenv("FABRIC_INSPECT"), NULL};
    int status = 0;
    g_clear_pointer(&complaint, g_free);
    ck_assert(g_spawn_sync(NULL, (char **)words, NULL,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                           &complaint, &status, NULL));
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void tear_down(void)
{
    ck_assert_int_eq(g_chdir(g_get_tmp_dir()), 0);
    g_autofree char *quoted = g_shell_quote(folder), *command = g_strconcat("rm -r ", quoted, NULL);
    run(command);
    g_free(folder);
}

static FabIcaMatrix read_unmixing(void)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    ck_assert(json_parser_load_from_file(parser, "out/unmixing.json", NULL));
    JsonObject *file = json_node_get_object(json_parser_get_root(parser));
    JsonArray *rows = json_object_get_array_member(file, "unmixing");
    FabIcaMatrix unmixing = {(int)json_array_get_length(rows)};

    ck_assert_int_eq(json_object_get_int_member(file, "version"), 1);
    for (int i = 0; i < unmixing.rows; i++) {
        JsonArray *row = json_array_get_array_element(rows, i);
        unmixing.columns = (int)json_array_get_length(row);
        for (int j = 0; j < unmixing.columns; j++)
            unmixing.at[i][j] = json_array_get_double_element(row, j);
    }
    return unmixing;
}

static void assert_unmixes_w3(void)
{
    FabIcaMatrix unmixing = read_unmixing();
    ck_assert_double_lt(fab_ica_performance_index(&unmixing, &w3), 0.05);
}

START_TEST(each_algorithm_undoes_the_papers_mixing)
{
    const char *names[] = {"fastica", "infomax", "extended-infomax", "natural-gradient"};
    g_autofree char *command = g_strconcat("separate ?.png -o out --algorithm ", names[_i], NULL);
    ck_assert_int_eq(run(command), 0);
    ck_assert_str_eq(complaint, "");
    assert_unmixes_w3();

    g_autoptr(FabPicture) strongest = fab_picture_load("out/component-0.png", NULL);
    ck_assert_int_eq(strongest->image.depth, FAB_DEPTH_16_LE);
    for (gsize i = 0; i < PIXELS; i++)
        strongest->pixels[i] = strongest->pixels[2 * i + 1];
    ck_assert_double_gt(correlation(strongest->pixels, sources[0], PIXELS), 0.99);
}

START_TEST(odd_names_and_stray_files_change_nothing)
{
    ck_assert_int_eq(
        run("mkdir 'in %d!' && cp a.png 'in %d!/1 \"é\".PNG' && cp b.png 'in %d!/2[x].png' &&"
            "cp c.png 'in %d!/10.png' && touch 'in %d!/notes.txt' &&"
            "separate 'in %d!' -o out && separate ?.png -o plain &&"
            "cmp out/component-2.png plain/component-2.png"),
        0);
    assert_unmixes_w3();
}

START_TEST(one_colour_image_is_split_by_channel)
{
    save_print("print.png", SIDE, 1);
    ck_assert_int_eq(run("separate print.png -o out --components 2"), 0);
    FabIcaMatrix unmixing = read_unmixing();
    ck_assert(unmixing.rows == 2 && unmixing.columns == 3);
}

START_TEST(a_repeated_image_gives_fewer_components_and_a_warning)
{
    save_mixture("shallow.png", 0, FAB_DEPTH_8);
    ck_assert_int_eq(run("separate a.png shallow.png b.png a.png -o out"), 0);
    ck_assert_ptr_nonnull(strstr(complaint, "only 2 of 4"));
    ck_assert_int_eq(read_unmixing().rows, 2);
}

START_TEST(it_says_when_it_has_not_converged)
{
    ck_assert_int_eq(run("separate ?.png -o out --max-iterations 1"), 0);
    ck_assert_ptr_nonnull(strstr(complaint, "not converged"));
    ck_assert_int_eq(run("grep -q '\"converged\" *: *false' out/unmixing.json"), 0);
}

START_TEST(results_and_inputs_are_not_overwritten_unasked)
{
    ck_assert_int_eq(run("separate ?.png -o out && cp -r out kept"), 0);
    ck_assert_int_eq(run("separate a.png b.png -o out"), 1);
    ck_assert_ptr_nonnull(strstr(complaint, "--overwrite"));
    ck_assert_int_eq(run("separate a.png out/component-2.png -o out --overwrite"), 1);
    ck_assert_ptr_nonnull(strstr(complaint, "also an input"));
    ck_assert_int_eq(run("separate a.png missing.png -o out --overwrite"), 1);
    ck_assert_int_eq(run("diff -r out kept"), 0);

    ck_assert_int_eq(run("separate a.png b.png -o out --overwrite"), 0);
    ck_assert(!g_file_test("out/component-2.png", G_FILE_TEST_EXISTS));
}

static const struct {
    const char *command, *cause;
    int status;
} refusals[] = {
    {"separate a.png small.png -o out", "a.png is 96x96, but small.png is 40x40", 1},
    {"separate a.png -o out", "a.png is grey", 1},
    {"separate black.png -o out", "dark or flat", 1},
    {"head -c 999 a.png >cut.png; separate b.png cut.png -o out", "cut.png", 1},
    {"mkdir empty; separate empty -o out", "empty", 1},
    {"touch film.mkv; separate film.mkv -o out", "film.mkv", 1},
    {"separate $(yes a.png | head -17) -o out", "the limit is 16", 1},
    {"separate a.png b.png", "-o", 2},
    {"separate a.png b.png -o out --algorithm jade", "jade", 2},
    {"separate a.png b.png -o out --tolerance nan", "--tolerance", 2},
};

START_TEST(a_refusal_names_its_cause)
{
    save_print("small.png", 40, 1);
    save_print("black.png", 40, 0);
    ck_assert_int_eq(run(refusals[_i].command), refusals[_i].status);
    ck_assert_msg(strstr(complaint, refusals[_i].cause), "%s", complaint);
    ck_assert(!g_file_test("out/unmixing.json", G_FILE_TEST_EXISTS));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, each_algorithm_undoes_the_papers_mixing, 0, 4);
    tcase_add_test(tests, odd_names_and_stray_files_change_nothing);
    tcase_add_test(tests, one_colour_image_is_split_by_channel);
    tcase_add_test(tests, a_repeated_image_gives_fewer_components_and_a_warning);
    tcase_add_test(tests, it_says_when_it_has_not_converged);
    tcase_add_test(tests, results_and_inputs_are_not_overwritten_unasked);
    tcase_add_loop_test(tests, a_refusal_names_its_cause, 0, G_N_ELEMENTS(refusals));
}
