#include "lettering.h"

#include <math.h>

/* A cell is 8.5 by 15 units, with the character's grid in its middle. */
#define CELL_WIDTH 8.5F
#define CELL_HEIGHT 15.0F
#define GRID_LEFT 1.6F
#define GRID_TOP 3.1F
#define GRID_STEP_X 0.88F
#define GRID_STEP_Y 1.1F
#define PEN_RADIUS 0.68F

/* Strokes through points "xy" of a grid from 0 to 6 across and 0 to 8 down; a space lifts the pen.
 */
static const char *const strokes['Z' + 1] = {
    ['.'] = "3838",
    [','] = "3729",
    [':'] = "3333 3737",
    ['-'] = "1454",
    ['0'] = "20405162665748281706021120",
    ['1'] = "123038 1858",
    ['2'] = "02112040516263540868",
    ['3'] = "0110506162533424 34546567581807",
    ['4'] = "48400666",
    ['5'] = "6010140343546567581807",
    ['6'] = "503011030718586765542405",
    ['7'] = "006028",
    ['8'] = "1050616253240507185867654413020110",
    ['9'] = "183857656150100103144463",
    ['A'] = "083068 1656",
    ['B'] = "080040515344044465675808",
    ['C'] = "61502011020617285867",
    ['D'] = "000848576662514000",
    ['E'] = "60000868 0454",
    ['F'] = "600008 0454",
    ['G'] = "615020110206172858676434",
    ['H'] = "0008 6068 0464",
    ['I'] = "1050 3038 1858",
    ['J'] = "2060665748281706",
    ['K'] = "0008 6005 2468",
    ['L'] = "000868",
    ['M'] = "0800356068",
    ['N'] = "08006860",
    ['O'] = "20405162665748281706021120",
    ['P'] = "08005061645505",
    ['Q'] = "20405162665748281706021120 4669",
    ['R'] = "08005061635404 3468",
    ['S'] = "615010010314546567581807",
    ['T'] = "0060 3038",
    ['U'] = "0006172848576660",
    ['V'] = "003860",
    ['W'] = "0018335860",
    ['X'] = "0068 6008",
    ['Y'] = "003460 3438",
    ['Z'] = "00600868",
};

/* From (x, y) to the line between the first two points of `points`, in units. */
static float distance_to(const char *points, float x, float y)
{
    float along_x = (float)(points[2] - points[0]) * GRID_STEP_X;
    float along_y = (float)(points[3] - points[1]) * GRID_STEP_Y;
    float to_x = x - GRID_LEFT - (float)(points[0] - '0') * GRID_STEP_X;
    float to_y = y - GRID_TOP - (float)(points[1] - '0') * GRID_STEP_Y;
    float share =
        (to_x * along_x + to_y * along_y) / (along_x * along_x + along_y * along_y + 1e-6F);

    share = CLAMP(share, 0, 1);
    to_x -= share * along_x;
    to_y -= share * along_y;
    return sqrtf(to_x * to_x + to_y * to_y);
}

static guint8 *cell_of(const FabLettering *lettering, guint character)
{
    return lettering->cells + (gsize)character * lettering->width * lettering->height;
}

static void draw_line(const FabLettering *lettering, guint8 *cell, const char *points)
{
    const float unit = (float)lettering->height / CELL_HEIGHT;

    for (int y = 0; y < lettering->height; y++) {
        for (int x = 0; x < lettering->width; x++, cell++) {
            float distance =
                distance_to(points, ((float)x + 0.5F) / unit, ((float)y + 0.5F) / unit);
            float covered = (PEN_RADIUS - distance) * unit + 0.5F;
            *cell = MAX(*cell, (guint8)(255 * CLAMP(covered, 0, 1)));
        }
    }
}

void fab_lettering_resize(FabLettering *lettering, int height)
{
    if (lettering->height == height)
        return;
    g_free(lettering->cells);
    lettering->height = height;
    lettering->width = (int)ceilf((float)height * CELL_WIDTH / CELL_HEIGHT);
    lettering->cells = g_malloc0_n(G_N_ELEMENTS(strokes), (gsize)lettering->width * height);

    for (guint character = 0; character < G_N_ELEMENTS(strokes); character++)
        for (const char *at = strokes[character]; at && at[2]; at += at[2] == ' ' ? 3 : 2)
            if (at[2] != ' ')
                draw_line(lettering, cell_of(lettering, character), at);
}

void fab_lettering_clear(FabLettering *lettering)
{
    g_free(lettering->cells);
    *lettering = (FabLettering){0};
}

void fab_lettering_write(const FabLettering *lettering, const FabCanvas *canvas, int x, int y,
                         const char *text, FabInk ink)
{
    for (; *text; text++, x += lettering->width) {
        guint character = (guchar)g_ascii_toupper(*text);
        if (character < G_N_ELEMENTS(strokes) && strokes[character])
            fab_canvas_blend(canvas, (FabBox){x, y, lettering->width, lettering->height},
                             cell_of(lettering, character), lettering->width, ink);
    }
}
