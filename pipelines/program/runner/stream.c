/* fabric-inspect run, on a video, a camera or a sequence. The source's pipeline may come and go;
 * the one that inspects lasts, and with it the log, the roll and the recording. */
#include <signal.h>
#include <stdatomic.h>

#include "chain.h"
#include "cli/command.h"
#include "engine/base/json.h"
#include "media/recorder.h"
#include "run.h"

typedef struct {
    const FabRunOptions *options;
    const FabStreamInput *input;
    const char *folder;
    FabChain *chain;    /* made at the first frame, so that a wrong input leaves nothing behind */
    char *log;          /* of the roll that is running */
    GPtrArray *reports; /* GSubprocesses */
    gboolean flawed;    /* something went wrong that did not end the run */
} Run;

static atomic_int roll_wanted;

static void want_next_roll(int number)
{
    roll_wanted = TRUE;
}

static gboolean is_result(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    return g_str_equal(name, FAB_LOG_NAME) ||
           g_regex_match_simple("^" FAB_RECORDING_STEM "(\\.[0-9]+)?\\" FAB_RECORDING_EXTENSION "$",
                                name, G_REGEX_RAW, 0) ||
           g_strv_contains(
               (const char *[]){"roll.html", "roll.json", "defects.csv", "uninspected.csv", NULL},
               name);
}

/* Later rolls' files get new names, so only the first roll's can be in the way. */
static gboolean claim_folder(const Run *run, gboolean discard, GError **error)
{
    const FabRunOptions *options = run->options;
    g_autofree char *log = g_build_filename(run->folder, FAB_LOG_NAME, NULL);
    if (!fab_command_claim(log, options->overwrite, options->operands, error))
        return FALSE;

    g_autoptr(GPtrArray) paths = fab_list_folder(run->folder, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_result(path) &&
            (!fab_command_claim(path, options->overwrite, options->operands, error) ||
             (discard && !fab_command_discard(path, error))))
            return FALSE;
    }
    return paths != NULL;
}

/* In a process of its own, so that the next roll's frames need not wait. The first roll's report
 * goes beside its log, and that of frames-NAME.jsonl in the folder roll-NAME. */
static gboolean begin_report(Run *run, GError **error)
{
    g_autofree char *stem = fab_path_stem(run->log);
    const char *name = strchr(stem, '-');
    g_autofree char *subfolder = name ? g_strconcat("roll", name, NULL) : NULL;
    g_autofree char *folder = g_build_filename(run->folder, subfolder, NULL);
    char limit[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(limit, sizeof limit, run->options->limit);
    GSubprocess *report =
        g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, error, "/proc/self/exe", "report", "-o", folder,
                         "--limit", limit, "--", run->log, NULL);
    if (report)
        g_ptr_array_add(run->reports, report);
    return report != NULL;
}

static gboolean follow_rolls(Run *run, GError **error)
{
    g_autofree char *log = fab_chain_current_log(run->chain);

    if (!log || g_strcmp0(log, run->log) == 0)
        return TRUE;
    gboolean begun = !run->log || begin_report(run, error);
    g_free(run->log);
    run->log = g_steal_pointer(&log);
    return begun;
}

static void log_trouble(Run *run, const char *type, const char *detail)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format_iso8601(now);
    g_autofree char *text = g_utf8_make_valid(detail, -1);
    g_autoptr(json_t) record = json_pack("{ssssss}", "record", type, "time", time, "detail", text);
    g_autoptr(GString) json = g_string_new(NULL);

    fab_json_append(json, record, 0);
    fab_chain_log(run->chain, json->str);
}

static gboolean inspect_frame(Run *run, GstSample *sample, gboolean live, GError **error)
{
    if (!run->chain && claim_folder(run, TRUE, error))
        run->chain = fab_chain_new(run->options, run->folder, live, error);
    if (!run->chain)
        return FALSE;
    if (atomic_exchange(&roll_wanted, FALSE))
        fab_chain_next_roll(run->chain);
    if (!fab_chain_inspect(run->chain, sample, error))
        return FALSE;

    FabTally tally = fab_chain_tally(run->chain);
    fab_progress("frames inspected: %" G_GUINT64_FORMAT ", with defects: %" G_GUINT64_FORMAT
                 ", not inspected: %" G_GUINT64_FORMAT,
                 tally.inspected, tally.with_defects, tally.not_inspected);
    return follow_rolls(run, error);
}

/* A source that fails still leaves a whole log and a report of what came before. */
static gboolean inspect_stream(Run *run, GError **error)
{
    g_autoptr(FabSource) source = fab_source_new(run->input, run->options->source);
    FabSourceStatus status = FAB_SOURCE_IDLE;

    while (status != FAB_SOURCE_END && status != FAB_SOURCE_FAILED) {
        g_autoptr(GstSample) sample = NULL;
        g_autoptr(GError) trouble = NULL;
        status = fab_source_next(source, &sample, &trouble);
        if (trouble)
            fab_command_warn("%s", trouble->message);
        if (run->chain && trouble && (status == FAB_SOURCE_LOST || status == FAB_SOURCE_FAILED))
            log_trouble(run, "source-lost", trouble->message);
        run->flawed |= status == FAB_SOURCE_UNREADABLE || status == FAB_SOURCE_FAILED;
        if (sample && !inspect_frame(run, sample, fab_source_is_live(source), error))
            return FALSE;
    }
    if (fab_command_interrupted() && !fab_source_is_live(source)) {
        fab_command_warn("interrupted before the end of %s", run->input->name);
        run->flawed = TRUE;
    }
    if (!run->chain)
        return TRUE;
    if (status == FAB_SOURCE_END && !fab_source_is_whole(source))
        log_trouble(run, "input-cut", "the run ended before the end of its input");
    if (!fab_chain_finish(run->chain, error) || !follow_rolls(run, error))
        return FALSE;

    FabTally tally = fab_chain_tally(run->chain);
    fab_summarise("Frames", &tally, run->folder);
    return !run->log || begin_report(run, error);
}

int fab_run_stream(const FabRunOptions *options, const FabStreamInput *input, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func(g_object_unref);
    Run run = {options, input, folder, .reports = reports};

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = want_next_roll, .sa_flags = SA_RESTART},
              NULL);
    if (!claim_folder(&run, FALSE, &error) || !inspect_stream(&run, &error))
        fab_command_fail(error);
    g_clear_pointer(&run.chain, fab_chain_free);
    g_free(run.log);

    /* A report that fails has said why. */
    for (guint i = 0; i < reports->len; i++)
        run.flawed |= !g_subprocess_wait_check(reports->pdata[i], NULL, NULL);
    return error || run.flawed ? FAB_EXIT_FAILURE : 0;
}
