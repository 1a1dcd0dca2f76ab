#pragma once

#include <glib.h>

/* Marks what a shared library exports; everything else is hidden. */
#define FAB_API __attribute__((visibility("default")))
