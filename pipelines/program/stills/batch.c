/* fabric-inspect run, on images that have nothing to do with each other. */
#include <stdlib.h>

#include "cli/command.h"
#include "engine/log/frame-log.h"
#include "jobs.h"
#include "run.h"
#include "still.h"

typedef struct {
    const char *folder, *extension;
    FabPicture *(*make)(const FabStill *still);
} Product;

static const Product annotation = {"annotated", ".jpg", fab_still_annotate};
static const Product map = {"maps", ".png", fab_still_map};
static const Product mask = {"masks", ".png", fab_still_mask};

typedef struct {
    FabStill still;
    GError *write_error;
} Slot;

typedef struct {
    const FabRun *command;
    const char *folder;
    GPtrArray *paths, *stems;
    const Product *products[4]; /* ends with NULL */
    FabFrameLog *log;
    FabJobs plan;
    Slot slots[FAB_MAX_JOBS];

    FabTally tally;
    guint unreadable;
    FabNotice noticed;
    GError *error;
} Run;

static char *product_path(const Run *run, const Product *product, guint item)
{
    g_autofree char *name = g_strconcat(run->stems->pdata[item], product->extension, NULL);
    return g_build_filename(run->folder, product->folder, name, NULL);
}

/* With thousands of images, a set is far quicker than fab_command_claim()'s own search. */
static GHashTable *real_paths(GPtrArray *paths)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        char *real = realpath(paths->pdata[i], NULL);
        if (real)
            g_hash_table_add(set, real);
    }
    return set;
}

static gboolean claim_products(const Run *run, GError **error)
{
    g_autoptr(GHashTable) inputs = real_paths(run->paths);

    for (const Product *const *product = run->products; *product; product++) {
        for (guint item = 0; item < run->paths->len; item++) {
            g_autofree char *path = product_path(run, *product, item);
            g_autofree char *real = realpath(path, NULL);
            char *input[] = {real && g_hash_table_contains(inputs, real) ? real : NULL, NULL};
            if (!fab_command_claim(path, run->command->overwrite, input, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean open_log(Run *run, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, FAB_LOG_NAME, NULL);

    if (!fab_command_claim(path, run->command->overwrite, run->command->operands, error) ||
        !claim_products(run, error) || !fab_command_discard(path, error))
        return FALSE;
    run->log = fab_frame_log_open(path, error);
    return run->log != NULL;
}

static gboolean write_product(const Run *run, const Product *product, guint item, Slot *slot)
{
    g_autofree char *path = product_path(run, product, item);

    /* An earlier run's picture must not pass for this one's. */
    if (!slot->still.findings)
        return fab_command_discard(path, &slot->write_error);
    g_autoptr(FabPicture) picture = product->make(&slot->still);
    return fab_picture_save(picture, path, &slot->write_error);
}

static void inspect_image(gpointer data, guint item, int index)
{
    Run *run = data;
    Slot *slot = &run->slots[index];

    fab_still_run(&slot->still, run->paths->pdata[item], FAB_STILL_FINDINGS,
                  run->command->options->settings, run->plan.threads);
    for (const Product *const *product = run->products; *product; product++)
        if (!write_product(run, *product, item, slot))
            break;
}

static void warn_about(Run *run, const char *path, const FabStill *still)
{
    if (still->error) {
        fab_command_warn("%s", still->error->message);
        run->unreadable++;
        return;
    }
    if (still->findings->verdict != FAB_VERDICT_INSPECTED)
        fab_command_warn("%s was not inspected: %s", path,
                         fab_verdict_describe(still->findings->verdict));
    for (guint fresh = still->findings->notices & ~run->noticed; fresh; fresh &= fresh - 1)
        fab_command_warn("%s: %s", path, fab_notice_describe(1U << g_bit_nth_lsf(fresh, -1)));
    run->noticed |= still->findings->notices;
}

static gboolean log_image(gpointer data, guint item, int index)
{
    Run *run = data;
    Slot *slot = &run->slots[index];
    const FabStill *still = &slot->still;
    FabFrameLine line = {.frame = item,
                         .file = run->paths->pdata[item],
                         .findings = still->findings,
                         .reason = "unreadable",
                         .detail = still->error ? still->error->message : NULL};

    warn_about(run, line.file, still);
    if (!fab_frame_log_write_frame(run->log, &line, &run->error))
        return FALSE;
    fab_tally_add_frame(&run->tally, still->findings);
    run->error = g_steal_pointer(&slot->write_error);
    fab_progress("%u of %u images", item + 1, run->paths->len);
    return !run->error && !fab_process_interrupted();
}

static int conclude(Run *run)
{
    guint left = run->paths->len - (guint)(run->tally.inspected + run->tally.not_inspected);

    if (run->error)
        return fab_command_fail(run->error);
    if (left > 0)
        fab_command_warn("interrupted with %u images to go", left);
    run->tally.not_inspected += left;
    fab_summarise("Images", &run->tally, run->folder);
    return run->unreadable > 0 || left > 0 ? FAB_EXIT_FAILURE : 0;
}

int fab_run_stills(const FabRun *command, GPtrArray *paths, const char *folder)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) stems = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(stems, (gpointer)fab_unique_stem(taken, paths->pdata[i]));

    Run run = {command, folder, paths, stems};
    const Product **product = run.products;
    if (command->options->annotate)
        *product++ = &annotation;
    if (command->maps) {
        *product++ = &map;
        *product = &mask;
    }

    run.plan = fab_jobs_plan(command->options->settings->engine.threads, paths->len);
    if (open_log(&run, &run.error)) {
        fab_process_interrupted();
        fab_jobs_run(run.plan, paths->len, inspect_image, log_image, &run);
        fab_frame_log_free(run.log);
    }
    int status = conclude(&run);

    for (int i = 0; i < run.plan.count; i++) {
        fab_still_clear(&run.slots[i].still);
        g_clear_error(&run.slots[i].write_error);
    }
    g_clear_error(&run.error);
    return status;
}
