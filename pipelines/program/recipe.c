/* fabric-inspect recipe: says what a recipe knows. */
#include "recipe.h"

#include <stdio.h>

#include "cli/command.h"
#include "engine/base/json.h"

#define LABEL "%-15s"

static const char *const sides[] = {"left", "right", "top", "bottom"};

static void print_margins(const FabRecipeFacts *facts)
{
    int count = 0;

    printf(LABEL, "Background:");
    for (gsize i = 0; i < G_N_ELEMENTS(sides) && facts->knows_margins; i++)
        if (facts->margins[i] > 0)
            printf("%s%d pixels at the %s", count++ ? ", " : "up to ", facts->margins[i], sides[i]);
    puts(count ? "" : facts->knows_margins ? "none: the cloth fills the view" : "not known");
}

static void print_faintest(const char *label, double contrast, int width, int length)
{
    if (contrast > 1)
        printf(LABEL "none: even a black one of %dx%d pixels is missed\n", label, width, length);
    else if (contrast > 0)
        printf(LABEL "%.0f%% darker than the cloth, at %dx%d pixels\n", label, 100 * contrast,
               width, length);
}

void fab_recipe_print(const FabRecipe *recipe)
{
    const FabRecipeFacts facts = fab_recipe_facts(recipe);

    printf(LABEL "%d frames", "Learnt from:", facts.frames);
    if (facts.width > 0)
        printf(" of %dx%d", facts.width, facts.height);
    if (facts.distinct_frames > 0)
        printf(", which show %.1f frames of different cloth", facts.distinct_frames);
    printf("\n" LABEL "%s, in %s\n", "Cloth:", facts.patterned ? "patterned" : "plain",
           facts.colour ? "colour" : "grey");
    print_margins(&facts);
    printf(LABEL "%d pixels\n", "Fixed marks:", facts.dusty_pixels);
    printf(LABEL "%s, at a block size of %d\n", "Model:", fab_model_id(fab_recipe_model(recipe)),
           fab_recipe_block_size(recipe));
    printf(LABEL "%.1f times the saliency of sound cloth\n", "Threshold:", facts.threshold);
    print_faintest("Faintest spot:", facts.faintest_spot, FAB_PLANTED_SPOT, FAB_PLANTED_SPOT);
    print_faintest("Faintest line:", facts.faintest_line, FAB_PLANTED_LINE, FAB_PLANTED_LENGTH);
    if (facts.distinct_frames == 0)
        puts("This recipe is of format 1, and knows no pattern or selvedge. Learn it anew for "
             "those.");
    else if (facts.wants_more)
        puts("That is too little cloth for a sure threshold. Add more with `learn --extend`.");
}

static double known(double fact)
{
    return fact > 0 ? fact : NAN;
}

json_t *fab_recipe_describe(const FabRecipe *recipe)
{
    const FabRecipeFacts facts = fab_recipe_facts(recipe);
    json_t *object = json_object();
    json_t *margins = facts.knows_margins ? json_object() : json_null();

    for (gsize i = 0; i < G_N_ELEMENTS(sides) && facts.knows_margins; i++)
        fab_json_set(margins, sides[i], facts.margins[i], 0);
    fab_json_set(object, "frames", facts.frames, 0);
    fab_json_set(object, "distinct_frames", known(facts.distinct_frames), 1);
    fab_json_set_flag(object, "wants_more", facts.wants_more);
    fab_json_set(object, "width", known(facts.width), 0);
    fab_json_set(object, "height", known(facts.height), 0);
    fab_json_set_flag(object, "patterned", facts.patterned);
    fab_json_set_flag(object, "colour", facts.colour);
    json_object_set_new(object, "margins", margins);
    fab_json_set(object, "dusty_pixels", facts.dusty_pixels, 0);
    fab_json_set_text(object, "model", fab_model_id(fab_recipe_model(recipe)));
    fab_json_set(object, "block_size", fab_recipe_block_size(recipe), 0);
    fab_json_set(object, "threshold", facts.threshold, 2);
    fab_json_set(object, "faintest_spot", known(facts.faintest_spot), 3);
    fab_json_set(object, "faintest_line", known(facts.faintest_line), 3);
    return object;
}

int fab_command_recipe(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON instead of sentences", NULL},
        {NULL},
    };
    const FabSyntax syntax = {
        "RECIPE", "Says what a recipe was learnt from, and how faint a defect it finds.",
        "Example:\n  fabric-inspect recipe denim.recipe\n", entries};

    g_auto(GStrv) operands = fab_command_parse(&syntax, argc, argv);
    if (!operands)
        return FAB_EXIT_MISUSE;
    if (g_strv_length(operands) != 1)
        return fab_command_misuse("name one recipe");

    g_autoptr(GError) error = NULL;
    g_autoptr(FabRecipe) recipe = fab_recipe_load(operands[0], &error);
    if (!recipe)
        return fab_command_fail(error);
    if (json)
        fab_command_print_json(fab_recipe_describe(recipe));
    else
        fab_recipe_print(recipe);
    return 0;
}
