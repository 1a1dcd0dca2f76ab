/* Runs pipelines and single frames through the elements, and keeps what came of them. */
#pragma once

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>
#include <json-glib/json-glib.h>

#include "elements/meta/meta.h"

/* Each test file defines this; main.c runs each test in an empty folder of its own. */
void add_tests(TCase *tests);

#define CHAIN "mcnnfeatures ! lrdsaliency ! optthreshold"
#define WIDTH 256
#define HEIGHT 192
#define SIZE "video/x-raw,width=" G_STRINGIFY(WIDTH) ",height=" G_STRINGIFY(HEIGHT)
#define CLOTH "fabrictestsrc weave=plain yarn-size=4 flaw-spacing=0"
/* Standing cloth with one hole. */
#define HOLED CLOTH " speed=0 flaws=hole:60,50,14,14"
#define HOLE_X 67
#define HOLE_Y 57

typedef struct {
    GPtrArray *samples;  /* that reached the sink */
    GPtrArray *messages; /* GstStructures of element messages */
    GString *warnings;
    GError *error; /* the first */
} Outcome;

void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* A pipeline of the launch line and a sink. */
GstElement *build(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Plays a pipeline from build() to its end or its first error, and stops it. */
Outcome *play(GstElement *pipeline);
/* Both of those. The test fails on an error. */
Outcome *run(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The test fails unless the line ends in an error that has `words` in it. */
void expect_error(const char *line, const char *words);

GstBuffer *buffer_at(const Outcome *outcome, guint frame);
const FabFindings *findings_at(const Outcome *outcome, guint frame);
/* The element messages of that name, which stay the outcome's. */
GPtrArray *messages_named(const Outcome *outcome, const char *name);

gboolean finds_at(const FabFindings *findings, int x, int y);

/* A harness around `elements`, whose bus is kept for harness_bus(). */
GstHarness *harness_new(const char *elements);
GstBus *harness_bus(GstHarness *harness);
void harness_free(GstHarness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstHarness, harness_free)

/* A GRAY8 frame of HOLED, of the standard size and with no meta. */
GstBuffer *holed_frame(void);
#define GREY_CAPS SIZE ",format=GRAY8"

/* The JsonObjects of a file of JSON lines: those of one kind of record, or with "frame" a
 * stream's frames. */
GPtrArray *read_lines(const char *path, const char *record);
gint64 int_at(GPtrArray *lines, guint index, const char *member);
const char *string_at(GPtrArray *lines, guint index, const char *member);
