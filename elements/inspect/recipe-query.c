#include "recipe-query.h"

#define QUERY_NAME "fabricinspect-recipe"

GType fab_recipe_get_type(void);
G_DEFINE_BOXED_TYPE(FabRecipe, fab_recipe, fab_recipe_ref, fab_recipe_unref)

FabRecipe *fab_pad_ask_recipe(GstPad *pad, gconstpointer *owner, gboolean *history)
{
    g_autoptr(GstQuery) query =
        gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(QUERY_NAME));
    FabRecipe *recipe = NULL;

    *owner = NULL;
    *history = FALSE;
    if (gst_pad_peer_query(pad, query))
        gst_structure_get(gst_query_get_structure(query), "owner", G_TYPE_POINTER, owner, "history",
                          G_TYPE_BOOLEAN, history, "recipe", fab_recipe_get_type(), &recipe, NULL);
    return recipe;
}

gboolean fab_query_asks_recipe(GstQuery *query)
{
    const GstStructure *fields =
        GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM ? gst_query_get_structure(query) : NULL;

    return fields && gst_structure_has_name(fields, QUERY_NAME);
}

void fab_query_answer_recipe(GstQuery *query, FabRecipe *recipe, gconstpointer owner,
                             gboolean history)
{
    GstStructure *fields = gst_query_writable_structure(query);
    GValue value = G_VALUE_INIT;

    gst_structure_set(fields, "owner", G_TYPE_POINTER, owner, "history", G_TYPE_BOOLEAN, history,
                      NULL);
    g_value_take_boxed(g_value_init(&value, fab_recipe_get_type()), recipe);
    gst_structure_take_value(fields, "recipe", &value);
}
