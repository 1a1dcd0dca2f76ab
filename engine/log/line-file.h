/* Appends whole lines to a file. Those for a pipe wait in memory while its reader stalls. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    int fd;
    gboolean regular;
    GString *unsent;
} FabLineFile;

/* `flags` are added to those for open(). Errors here and below are G_FILE_ERROR. */
gboolean fab_line_file_open(FabLineFile *file, const char *path, int flags, GError **error);
void fab_line_file_close(FabLineFile *file);

/* Newlines in `text` become spaces. */
gboolean fab_line_file_write(FabLineFile *file, const char *text, GError **error);

/* Waits until a pipe has taken every line, for as long as its reader goes on. */
gboolean fab_line_file_drain(FabLineFile *file, GError **error);
