#include "frame.h"

#include "engine/base/random.h"

Frame *frame_new(int width, int height)
{
    Frame *frame = g_new(Frame, 1);
    guint8 *pixels = g_malloc0((gsize)width * height);
    *frame = (Frame){fab_image_grey(pixels, width, height, width), width, height, pixels};
    return frame;
}

Frame *frame_copy(const Frame *frame)
{
    return frame_turn(frame, 0);
}

void frame_free(Frame *frame)
{
    g_free(frame->pixels);
    g_free(frame);
}

FabSimulatorSettings cloth_number(int number, int width, int height)
{
    const double yarn_sizes[] = {4, 6, 3, 8, 5};
    return (FabSimulatorSettings){100 + number, width, height, FAB_WEAVE_PLAIN + number % 4,
                                  yarn_sizes[number % G_N_ELEMENTS(yarn_sizes)]};
}

Frame *frame_weave_flawed(const FabSimulatorSettings *cloth, int number, FabFlaw flaw)
{
    g_autoptr(FabSimulator) simulator = fab_simulator_new(cloth);
    Frame *frame = frame_new(cloth->width, cloth->height);
    const gint64 top = (gint64)number * (cloth->height + 37);

    flaw.y += top;
    if (flaw.width > 0)
        fab_simulator_plant(simulator, &flaw);
    fab_simulator_render(simulator, top, number, frame->pixels, frame->width);
    return frame;
}

Frame *frame_weave(const FabSimulatorSettings *cloth, int number)
{
    return frame_weave_flawed(cloth, number, (FabFlaw){0});
}

static double moment(const Frame *frame, FabBox box, int power)
{
    gint64 sum = 0;
    for (int y = box.y; y < box.y + box.height; y++)
        for (int i = y * frame->width + box.x, end = i + box.width; i < end; i++)
            sum += frame->pixels[i] * (power == 2 ? frame->pixels[i] : 1);
    return (double)sum / (box.width * box.height);
}

double frame_level(const Frame *frame, FabBox box)
{
    return moment(frame, box, 1);
}

double frame_contrast(const Frame *frame, FabBox box)
{
    return sqrt(moment(frame, box, 2) / pow(moment(frame, box, 1), 2) - 1);
}

static guint8 to_pixel(double value)
{
    return (guint8)CLAMP(value + 0.5, 0, 255);
}

void frame_paint(Frame *frame, FabBox box, double gain, double level, double noise)
{
    FabRandom random = fab_random_stream(frame->pixels[0], frame->pixels[frame->width - 1]);

    for (int y = box.y; y < box.y + box.height; y++)
        for (int i = y * frame->width + box.x, end = i + box.width; i < end; i++)
            frame->pixels[i] =
                to_pixel(gain * frame->pixels[i] + level + noise * fab_normal(&random));
}

void frame_stain(Frame *frame, FabBox box, double gain)
{
    for (int y = MAX(box.y, 0); y < MIN(box.y + box.height, frame->height); y++)
        for (int x = MAX(box.x, 0); x < MIN(box.x + box.width, frame->width); x++) {
            const double u = 2 * (x + 0.5 - box.x) / box.width - 1;
            const double v = 2 * (y + 0.5 - box.y) / box.height - 1;
            guint8 *pixel = &frame->pixels[y * frame->width + x];
            *pixel = to_pixel(*pixel * (1 + (gain - 1) * MAX(1 - u * u - v * v, 0)));
        }
}

FabBox box_turn(FabBox box, const Frame *frame, int turn)
{
    box.x = turn & 1 ? frame->width - box.x - box.width : box.x;
    box.y = turn & 2 ? frame->height - box.y - box.height : box.y;
    return turn & 4 ? (FabBox){box.y, box.x, box.height, box.width} : box;
}

Frame *frame_turn(const Frame *frame, int turn)
{
    const FabBox whole = box_turn(frame_box(frame), frame, turn);
    Frame *turned = frame_new(whole.width, whole.height);

    for (int y = 0; y < frame->height; y++)
        for (int x = 0; x < frame->width; x++) {
            const FabBox to = box_turn((FabBox){x, y, 1, 1}, frame, turn);
            turned->pixels[to.y * turned->width + to.x] = frame->pixels[y * frame->width + x];
        }
    return turned;
}
