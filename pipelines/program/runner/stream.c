/* fabric-inspect run, on a video, a camera or a sequence: its files, its rolls and their reports.
 */
#include <stdatomic.h>

#include "cli/command.h"
#include "media/recorder.h"
#include "report/report.h"
#include "run.h"
#include "runner.h"

typedef struct {
    const FabRun *command;
    const char *folder;
    char *log;             /* of the roll that is running */
    GThreadPool *reporter; /* so that the next roll's frames need not wait */
    atomic_int flawed;     /* something went wrong that did not end the run */
} Run;

static gboolean is_result(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    return g_str_equal(name, FAB_LOG_NAME) || fab_report_has_file(name) ||
           g_regex_match_simple("^" FAB_RECORDING_STEM "(\\.[0-9]+)?\\" FAB_RECORDING_EXTENSION "$",
                                name, G_REGEX_RAW, 0);
}

/* Later rolls' files get new names, so only the first roll's can be in the way. */
static gboolean claim_folder(const Run *run, gboolean discard, GError **error)
{
    const FabRun *command = run->command;
    g_autofree char *log = g_build_filename(run->folder, FAB_LOG_NAME, NULL);
    if (!fab_command_claim(log, command->overwrite, command->operands, error))
        return FALSE;

    g_autoptr(GPtrArray) paths = fab_list_folder(run->folder, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_result(path) &&
            (!fab_command_claim(path, command->overwrite, command->operands, error) ||
             (discard && !fab_command_discard(path, error))))
            return FALSE;
    }
    return paths != NULL;
}

/* The first roll's report goes beside its log, and that of frames-NAME.jsonl in the folder
 * roll-NAME. */
static void report_roll(gpointer path, gpointer data)
{
    Run *run = data;
    g_autofree char *log = path;
    g_autofree char *stem = fab_path_stem(log);
    const char *name = strchr(stem, '-');
    g_autofree char *subfolder = name ? g_strconcat("roll", name, NULL) : NULL;
    g_autofree char *folder = g_build_filename(run->folder, subfolder, NULL);
    g_autoptr(GError) error = NULL;

    if (!g_file_test(log, G_FILE_TEST_IS_REGULAR)) {
        fab_command_warn("there is no report, since the log %s cannot be read back", log);
        return;
    }
    g_autoptr(FabRoll) camera = fab_report_read_log(log, &FAB_READ_DEFAULTS, &error);
    g_autoptr(FabRoll) roll = camera ? fab_roll_merge(&camera, 1, &error) : NULL;
    if (roll) {
        g_auto(FabReport) report =
            fab_report_of(roll, FAB_MM_PER_METRE, run->command->options->limit, FAB_LEAST_PIECE);
        fab_mqtt_publish_roll(run->command->mqtt, &report);
        if (fab_report_save(&report, folder, run->command->overwrite, NULL, &error))
            fab_report_print(&report, folder);
    }
    if (error)
        run->flawed = fab_command_fail(error);
}

static void follow_rolls(Run *run, FabChain *chain)
{
    g_autofree char *log = fab_chain_current_log(chain);

    if (!log || g_strcmp0(log, run->log) == 0)
        return;
    if (run->log)
        g_thread_pool_push(run->reporter, run->log, NULL);
    run->log = g_steal_pointer(&log);
}

static void publish(GstMessage *message, gpointer data)
{
    fab_mqtt_publish_message(((Run *)data)->command->mqtt, message);
}

static FabChain *make_chain(gpointer data, GstSample *first, gboolean live, GError **error)
{
    Run *run = data;
    const FabRunOptions *options = run->command->options;
    g_autofree char *log = g_build_filename(run->folder, FAB_LOG_NAME, NULL);
    g_autofree char *recording = g_build_filename(run->folder, FAB_RECORDING_STEM, NULL);
    const FabChainPlan plan = {options,
                               log,
                               NULL,
                               options->annotate ? recording : NULL,
                               options->recording_cap * G_GUINT64_CONSTANT(1000000),
                               live,
                               publish,
                               .data = run};

    return claim_folder(run, TRUE, error) ? fab_chain_new(&plan, error) : NULL;
}

/* Returns how the source ended. */
static FabSourceStatus take_frames(Run *run, FabRunner *runner, GError **error)
{
    for (;;) {
        if (run->log && fab_process_wants_next_roll())
            fab_chain_next_roll(runner->chain);
        g_auto(FabRunnerStep) step = fab_runner_step(runner);
        if (step.status == FAB_SOURCE_UNREADABLE || step.status == FAB_SOURCE_FAILED)
            run->flawed = TRUE;
        if (step.failure) {
            g_propagate_error(error, g_steal_pointer(&step.failure));
            return FAB_SOURCE_FAILED;
        }
        if (step.status == FAB_SOURCE_END || step.status == FAB_SOURCE_FAILED)
            return step.status;
        if (!runner->chain)
            continue;
        const FabTally tally = fab_chain_tally(runner->chain);
        fab_progress("frames inspected: %" G_GUINT64_FORMAT ", with defects: %" G_GUINT64_FORMAT
                     ", not inspected: %" G_GUINT64_FORMAT,
                     tally.inspected, tally.with_defects, tally.not_inspected);
        follow_rolls(run, runner->chain);
    }
}

/* A source that fails still leaves a whole log and a report of what came before. */
static gboolean inspect_stream(Run *run, const FabStreamInput *input, GError **error)
{
    g_autoptr(FabRunner) runner =
        fab_runner_new(input, run->command->options->source, make_chain, run);
    const FabSourceStatus status = take_frames(run, runner, error);

    if (fab_process_interrupted() && !fab_source_is_live(runner->source)) {
        fab_command_warn("interrupted before the end of %s", input->name);
        run->flawed = TRUE;
    }
    if (!runner->chain)
        return !*error;
    if (status == FAB_SOURCE_END && !fab_source_is_whole(runner->source))
        fab_chain_log(runner->chain, "input-cut", "the run ended before the end of its input");
    if (!fab_chain_finish(runner->chain, error))
        return FALSE;

    const FabTally tally = fab_chain_tally(runner->chain);
    fab_summarise("Frames", &tally, run->folder);
    if (run->log)
        g_thread_pool_push(run->reporter, g_steal_pointer(&run->log), NULL);
    return TRUE;
}

int fab_run_stream(const FabRun *command, const FabStreamInput *input, const char *folder)
{
    g_autoptr(GError) error = NULL;
    Run run = {command, folder};

    fab_process_wants_next_roll();
    run.reporter = g_thread_pool_new(report_roll, &run, 1, TRUE, &error);
    if (error || !claim_folder(&run, FALSE, &error) || !inspect_stream(&run, input, &error))
        fab_command_fail(error);
    g_thread_pool_free(run.reporter, FALSE, TRUE);
    g_free(run.log);
    return error || run.flawed ? FAB_EXIT_FAILURE : 0;
}
