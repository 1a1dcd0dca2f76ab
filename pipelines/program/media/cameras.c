#include "cameras.h"

#include "aravis.h"
#include "cli/command.h"

#define VIMBA "\\b(vmb|vimba)src\\b"

static const struct {
    const char *source, *unless, *warning;
} advice[] = {
    {VIMBA, "\\b(settingsfile|gain) *=",
     "this source sets the camera's gain to 0 as it starts: give it a settingsfile or a gain"},
    {"\\bpylonsrc\\b", "\\bframerate *=",
     "pylonsrc sets the camera to 30 frames/s: put the framerate that you want in the caps"},
};

static gboolean says(const char *launch, const char *pattern)
{
    return launch && g_regex_match_simple(pattern, launch, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

void fab_camera_prepare(const char *launch)
{
    if (says(launch, "\\baravissrc\\b"))
        fab_aravis_adopt();
    for (gsize i = 0; i < G_N_ELEMENTS(advice); i++)
        if (says(launch, advice[i].source) && !says(launch, advice[i].unless))
            fab_command_warn("%s", advice[i].warning);
}

gboolean fab_camera_is_triggered(const char *launch)
{
    return says(launch, "\\bframerate *= *(\\(fraction\\))?0/1\\b|\\btriggermode *= *[\"']?on\\b");
}

gboolean fab_camera_hides_its_rate(const char *launch)
{
    return says(launch, VIMBA);
}
