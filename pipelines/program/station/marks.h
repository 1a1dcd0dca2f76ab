/* Keeps the frame of each faint defect, so that a review can have it learnt as normal cloth. A
 * frame's file is named after the defect's picture, which is all that the log has of it. */
#pragma once

#include "station.h"

#define FAB_MARKS_FOLDER "marks"
#define FAB_FAINT_SCORE 2.5 /* a stronger mark could not be learnt anyway */

/* These are for the camera's thread. The records that end a roll, on another, have no pictures. */
FabMarks *fab_marks_new(FabStation *station, int camera);
void fab_marks_free(FabMarks *marks);
void fab_marks_begin(FabMarks *marks, const char *roll_folder);
/* Saves the frame in the background, if records since the last one have asked for it. */
void fab_marks_keep(FabMarks *marks, GstSample *frame);
void fab_marks_hear(FabMarks *marks, const char *record);

char *fab_mark_path(const char *roll_folder, const char *picture);
