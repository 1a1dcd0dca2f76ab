#include "camera.h"

#include "noise.h"

#define TAPS (2 * FAB_BLUR_RADIUS + 1)

FabCamera fab_camera_random(FabRandom *random, float spread)
{
    FabCamera camera = {.seed = (guint32)fab_random_bits(random)};
    float sigma = fab_log_uniform(random, 0.3F, 1), sum = 0;

    for (int i = 0; i < TAPS; i++)
        sum += camera.blur[i] = expf(-fab_square((float)(i - FAB_BLUR_RADIUS) / sigma) / 2);
    for (int i = 0; i < TAPS; i++)
        camera.blur[i] /= sum;
    camera.level = fab_uniform(random, 80, 190) / (1 + 1.5F * spread);
    camera.vignette = fab_chance(random, 0.5F) ? fab_uniform(random, 0, 0.25F) : 0;
    camera.shading = fab_chance(random, 0.6F) ? fab_uniform(random, 0, 0.022F) : 0;
    for (int way = 0; way < 2; way++) {
        camera.tilt[way] = fab_uniform(random, -0.08F, 0.08F);
        camera.shading_size[way] = fab_log_uniform(random, 45, 300);
    }
    camera.banding = fab_chance(random, 0.3F) ? fab_uniform(random, 0, 0.06F) * spread : 0;
    camera.noise = camera.level * MIN(fab_log_uniform(random, 0.04F, 0.3F) * spread, 0.04F);
    camera.tap_step = fab_chance(random, 0.2F) ? fab_uniform(random, 0, 0.012F) : 0;
    camera.tap_width = fab_log_uniform(random, 30, 200);
    return camera;
}

void fab_camera_light(const FabCamera *camera, int width, int height, float *light)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float s = 2 * (float)x / (float)width - 1, t = 2 * (float)y / (float)height - 1;
            float shade = fab_noise(camera->seed, (float)x / camera->shading_size[0],
                                    (float)y / camera->shading_size[1]);
            *light++ = camera->level * (1 - camera->vignette * (s * s + t * t) / 2) *
                       (1 + camera->tilt[0] * s + camera->tilt[1] * t + camera->shading * shade +
                        camera->banding * fab_lattice(camera->seed + 1, x, 0) +
                        camera->tap_step *
                            fab_lattice(camera->seed + 2, (int)((float)x / camera->tap_width), 0));
        }
}

void fab_camera_expose(const FabCamera *camera, const float *const rows[TAPS], const float *light,
                       float gain, int width, FabRandom *random, float *restrict scratch,
                       guint8 *restrict pixels)
{
    const FabCamera lens = *camera;
    const guint32 seed = (guint32)fab_random_bits(random);
    float *blurred = scratch + FAB_BLUR_RADIUS;

    for (int x = 0; x < width; x++) {
        float sum = 0;
        for (int i = 0; i < TAPS; i++)
            sum += lens.blur[i] * rows[i][x];
        blurred[x] = sum;
    }
    for (int i = 1; i <= FAB_BLUR_RADIUS; i++) {
        blurred[-i] = blurred[MIN(i, width - 1)];
        blurred[width - 1 + i] = blurred[MAX(width - 1 - i, 0)];
    }
    for (int x = 0; x < width; x++) {
        float sum = 0;
        for (int i = 0; i < TAPS; i++)
            sum += lens.blur[i] * scratch[x + i];
        int grey = (int)(sum * light[x] * gain + lens.noise * fab_lattice(seed, x, 0) + 0.5F);
        pixels[x] = (guint8)CLAMP(grey, 0, 255);
    }
}
