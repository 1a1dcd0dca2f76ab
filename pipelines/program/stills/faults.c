#include "faults.h"

#include "cli/command.h"
#include "engine/draw/lettering.h"
#include "media/picture.h"

#define MOST_SHOWN 48
#define COLUMNS 6
#define TILE 200 /* pixels a side */
#define GAP 4
#define LETTER_HEIGHT 18

static const FabInk red = {1, 0.1F, 0.1F};

void fab_faults_list(const FabFault *faults, int count, const GPtrArray *names)
{
    for (int i = 0; i < MIN(count, MOST_SHOWN); i++) {
        const char *name = names->pdata[faults[i].frame];
        const FabBox box = faults[i].box;
        if (faults[i].whole_frame)
            fab_command_warn("left out (%d) %s: it is not like the other cloth", i + 1, name);
        else
            fab_command_warn("left out (%d) a flaw of %dx%d pixels at %d,%d in %s", i + 1,
                             box.width, box.height, box.x, box.y, name);
    }
    if (count > MOST_SHOWN)
        fab_command_warn("left out more than these %d: use cleaner cloth", MOST_SHOWN);
}

static void draw_frame(const FabCanvas *canvas, FabBox box)
{
    const FabBox sides[] = {{box.x, box.y, box.width, 1},
                            {box.x, box.y + box.height - 1, box.width, 1},
                            {box.x, box.y, 1, box.height},
                            {box.x + box.width - 1, box.y, 1, box.height}};

    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        fab_canvas_fill(canvas, sides[i], 255, red);
}

/* A picture larger than the tile is shrunk by a whole factor. */
static void draw_tile(const FabCanvas *tile, const FabFault *fault)
{
    const FabBox shown = fault->pictured, box = fault->box;
    const int step = (MAX(shown.width, shown.height) + TILE - 1) / TILE;
    const FabChannel *from = fault->picture.channels;
    guint8 small[TILE * TILE];

    for (int i = 0; i < TILE * TILE; i++) {
        const int x = i % TILE * step, y = i / TILE * step;
        small[i] = x < shown.width && y < shown.height ? from->data[y * from->row_stride + x] : 0;
    }
    const FabImage image = fab_image_grey(small, TILE, TILE, TILE);
    fab_canvas_show(tile, &image, 8);
    draw_frame(tile, (FabBox){(box.x - shown.x) / step, (box.y - shown.y) / step,
                              box.width / step + 1, box.height / step + 1});
}

gboolean fab_faults_show(const FabFault *faults, int count, const char *path, GError **error)
{
    if (count == 0)
        return fab_command_discard(path, error);

    const int shown = MIN(count, MOST_SHOWN), pitch = TILE + GAP;
    const int width = MIN(shown, COLUMNS) * pitch, height = (shown + COLUMNS - 1) / COLUMNS * pitch;
    g_autoptr(FabPicture) sheet = fab_picture_new(width, height, 3, FAB_DEPTH_8);
    FabLettering lettering = {0};

    memset(sheet->pixels, 0, (gsize)3 * width * height);
    fab_lettering_resize(&lettering, LETTER_HEIGHT);
    for (int i = 0; i < shown; i++) {
        const gsize corner = ((gsize)(i / COLUMNS) * width + i % COLUMNS) * pitch;
        FabCanvas tile = fab_canvas_of(
            fab_image_packed(sheet->pixels + 3 * corner, width, TILE, FAB_COLOUR_RGB, FAB_DEPTH_8),
            8);
        tile.image.width = TILE;
        g_autofree char *number = g_strdup_printf("%d", i + 1);
        draw_tile(&tile, &faults[i]);
        fab_lettering_write(&lettering, &tile, GAP, GAP, number, red);
    }
    fab_lettering_clear(&lettering);
    return fab_picture_save(sheet, path, error);
}
