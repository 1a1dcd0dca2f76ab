/* The iterative optimal threshold of Ridler and Calvard. */
#pragma once

#include <glib.h>

#define FAB_GREY_LEVELS 256

/* The grey level that lies midway between the means of the levels below and above it. */
float fab_optimal_threshold(const guint32 histogram[FAB_GREY_LEVELS]);
