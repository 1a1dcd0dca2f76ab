#include "odometer.h"

#include <math.h>

/* Pixels. Slow cloth is matched against an older key, or the error of each step would add up. */
#define KEY_TRAVEL 32
/* Shares of the usual strength. The same weave a period further on matches too, but weakly. */
#define CONVINCING 0.8
#define PLAUSIBLE 0.5
/* A print matches nearly as well a repeat further on, so there it takes more, up to this. */
#define MOST_CONVINCING 0.92
/* After this many frames without a match, the last speed and strength say nothing: the article
 * may be another. The search is costly, so from then on only one frame in so many gets it. */
#define MOST_MISSES 8
#define SEARCH_EVERY 3
/* Cloth that was lost may well have outrun the camera, and then any match is a false one. */
#define CAUTION 1.5

struct FabOdometer {
    FabMatcher *matcher;
    gboolean has_key;
    FabShift from_key; /* of the last frame */
    FabShift speed;    /* pixels a frame */
    gboolean has_speed, was_lost;
    guint misses;    /* in a row */
    double usual[2]; /* strength in motion and at rest; 0 until there has been a match */
    double likeness; /* the strongest false match so far, as a share of a true one */
};

FabOdometer *fab_odometer_new(int width, int height)
{
    FabOdometer *odometer = g_new0(FabOdometer, 1);
    odometer->matcher = fab_matcher_new(width, height);
    return odometer;
}

void fab_odometer_free(FabOdometer *odometer)
{
    fab_matcher_free(odometer->matcher);
    g_free(odometer);
}

static double *usual_strength(FabOdometer *odometer, FabPeak peak)
{
    return &odometer->usual[fab_shift_is_rest(peak.shift)];
}

static double convincing_share(const FabOdometer *odometer)
{
    return CLAMP((1 + odometer->likeness) / 2, CONVINCING, MOST_CONVINCING);
}

static FabPeak locate(FabOdometer *odometer, const FabImage *image, FabBox cloth, FabShift guess)
{
    FabPeak near = fab_matcher_check(odometer->matcher, image, cloth, guess);
    double usual = *usual_strength(odometer, near);
    if (usual > 0 && near.strength > convincing_share(odometer) * usual)
        return near;

    double moving = odometer->usual[0];
    FabPeak far = fab_matcher_search(odometer->matcher, image, cloth,
                                     moving > 0 ? convincing_share(odometer) * moving : INFINITY,
                                     odometer->was_lost ? CAUTION : 1);
    if (far.strength > 0)
        odometer->likeness = fmax(odometer->likeness,
                                  fab_matcher_rival(odometer->matcher) / MAX(moving, far.strength));
    if (moving == 0 && !fab_shift_is_rest(near.shift))
        return far; /* nothing says yet how strong a true match is */
    if (near.strength > 0)
        near = fab_matcher_confirm(odometer->matcher, image, cloth, near.shift);
    /* Where the cloth really does repeat, the speed decides. */
    FabPeak best = far.strength * convincing_share(odometer) > near.strength ? far : near;
    return best.strength > PLAUSIBLE * moving ? best : (FabPeak){0};
}

static void renew_key(FabOdometer *odometer, const FabImage *image, FabBox cloth)
{
    fab_matcher_set_key(odometer->matcher, image, cloth);
    odometer->has_key = TRUE;
    odometer->from_key = (FabShift){0};
}

FabTravelKind fab_odometer_step(FabOdometer *odometer, const FabImage *image, FabBox cloth,
                                double elapsed, FabShift *step)
{
    FabShift last = odometer->from_key;
    *step = (FabShift){odometer->speed.x * elapsed, odometer->speed.y * elapsed};
    FabPeak peak = {0};
    if (odometer->has_key &&
        (odometer->misses < MOST_MISSES || odometer->misses % SEARCH_EVERY == 0))
        peak = locate(odometer, image, cloth, (FabShift){last.x + step->x, last.y + step->y});

    if (peak.strength == 0) {
        renew_key(odometer, image, cloth);
        if (odometer->misses++ == MOST_MISSES) {
            odometer->was_lost = TRUE;
            odometer->has_speed = FALSE;
            odometer->speed = (FabShift){0};
            odometer->usual[0] = odometer->likeness = 0;
        }
        return odometer->has_speed ? FAB_TRAVEL_ESTIMATED : FAB_TRAVEL_UNKNOWN;
    }

    *step = (FabShift){peak.shift.x - last.x, peak.shift.y - last.y};
    odometer->speed = (FabShift){step->x / elapsed, step->y / elapsed};
    odometer->has_speed = TRUE;
    odometer->misses = 0;
    double *usual = usual_strength(odometer, peak);
    *usual += (peak.strength - *usual) * (*usual > 0 ? 0.125 : 1);
    odometer->from_key = peak.shift;
    if (hypot(peak.shift.x, peak.shift.y) >= MIN(KEY_TRAVEL, MIN(cloth.width, cloth.height) / 4))
        renew_key(odometer, image, cloth);
    return FAB_TRAVEL_MEASURED;
}
