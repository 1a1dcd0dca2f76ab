#include "steps.h"

gboolean fab_step_is_on(FabStep step)
{
    static const char *const names[FAB_STEPS] = {
        "matches", "light",  "ripple", "network",  "grounds", "rim",     "lines",   "shade",
        "texture", "colour", "speck",  "selvedge", "dust",    "shading", "confirm", "refine"};
    static gsize on; /* with a spare bit, since it must not be 0 */

    if (g_once_init_enter(&on)) {
        GDebugKey keys[FAB_STEPS];
        for (int i = 0; i < FAB_STEPS; i++)
            keys[i] = (GDebugKey){names[i], 1U << i};
        g_once_init_leave(
            &on, ~(gsize)g_parse_debug_string(g_getenv("FABRICINSPECT_WITHOUT"), keys, FAB_STEPS));
    }
    return (on >> step & 1) != 0;
}
