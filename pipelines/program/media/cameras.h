/* What is particular to each maker's source element, told from the words of --camera. */
#pragma once

#include <glib.h>

/* Call before the elements are made. Warns of what they will do that nobody would expect. */
void fab_camera_prepare(const char *launch);

/* Whether the words say that frames come on a trigger. They may be NULL, as below. */
gboolean fab_camera_is_triggered(const char *launch);

/* Whether the source states no frame rate even when it runs freely. Its silence is then a fault. */
gboolean fab_camera_hides_its_rate(const char *launch);
