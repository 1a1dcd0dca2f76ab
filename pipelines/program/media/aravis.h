/* Aravis's source, made to take what people type. */
#pragma once

/* Puts a subclass in the place of `aravissrc`, in this process, if that is installed. It takes
 * framerate=0/1, waits for a trigger for as long as the camera answers, finds the depth of a camera
 * that has no Mono16, and stamps frames by the PC's clock. */
void fab_aravis_adopt(void);
