/* Sorts what the user named into stills and streams. */
#pragma once

#include <glib.h>

typedef struct {
    char *name; /* for people: a URI's password is left out */
    /* One of these three: */
    char *uri;
    char *launch;        /* a gst-launch description of the source */
    GPtrArray *sequence; /* paths of images */
} FabStreamInput;

typedef struct {
    GPtrArray *stills;  /* paths; those of a folder in natural order, so 9 comes before 10 */
    GPtrArray *streams; /* FabStreamInputs */
} FabInputs;

/* `launches` may be NULL. Fails for a path that is not there, and for a folder with no images. */
FabInputs *fab_inputs_new(char *const *operands, char *const *launches, GError **error);
void fab_inputs_free(FabInputs *inputs);

/* Makes one stream of all the stills. */
void fab_inputs_join_stills(FabInputs *inputs);

/* `text` without the user name and password of any URI in it. */
char *fab_hide_logins(const char *text);

/* The paths of a folder's entries that are not hidden, in natural order. */
GPtrArray *fab_list_folder(const char *folder, GError **error);

/* A file's name without its folder and extension. */
char *fab_path_stem(const char *path);

/* The stem of `path`, numbered if it is in the set `taken`, which keeps the result. */
const char *fab_unique_stem(GHashTable *taken, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabInputs, fab_inputs_free)
