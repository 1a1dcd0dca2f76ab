#include "verdict.h"

#include "condition.h"

typedef struct {
    const char *name, *description;
} Words;

static const Words verdicts[] = {
    [FAB_VERDICT_INSPECTED] = {"inspected", "the frame was inspected"},
    [FAB_VERDICT_TOO_SMALL] = {"too-small", "the area to inspect is under 32 pixels a side"},
    [FAB_VERDICT_TOO_DARK] = {"too-dark", "the frame is too dark to judge"},
    [FAB_VERDICT_SATURATED] = {"saturated", "the frame is too bright to judge"},
    [FAB_VERDICT_NO_CLOTH] = {"no-cloth", "there is no cloth in the frame"},
};

/* In the order of their bits. */
static const Words notices[] = {
    {"level", "the whole frame has become lighter or darker: check the lamp and the dye"},
    {"article", "this cloth is not the one that was learnt: check the recipe and the article"},
    {"size", "the recipe was learnt at another frame size, so it cannot discount dust or streaks"},
    {"coverage", "much of the frame is blank or is not cloth, and that part was not inspected"},
    {"shading",
     "part of the frame has slowly changed shade: check the lamps, and the dye across the cloth"},
    {"bayer", "this looks like raw Bayer data labelled as grey: ask the camera for video/x-bayer "
              "or for colour"},
};

static const Words *words(const Words *list, gsize count, int index)
{
    static const Words unknown = {"unknown", "unknown"};
    g_return_val_if_fail(index >= 0 && (gsize)index < count, &unknown);
    return &list[index];
}

const char *fab_verdict_name(FabVerdict verdict)
{
    return words(verdicts, G_N_ELEMENTS(verdicts), verdict)->name;
}

const char *fab_verdict_describe(FabVerdict verdict)
{
    return words(verdicts, G_N_ELEMENTS(verdicts), verdict)->description;
}

const char *fab_notice_name(FabNotice notice)
{
    return words(notices, G_N_ELEMENTS(notices), g_bit_nth_lsf(notice, -1))->name;
}

const char *fab_notice_describe(FabNotice notice)
{
    return words(notices, G_N_ELEMENTS(notices), g_bit_nth_lsf(notice, -1))->description;
}

const char *fab_doubt_name(FabDoubtCause cause)
{
    static const char *const names[] = {"lost-rows", "dark",    "glare",     "blur",
                                        "fog",       "article", "side-shade"};

    g_return_val_if_fail(cause < G_N_ELEMENTS(names), "unknown");
    return names[cause];
}
