/* Runs the whole chain for a long time, and fails unless memory and scores hold steady.
 *
 *   soak [FRAMES [WIDTH HEIGHT]]
 *
 * The first tenth is the warm-up. It prints a line for each tenth. */
#include <gst/gst.h>
#include <math.h>
#include <unistd.h>

#include "elements/meta/meta.h"

#define PARTS 10
#define MEMORY_ROOM 2.0 /* MB */
#define SCORE_ROOM 0.1  /* share of the mean score of clean frames */

typedef struct {
    guint64 frames, with_defects, clean;
    double clean_scores, megabytes;
} Part;

typedef struct {
    guint64 frames_a_part;
    GTimer *timer;
    Part parts[PARTS];
    int done;
} Soak;

static double resident_megabytes(void)
{
    g_autofree char *text = NULL;

    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return NAN;
    return g_ascii_strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static double clean_score(const Part *part)
{
    return part->clean_scores / (double)part->clean;
}

static void count_frame(GstElement *sink, GstBuffer *buffer, GstPad *pad, Soak *soak)
{
    const FabFindings *findings = fab_buffer_get_findings(buffer);
    Part *part = &soak->parts[soak->done];

    if (findings->defect_count > 0) {
        part->with_defects++;
    } else if (findings->verdict == FAB_VERDICT_INSPECTED) {
        part->clean++;
        part->clean_scores += findings->score;
    }
    if (++part->frames < soak->frames_a_part)
        return;
    part->megabytes = resident_megabytes();
    g_print("%4d %12.2f %9.0f %13.3f %12.3f\n", ++soak->done, part->megabytes,
            (double)part->frames / g_timer_elapsed(soak->timer, NULL),
            (double)part->with_defects / (double)part->frames, clean_score(part));
    g_timer_start(soak->timer);
}

static gboolean is_steady(const Soak *soak)
{
    gboolean steady = soak->done == PARTS;

    for (const Part *part = soak->parts + 1; steady && part < soak->parts + PARTS; part++)
        steady = part->with_defects > 0 &&
                 part->megabytes - soak->parts[0].megabytes <= MEMORY_ROOM &&
                 fabs(clean_score(part) / clean_score(&soak->parts[1]) - 1) <= SCORE_ROOM;
    return steady;
}

static gint64 argument(int argc, char **argv, int index, gint64 otherwise)
{
    return index < argc ? g_ascii_strtoll(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);

    g_autoptr(GTimer) timer = g_timer_new();
    Soak soak = {MAX(argument(argc, argv, 1, 1000000) / PARTS, 1), timer};
    int height = (int)argument(argc, argv, 3, 96);
    g_autofree char *line = g_strdup_printf(
        "fabrictestsrc num-buffers=%" G_GUINT64_FORMAT
        " weave=plain yarn-size=4 speed=%d flaw-spacing=%d light-drift=0.05 drop-every=997"
        " ! video/x-raw,width=%d,height=%d ! fabricinspect log=/dev/null mm-per-pixel=0.2 ! "
        "fakesink name=sink signal-handoffs=true",
        soak.frames_a_part * PARTS, MIN(height / 8, 32), 4 * height,
        (int)argument(argc, argv, 2, 128), height);
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) pipeline = gst_parse_launch(line, &error);

    if (!error) {
        g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
        g_signal_connect(sink, "handoff", G_CALLBACK(count_frame), &soak);
        g_print("part  resident MB  frames/s  with defects  clean score\n");
        gst_element_set_state(pipeline, GST_STATE_PLAYING);

        g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
            GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
        if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
            gst_message_parse_error(end, &error, NULL);
        gst_element_set_state(pipeline, GST_STATE_NULL);
    }
    g_print("%s\n", error ? error->message : is_steady(&soak) ? "steady" : "NOT steady");
    return !is_steady(&soak);
}
