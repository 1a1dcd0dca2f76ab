#include "unmixing-file.h"

#include <json-glib/json-glib.h>

#define FORMAT_VERSION 1

static JsonArray *array_of(const double *numbers, int count)
{
    JsonArray *array = json_array_new();
    for (int i = 0; i < count; i++)
        json_array_add_double_element(array, numbers[i]);
    return array;
}

gboolean fab_unmixing_save(const char *path, char *const *images, const FabIcaSettings *settings,
                           const FabSeparation *separation, GError **error)
{
    const FabIcaSolution *solution = &separation->solution;
    const FabIcaMatrix *unmixing = &solution->unmixing;
    g_autoptr(GEnumClass) algorithms = g_type_class_ref(fab_ica_algorithm_get_type());
    g_autoptr(JsonObject) file = json_object_new();
    JsonArray *names = json_array_new(), *rows = json_array_new();

    for (; *images; images++) {
        g_autofree char *name = g_filename_display_name(*images);
        json_array_add_string_element(names, name);
    }
    for (int i = 0; i < unmixing->rows; i++)
        json_array_add_array_element(rows, array_of(unmixing->at[i], unmixing->columns));

    json_object_set_int_member(file, "version", FORMAT_VERSION);
    json_object_set_array_member(file, "images", names);
    json_object_set_string_member(
        file, "algorithm", g_enum_get_value(algorithms, (int)settings->algorithm)->value_nick);
    json_object_set_boolean_member(file, "converged", solution->converged);
    json_object_set_int_member(file, "iterations", solution->iterations);
    json_object_set_array_member(file, "means", array_of(solution->means, unmixing->columns));
    json_object_set_array_member(file, "unmixing", rows);
    json_object_set_array_member(file, "kurtosis", array_of(solution->kurtosis, unmixing->rows));
    json_object_set_int_member(file, "best", separation->best);

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), file);
    g_autofree char *text = json_to_string(root, TRUE), *lines = g_strconcat(text, "\n", NULL);
    return g_file_set_contents(path, lines, -1, error);
}
