#include "projection-rows.h"

#include "engine/base/vector.h"

FAB_INLINE int clamp(float value, float white)
{
    value = value > 0 ? value : 0;
    return (int)(value < white ? value : white);
}

static void write_run(const float *restrict sum, int count, FabDepth depth, guint8 *restrict out)
{
    if (depth == FAB_DEPTH_8) {
        for (int i = 0; i < count; i++)
            out[i] = (guint8)clamp(sum[i], G_MAXUINT8);
        return;
    }
    for (int i = 0; i < count; i++) {
        guint16 wide = GUINT16_TO_LE((guint16)clamp(sum[i], G_MAXUINT16));
        memcpy(out + i * sizeof wide, &wide, sizeof wide);
    }
}

static void draw(const FabMixture *mixture, const FabProjection *projection,
                 const FabIcaCanvas *canvas, int top, int bottom)
{
    gssize bytes = canvas->depth == FAB_DEPTH_8 ? 1 : 2;
    double white = canvas->depth == FAB_DEPTH_8 ? G_MAXUINT8 : G_MAXUINT16;
    float offset = (float)(projection->offset * white + 0.5);
    float values[FAB_MIXTURE_RUN], sum[FAB_MIXTURE_RUN];

    for (int y = top; y < bottom; y++)
        for (int x = 0; x < mixture->width; x += FAB_MIXTURE_RUN) {
            int count = MIN(FAB_MIXTURE_RUN, mixture->width - x);
            for (int i = 0; i < count; i++)
                sum[i] = offset;
            for (int input = 0; input < mixture->count; input++) {
                float weight = (float)(projection->weights[input] * white);
                fab_mixture_read(mixture, input, x, y, count, values);
                for (int i = 0; i < count; i++)
                    sum[i] += weight * values[i];
            }
            write_run(sum, count, canvas->depth, canvas->pixels + y * canvas->stride + x * bytes);
        }
}

const FabProjectionRows FAB_CPU_NAME(fab_projection_rows) = {draw};
