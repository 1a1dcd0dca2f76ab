#pragma once

#include <glib.h>

/* Points `item` at each element of a GArray, which must not grow meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name can have none
#define FAB_EACH(Type, item, array)                                                                \
    for (Type *item = (Type *)(void *)(array)->data;                                               \
         item && item < &g_array_index(array, Type, (array)->len); item++)
// NOLINTEND(bugprone-macro-parentheses)
