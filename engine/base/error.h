#pragma once

#include "api.h"

G_BEGIN_DECLS

/* Files that cannot be opened or written give G_FILE_ERROR instead. */
#define FAB_ERROR (fab_error_quark())

typedef enum {
    FAB_ERROR_CORRUPT,  /* a file is damaged, or is not what it was given as */
    FAB_ERROR_VERSION,  /* a file comes from a later release */
    FAB_ERROR_LIMIT,    /* an input is past a stated limit */
    FAB_ERROR_MISMATCH, /* two things that must agree do not, such as a recipe and a model */
    FAB_ERROR_INPUT,    /* the input does not allow what was asked */
    FAB_ERROR_NUMERIC,  /* a computation failed to converge */
} FabError;

FAB_API GQuark fab_error_quark(void);

G_END_DECLS
