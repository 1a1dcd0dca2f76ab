#define _GNU_SOURCE /* strverscmp() */
#include "inputs.h"

#include <glib/gstdio.h>
#include <string.h>

#include "cli/command.h"
#include "engine/base/error.h"
#include "picture.h"

static int compare_naturally(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *fab_list_folder(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir) {
        fab_command_file_error(error, "read", folder);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));)
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_naturally);
    return paths;
}

static gboolean add_folder(FabInputs *inputs, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = fab_list_folder(folder, error);
    if (!paths)
        return FALSE;

    guint strays = 0;
    const char *stray = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (fab_picture_has_extension(path) && !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(inputs->stills, g_strdup(path));
        else if (strays++ == 0)
            stray = path;
    }
    if (strays == paths->len) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "there are no images in %s%s", folder,
                    strays ? " (its folders and videos are not searched: name them)" : "");
        return FALSE;
    }
    if (strays == 1)
        fab_command_warn("left out %s, which is not an image", stray);
    else if (strays > 1)
        fab_command_warn("left out %s and %u more that are not images", stray, strays - 1);
    return TRUE;
}

char *fab_hide_logins(const char *text)
{
    g_autoptr(GRegex) login = g_regex_new("(?<=://)[^/ ]*@", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(login, text, -1, 0, "", 0, NULL);
}

static FabStreamInput *add_stream(FabInputs *inputs, const char *name, const char *uri,
                                  const char *launch)
{
    FabStreamInput *stream = g_new(FabStreamInput, 1);
    *stream = (FabStreamInput){fab_hide_logins(name), g_strdup(uri), g_strdup(launch)};
    g_ptr_array_add(inputs->streams, stream);
    return stream;
}

static void free_stream(gpointer data)
{
    FabStreamInput *stream = data;
    g_free(stream->name);
    g_free(stream->uri);
    g_free(stream->launch);
    g_clear_pointer(&stream->sequence, g_ptr_array_unref);
    g_free(stream);
}

static gboolean add_operand(FabInputs *inputs, const char *operand, GError **error)
{
    if (g_regex_match_simple("^[a-z][a-z0-9+.-]*://", operand, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        add_stream(inputs, operand, operand, NULL);
        return TRUE;
    }
    GStatBuf file;
    if (g_stat(operand, &file) != 0)
        return fab_command_file_error(error, "read", operand);
    if (S_ISDIR(file.st_mode))
        return add_folder(inputs, operand, error);
    if (fab_picture_has_extension(operand)) {
        g_ptr_array_add(inputs->stills, g_strdup(operand));
        return TRUE;
    }
    g_autofree char *absolute = g_canonicalize_filename(operand, NULL);
    g_autofree char *uri = g_str_has_prefix(absolute, "/dev/") && S_ISCHR(file.st_mode)
                               ? g_strconcat("v4l2://", absolute, NULL)
                               : g_filename_to_uri(absolute, NULL, error);
    if (uri)
        add_stream(inputs, operand, uri, NULL);
    return uri != NULL;
}

FabInputs *fab_inputs_new(char *const *operands, char *const *launches, GError **error)
{
    g_autoptr(FabInputs) inputs = g_new(FabInputs, 1);
    inputs->stills = g_ptr_array_new_with_free_func(g_free);
    inputs->streams = g_ptr_array_new_with_free_func(free_stream);
    for (; *operands; operands++)
        if (!add_operand(inputs, *operands, error))
            return NULL;
    for (; launches && *launches; launches++)
        add_stream(inputs, "camera", NULL, *launches);
    return g_steal_pointer(&inputs);
}

void fab_inputs_free(FabInputs *inputs)
{
    g_ptr_array_unref(inputs->stills);
    g_ptr_array_unref(inputs->streams);
    g_free(inputs);
}

void fab_inputs_join_stills(FabInputs *inputs)
{
    if (inputs->stills->len > 0) {
        add_stream(inputs, "sequence", NULL, NULL)->sequence = inputs->stills;
        inputs->stills = g_ptr_array_new();
    }
}

char *fab_path_stem(const char *path)
{
    char *stem = g_path_get_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}

const char *fab_unique_stem(GHashTable *taken, const char *path)
{
    g_autofree char *plain = fab_path_stem(path);
    char *stem = g_strdup(plain);
    for (int number = 2; g_hash_table_contains(taken, stem); number++) {
        g_free(stem);
        stem = g_strdup_printf("%s~%d", plain, number);
    }
    g_hash_table_add(taken, stem);
    return stem;
}
