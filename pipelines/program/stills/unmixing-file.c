#include "unmixing-file.h"

#include "engine/base/json.h"

#define FORMAT_VERSION 1

static json_t *array_of(const double *numbers, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_real(numbers[i]));
    return array;
}

gboolean fab_unmixing_save(const char *path, char *const *images, const FabIcaSettings *settings,
                           const FabSeparation *separation, GError **error)
{
    const FabIcaSolution *solution = &separation->solution;
    const FabIcaMatrix *unmixing = &solution->unmixing;
    g_autoptr(GEnumClass) algorithms = g_type_class_ref(fab_ica_algorithm_get_type());
    g_autoptr(json_t) file = json_object();
    json_t *names = json_array(), *rows = json_array();

    for (; *images; images++) {
        g_autofree char *name = g_filename_display_name(*images);
        json_array_append_new(names, json_string(name));
    }
    for (int i = 0; i < unmixing->rows; i++)
        json_array_append_new(rows, array_of(unmixing->at[i], unmixing->columns));

    json_object_set_new(file, "version", json_integer(FORMAT_VERSION));
    json_object_set_new(file, "images", names);
    fab_json_set_text(file, "algorithm",
                      g_enum_get_value(algorithms, (int)settings->algorithm)->value_nick);
    fab_json_set_flag(file, "converged", solution->converged);
    json_object_set_new(file, "iterations", json_integer(solution->iterations));
    json_object_set_new(file, "means", array_of(solution->means, unmixing->columns));
    json_object_set_new(file, "unmixing", rows);
    json_object_set_new(file, "kurtosis", array_of(solution->kurtosis, unmixing->rows));
    json_object_set_new(file, "best", json_integer(separation->best));

    g_autoptr(GString) text = g_string_new("");
    fab_json_append(text, file, JSON_INDENT(2));
    g_string_append_c(text, '\n');
    return g_file_set_contents(path, text->str, -1, error);
}
