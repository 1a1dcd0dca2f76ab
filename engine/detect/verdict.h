/* Whether a frame could be judged. Each stage hands on the verdict of the one before. */
#pragma once

#include "../base/api.h"

G_BEGIN_DECLS

typedef enum {
    FAB_VERDICT_INSPECTED,
    FAB_VERDICT_TOO_SMALL,
    FAB_VERDICT_TOO_DARK,
    FAB_VERDICT_SATURATED,
    FAB_VERDICT_NO_CLOTH,
} FabVerdict;

/* Something an operator should know that is no defect. A stream gives each once, when it begins. */
typedef enum {
    FAB_NOTICE_LEVEL = 1 << 0,    /* the whole frame is lighter or darker: the lamp, or the dye */
    FAB_NOTICE_ARTICLE = 1 << 1,  /* the cloth is not the recipe's, or not the one seen so far */
    FAB_NOTICE_SIZE = 1 << 2,     /* the recipe's dust and streaks are for another frame size */
    FAB_NOTICE_COVERAGE = 1 << 3, /* much of the frame is not cloth, and was not inspected */
    FAB_NOTICE_SHADING = 1 << 4,  /* part of the frame has slowly become lighter or darker */
    FAB_NOTICE_BAYER = 1 << 5,    /* a colour sensor's raw mosaic is labelled as grey */
} FabNotice;

/* A short fixed name, such as "no-cloth", and a sentence for people. */
FAB_API const char *fab_verdict_name(FabVerdict verdict);
FAB_API const char *fab_verdict_describe(FabVerdict verdict);
FAB_API const char *fab_notice_name(FabNotice notice);
FAB_API const char *fab_notice_describe(FabNotice notice);

G_END_DECLS
