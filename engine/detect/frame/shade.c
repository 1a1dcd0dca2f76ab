#include "shade.h"

#include <math.h>

#define OTHER_CONTRAST 0.6F
#define OTHER_FINENESS 0.3F
#define ONE_WAY 0.03F /* of the grain's square */
/* Of the level, so that the sensor does not set the texture of smooth cloth. */
#define NOISE 0.02F
/* In the logarithm of the contrast, with that noise. */
#define FADED 0.5F
#define VEILED (-3.1F)

FabShade fab_shade_of(const FabCapture *capture, const FabWeb *cloth)
{
    const FabCell typical = cloth->typical;
    const FabBox region = capture->region;
    const float floor = NOISE * typical.level, spread = typical.spread + floor;
    int cells = 0;

    for (int i = 0; i < cloth->cells.columns * cloth->cells.rows; i++)
        cells += cloth->cells.cells[i].cloth;
    const float coverage =
        (float)cells * FAB_CELL * FAB_CELL / (float)(region.width * region.height);
    return (FabShade){
        .level = typical.level / capture->unit,
        .texture = {logf(spread / typical.level), logf((typical.grain + floor) / spread)},
        .coverage = MIN(coverage, 1),
    };
}

float fab_shade_strangeness(FabShade a, FabShade b)
{
    return hypotf((a.texture[0] - b.texture[0]) / OTHER_CONTRAST,
                  (a.texture[1] - b.texture[1]) / OTHER_FINENESS);
}

gboolean fab_has_both_yarns(const FabWeb *cloth)
{
    return MIN(cloth->typical.down, 1 - cloth->typical.down) > ONE_WAY;
}

gboolean fab_shade_has_faded(FabShade shade, FabShade known)
{
    return known.texture[0] - shade.texture[0] > FADED;
}

gboolean fab_may_be_new_article(const FabWeb *cloth, FabShade shade, FabShade known)
{
    return fab_has_both_yarns(cloth) &&
           !(fab_shade_has_faded(shade, known) && shade.texture[0] < VEILED);
}
