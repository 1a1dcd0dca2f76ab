/* Runs the whole chain for a long time, and fails unless memory, speed and scores hold steady.
 *
 * It prints a line for each tenth of the run. The first tenth is the warm-up. */
#include <gst/gst.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "elements/meta/meta.h"

#define PARTS 10
#define MEMORY_ROOM 2.0 /* MB */
#define SCORE_ROOM 0.1  /* share of the mean score of clean frames */
#define TIME_ROOM 0.25  /* share of the processor time for a frame */

typedef struct {
    gint64 frames, with_defects, clean;
    double clean_scores, megabytes;
    double processor_seconds; /* unlike the clock's, these leave out other programs' work */
} Part;

typedef struct {
    gint64 frames;
    double minutes; /* if set, the run is this long instead */
    GTimer *timer;
    double processor_seconds; /* of the finished parts */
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

static double frame_time(const Part *part)
{
    return part->processor_seconds / (double)part->frames;
}

static void end_part(Soak *soak, Part *part)
{
    part->megabytes = resident_megabytes();
    part->processor_seconds = (double)clock() / CLOCKS_PER_SEC - soak->processor_seconds;
    soak->processor_seconds += part->processor_seconds;
    g_print("%4d %8" G_GINT64_FORMAT " %12.2f %9.0f %15.3f %13.3f %12.3f\n", ++soak->done,
            part->frames, part->megabytes,
            (double)part->frames / g_timer_elapsed(soak->timer, NULL), 1000 * frame_time(part),
            (double)part->with_defects / (double)part->frames, clean_score(part));
    g_timer_start(soak->timer);
}

static void count_frame(GstElement *sink, GstBuffer *buffer, GstPad *pad, Soak *soak)
{
    const FabFindings *findings = fab_buffer_get_findings(buffer);
    Part *part = soak->parts + soak->done;

    if (soak->done == PARTS)
        return;
    part->frames++;
    if (findings->defect_count > 0) {
        part->with_defects++;
    } else if (findings->verdict == FAB_VERDICT_INSPECTED) {
        part->clean++;
        part->clean_scores += findings->score;
    }
    if (soak->minutes > 0 ? g_timer_elapsed(soak->timer, NULL) * PARTS >= 60 * soak->minutes
                          : part->frames * PARTS >= soak->frames)
        end_part(soak, part);
    if (soak->done == PARTS)
        gst_element_post_message(
            sink, gst_message_new_application(GST_OBJECT(sink), gst_structure_new_empty("done")));
}

static gboolean is_steady(const Soak *soak)
{
    const Part *first = &soak->parts[1];
    gboolean steady = TRUE;

    for (const Part *part = first; steady && part < soak->parts + PARTS; part++)
        steady = part->with_defects > 0 &&
                 part->megabytes - soak->parts[0].megabytes <= MEMORY_ROOM &&
                 frame_time(part) / frame_time(first) - 1 <= TIME_ROOM &&
                 fabs(clean_score(part) / clean_score(first) - 1) <= SCORE_ROOM;
    return steady;
}

static gboolean run(Soak *soak, int width, int height, GError **error)
{
    g_autofree char *line = g_strdup_printf(
        "fabrictestsrc weave=plain yarn-size=4 speed=%d flaw-spacing=%d light-drift=0.05 "
        "drop-every=997 ! video/x-raw,width=%d,height=%d ! fabricinspect log=/dev/null "
        "mm-per-pixel=0.2 ! fakesink name=sink signal-handoffs=true",
        height / 8, 4 * height, width, height);
    g_autoptr(GstElement) pipeline =
        gst_parse_launch_full(line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

    if (!pipeline)
        return FALSE;
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_signal_connect(sink, "handoff", G_CALLBACK(count_frame), soak);
    g_print("part   frames  resident MB  frames/s  CPU ms a frame  with defects  clean score\n");
    gst_element_set_state(pipeline, GST_STATE_PLAYING);

    g_autoptr(GstMessage) end =
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                   GST_MESSAGE_APPLICATION | GST_MESSAGE_ERROR);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
        gst_message_parse_error(end, error, NULL);
    return GST_MESSAGE_TYPE(end) != GST_MESSAGE_ERROR;
}

int main(int argc, char **argv)
{
    g_autoptr(GTimer) timer = g_timer_new();
    Soak soak = {.frames = 1000000, .timer = timer};
    int width = 128;
    int height = 96;
    const GOptionEntry options[] = {
        {"frames", 0, 0, G_OPTION_ARG_INT64, &soak.frames, "Run for N frames (a million)", "N"},
        {"minutes", 0, 0, G_OPTION_ARG_DOUBLE, &soak.minutes, "Run for N minutes instead", "N"},
        {"width", 0, 0, G_OPTION_ARG_INT, &width, "Of a frame (128)", "PIXELS"},
        {"height", 0, 0, G_OPTION_ARG_INT, &height, "Of a frame (96)", "PIXELS"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;

    g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_group(context, gst_init_get_option_group());
    if (!g_option_context_parse(context, &argc, &argv, &error) ||
        !run(&soak, width, height, &error)) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    g_print("%s\n", is_steady(&soak) ? "steady" : "NOT steady");
    return !is_steady(&soak);
}
