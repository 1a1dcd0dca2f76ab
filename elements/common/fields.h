/* Properties that are plain fields of an element, read and written under its object lock.
 *
 * A property's id is its field's offset, so one pair of functions serves every element. The field
 * is a gboolean, int, guint, gint64, guint64, double, enum or an owned char *, as the pspec says.
 */
#pragma once

#include <gst/gst.h>

#include "engine/base/image.h"

#define FAB_FIELD(Type, member) ((guint)G_STRUCT_OFFSET(Type, member))

#define FAB_PARAM_LIVE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define FAB_PARAM_READY (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define FAB_PARAM_READ (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)

/* Installs the property, and the two functions below unless the class has set its own. The
 * element's init() gives the field its default, and its finalize() frees strings. */
void fab_install_field(gpointer klass, guint field, GParamSpec *pspec);

/* The same in short, where there is a `klass` and FIELD(member) gives the offset. The rest are the
 * arguments of g_param_spec_TYPE() from the blurb on. */
#define FAB_PROPERTY(member, type, name, ...)                                                      \
    fab_install_field(klass, FIELD(member), g_param_spec_##type(name, name, __VA_ARGS__))

void fab_set_field(GObject *object, guint field, const GValue *value, GParamSpec *pspec);
void fab_get_field(GObject *object, guint field, GValue *value, GParamSpec *pspec);

/* A copy of a string field, or NULL if it is unset or empty. */
char *fab_dup_field(gpointer object, char *const *field);

/* Reads "X,Y,WIDTH,HEIGHT": four whole numbers, none negative. */
gboolean fab_parse_box(const char *text, FabBox *box);

/* Every element that has it means the same by it. */
GParamSpec *fab_param_spec_threads(void);
