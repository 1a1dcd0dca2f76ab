/* The steps that a frame takes say what they found, and how long they took, to whoever listens on
 * their thread. */
#pragma once

#include "api.h"

typedef void (*FabListener)(const char *text, double milliseconds, gpointer data);

/* Starts the clock of the first step. NULL stops listening. */
FAB_API void fab_explain_to(FabListener listener, gpointer data);

FAB_API gboolean fab_is_explaining(void);
FAB_API void fab_explain_step(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Ends a step. With no listener, the arguments cost nothing. */
#define fab_explain(...) (fab_is_explaining() ? fab_explain_step(__VA_ARGS__) : (void)0)
