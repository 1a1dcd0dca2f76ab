/* When does ICA help? The detector with and without it, on simulated colour cloth. */
#include "../trial.h"

#include <stdio.h>

#define ROLLS 4

static const struct {
    const char *name;
    float absorbs[3];
} marks[] = {
    {"tea", TEA},
    {"grass", GRASS},
    {"grey oil", {0.25F, 0.25F, 0.25F}},
    {"faint yellowing", {0, 0.01F, 0.2F}},
    {"a drip of the first ink", {0.35F, 0.225F, 0.05F}},
};

int main(void)
{
    puts("| Inks | Mark | Found without | Found with | Alarms without | Alarms with |");
    puts("|---|---|---|---|---|---|");
    for (int inks = 0; inks <= 2; inks++)
        for (gsize m = 0; m < G_N_ELEMENTS(marks); m++) {
            Trial plain = {0}, separated = {0};
            for (guint32 roll = 0; roll < ROLLS; roll++) {
                trial_run(&plain, FALSE, 100 + 10 * roll, inks, marks[m].absorbs);
                trial_run(&separated, TRUE, 100 + 10 * roll, inks, marks[m].absorbs);
            }
            printf("| %d | %s | %d/%d | %d/%d | %d/%d | %d/%d |\n", inks, marks[m].name,
                   plain.found, plain.marked, separated.found, separated.marked, plain.alarms,
                   plain.frames, separated.alarms, separated.frames);
        }
    return 0;
}
