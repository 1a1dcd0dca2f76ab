#include "repeats.h"

#include "engine/base/numbers.h"

#include <math.h>

#define MOST_VOTERS 160 /* patches */
#define VOTES 2         /* each: for the shifts of its best matches */
#define AGREEMENT 1.2F  /* blocks */
#define NEAR_MISS 12    /* blocks; a shift so near a commoner one is a poor match of the same */

/* Votes, as shares of the voters. */
#define LEAST_VOTES 0.04F /* for one shift */
#define SUPPORT 0.25F     /* and of the voters that it suits */
#define QUORUM 0.2F       /* for all shifts together */
#define ABUNDANT_QUORUM 0.7F

/* A match is as good as the best within this factor, and this cost. */
#define AS_GOOD 1.6F
#define NOISE 0.005F
#define ABUNDANT 0.92F /* of the bolder patches */

typedef struct {
    int count;
    float x[MOST_VOTERS * FAB_MATCHES], y[MOST_VOTERS * FAB_MATCHES];
} Votes;

/* A shift and its opposite are one. */
static inline int agrees(const Votes *votes, int i, float x, float y, float within)
{
    const float along = MAX(fabsf(votes->x[i] - x), fabsf(votes->y[i] - y));
    const float against = MAX(fabsf(votes->x[i] + x), fabsf(votes->y[i] + y));

    return MIN(along, against) < within;
}

static int commonest(const Votes *votes, int *most)
{
    int best = 0;

    *most = 0;
    for (int i = 0; i < votes->count; i++) {
        int agreeing = 0;
        for (int other = 0; other < votes->count; other++)
            agreeing += agrees(votes, other, votes->x[i], votes->y[i], AGREEMENT);
        best = agreeing > *most ? i : best;
        *most = MAX(*most, agreeing);
    }
    return best;
}

/* Whether the patches that no shift suits are matched worse than the rest. Those of stripes are
 * not. */
static gboolean are_needed(const FabRepeats *repeats, const FabMatches *patches, int count)
{
    const FabMatches *last = &patches[count - 1];
    float costs[2] = {0}, counts[2] = {0};

    for (const FabMatches *patch = patches; patch <= last; patch++) {
        gboolean suited = FALSE;
        for (int i = 0; i < repeats->count; i++) {
            const float x = (float)patch->x + repeats->shifts[i].x;
            const float y = (float)patch->y + repeats->shifts[i].y;
            suited |= MIN(x, y) > -2 && x < (float)last->x + 2 && y < (float)last->y + 2;
        }
        costs[suited] += patch->matches->cost;
        counts[suited]++;
    }
    return costs[FALSE] * counts[TRUE] > costs[TRUE] * counts[FALSE];
}

FabRepeats fab_repeats_find(const FabMatches *patches, int count, gboolean abundant)
{
    const int voters = MIN(count, MOST_VOTERS);
    const float width = (float)patches[count - 1].x + 1, height = (float)patches[count - 1].y + 1;
    FabRepeats repeats = {0};
    Votes votes = {0};
    int total = 0, most = 0;

    for (int i = 0; i < voters; i++) {
        const FabMatches *patch = &patches[fab_sample_index(i, voters, count)];
        for (int k = 0; k < MIN(patch->count, VOTES); k++) {
            votes.x[votes.count] = patch->matches[k].x - (float)patch->x;
            votes.y[votes.count++] = patch->matches[k].y - (float)patch->y;
        }
    }
    for (int round = 0; round < FAB_MOST_REPEATS / 2; round++) {
        const int best = commonest(&votes, &most), cast = votes.count;
        const float x = votes.x[best], y = votes.y[best];
        if ((float)most < MAX(LEAST_VOTES * (float)voters, 3))
            break;
        /* A true shift is the choice of many of the patches that it suits. */
        const float suited = 2 * (1 - fabsf(x) / width) * (1 - fabsf(y) / height) * (float)voters;
        for (int sign = -1; sign < 2 && (float)most > SUPPORT * MIN(suited, voters); sign += 2) {
            repeats.shifts[repeats.count].x = (float)sign * x;
            repeats.shifts[repeats.count++].y = (float)sign * y;
            total += sign > 0 ? most : 0;
        }
        votes.count = 0;
        for (int i = 0; i < cast; i++)
            if (!agrees(&votes, i, x, y, NEAR_MISS)) {
                votes.x[votes.count] = votes.x[i];
                votes.y[votes.count++] = votes.y[i];
            }
    }
    /* A small repeat has so many shifts that a few long ones agree by chance. */
    return (float)total >= (abundant ? ABUNDANT_QUORUM : QUORUM) * (float)voters &&
                   are_needed(&repeats, patches, count)
               ? repeats
               : (FabRepeats){0};
}

/* Picks those with most of a pattern. Returns how many. */
static int choose_bold(const FabMatches *patches, int count, const FabMatches **bold)
{
    const int voters = MIN(count, MOST_VOTERS);
    float slopes[MOST_VOTERS] = {0};
    int chosen = 0;

    for (int i = 0; i < voters; i++)
        slopes[i] = patches[fab_sample_index(i, voters, count)].slopes;
    const float least = fab_quantile_in_place(slopes, voters, 0.6F);
    for (int i = 0; i < voters; i++) {
        const FabMatches *patch = &patches[fab_sample_index(i, voters, count)];
        if (patch->slopes >= least)
            bold[chosen++] = patch;
    }
    return chosen;
}

static gboolean is_as_good(const FabMatches *patch, int match)
{
    return patch->matches[match].cost < AS_GOOD * patch->matches->cost + NOISE;
}

float fab_repeats_one_way(const FabMatches *patches, int count)
{
    const FabMatches *bold[MOST_VOTERS];
    const int chosen = choose_bold(patches, count, bold);
    int repeated = 0;

    for (int i = 0; i < chosen; i++) {
        const float x = cosf(bold[i]->facing), y = sinf(bold[i]->facing);
        gboolean found = FALSE;
        for (int k = 0; k < bold[i]->count; k++)
            found |= fab_match_is_fair(bold[i], k) &&
                     fabsf(x * (bold[i]->matches[k].x - (float)bold[i]->x) +
                           y * (bold[i]->matches[k].y - (float)bold[i]->y)) > FAB_PATCH / 2.0F;
        repeated += found;
    }
    return 1 - (float)repeated / (float)MAX(chosen, 1);
}

gboolean fab_repeats_abound(const FabMatches *patches, int count)
{
    const FabMatches *bold[MOST_VOTERS];
    const int chosen = choose_bold(patches, count, bold);
    int served = 0;

    for (int i = 0; i < chosen; i++) {
        gboolean found = FALSE;
        for (int k = 0; k < bold[i]->count; k++)
            found |= !bold[i]->matches[k].in_line && is_as_good(bold[i], k);
        served += found;
    }
    return (float)served >= ABUNDANT * (float)chosen;
}
