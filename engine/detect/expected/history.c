#include "history.h"

#include "pattern.h"

#include <math.h>

#define YOUNG_FRAMES 5
#define KEYS 8192
#define DECIDING_FRAMES 3 /* since a sparse print may not show in one */
#define MOST_ONE_WAY 0.7F
#define MOST_JUMP 24 /* pixels */

static void forget_sheets(FabHistory *history)
{
    g_clear_pointer(&history->memory, fab_memory_free);
    while (history->count > 0)
        fab_sheet_unref(history->sheets[--history->count]);
}

void fab_history_clear(FabHistory *history)
{
    forget_sheets(history);
    *history = (FabHistory){0};
}

gboolean fab_history_admit(FabHistory *history, FabBox region, FabMargins found,
                           FabMargins *allowed)
{
    const gboolean known = history->frames >= DECIDING_FRAMES && history->region.x == region.x &&
                           history->region.width == region.width;
    gboolean admitted = TRUE;

    *allowed = FAB_ANY_MARGINS;
    history->region = region;
    for (FabSide side = 0; side < FAB_SIDES; side++) {
        int *widest = &history->margins.sides[side];
        /* A roll ends at the top or the bottom. Only a pattern's bands are likelier than that. */
        if (known && (side <= FAB_SIDE_RIGHT || history->memory) &&
            found.sides[side] > *widest + MOST_JUMP) {
            allowed->sides[side] = *widest;
            admitted = FALSE;
        } else {
            *widest = MAX(*widest, found.sides[side]);
        }
    }
    return admitted;
}

gboolean fab_history_follow(FabHistory *history, const FabExpectation *expectation)
{
    const FabSheet *seen = &expectation->seen;
    const gboolean strange =
        history->frames > 0 &&
        fab_may_be_new_article(expectation->view.cloth, expectation->whole, history->first) &&
        fab_shade_strangeness(expectation->whole, history->first) > 1;

    history->strange_frames = strange ? history->strange_frames + 1 : 0;
    if (history->strange_frames >= FAB_FRAMES_TO_RELEARN ||
        (history->memory && history->memory->basis.plane_count > seen->plane_count))
        fab_history_clear(history);
    if (history->frames == 0)
        history->first = expectation->whole;
    history->frames += history->frames < G_MAXINT;

    /* Or some patch would have no other to match. */
    if (!fab_sheet_holds_a_patch(seen) || MAX(seen->width, seen->height) <= 3 * FAB_PATCH + 4)
        return FALSE;
    return history->memory || (history->frames <= DECIDING_FRAMES && !history->rough &&
                               fab_pattern_of(seen) == FAB_PATTERN_LARGE);
}

static gboolean is_wanted(const FabHistory *history)
{
    gsize blocks = 0;

    for (int i = 0; i < history->count; i++)
        blocks += fab_map_area(&history->sheets[i]->inset);
    /* Ever further apart, since a slow line shows the same cloth for many frames. */
    return history->count < (int)G_N_ELEMENTS(history->sheets) &&
           blocks < FAB_MEMORY_BLOCKS * 3 / 4 && history->strange_frames == 0 &&
           history->frames > history->count + history->count * history->count / 5;
}

FabSearch fab_history_search(FabHistory *history, const FabSheet *seen, gboolean keep,
                             FabWorkers *workers)
{
    FabSearch search = {.own = -1};

    if (!history->memory || is_wanted(history)) {
        const int planes = history->memory ? history->memory->basis.plane_count : seen->plane_count;
        if (keep)
            history->sheets[history->count++] = fab_sheet_keep(
                seen,
                history->memory ? fab_histogram_align_sheet(&history->memory->histogram, seen, NAN)
                                : 0,
                G_MAXINT);
        search.own = MAX(history->count - 1, 0);
        fab_memory_free(history->memory);
        history->memory = fab_memory_new(keep ? (const FabSheet *const *)history->sheets : &seen,
                                         search.own + 1, planes, KEYS, workers);
    }
    search.memory = history->memory;
    search.young = search.own > 0 && history->frames <= YOUNG_FRAMES;
    return search;
}

gboolean fab_history_reject(FabHistory *history, const FabExpectation *expectation)
{
    /* A band or a crease matches itself, but only along its length. */
    history->rough = history->frames <= DECIDING_FRAMES && history->count <= 1 &&
                     (fab_expectation_unexplained(expectation, FALSE) > FAB_MOST_UNEXPLAINED ||
                      expectation->one_way > MOST_ONE_WAY);
    if (history->rough)
        forget_sheets(history);
    return history->rough;
}
