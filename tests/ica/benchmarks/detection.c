/* When does ICA help? The detector with and without it, on simulated colour cloth. */
#include "../trial.h"

#include <stdio.h>

#define ROLLS 4

static const float marks[][3] = {
    TEA, GRASS, {0.25F, 0.25F, 0.25F}, {0, 0.01F, 0.2F}, {0.35F, 0.225F, 0.05F},
};

static void print_row(int inks, gboolean separated)
{
    int alarms = 0, clean = 0;

    printf("| %d | %s |", inks, separated ? "yes" : "no");
    for (gsize m = 0; m < G_N_ELEMENTS(marks); m++) {
        Trial trial = {0};
        for (guint32 roll = 0; roll < ROLLS; roll++)
            trial_run(&trial, separated, 100 + 10 * (ROLLS * m + roll), inks, marks[m]);
        printf(" %d/%d |", trial.found, trial.marked);
        alarms += trial.alarms;
        clean += trial.clean;
    }
    printf(" %d/%d |\n", alarms, clean);
}

int main(void)
{
    puts("| Inks | ICA | Tea | Grass | Grey oil | Yellowing | Drip of the ink | False alarms |");
    puts("|---|---|---|---|---|---|---|---|");
    for (int inks = 0; inks <= 2; inks++) {
        print_row(inks, FALSE);
        print_row(inks, TRUE);
    }
    return 0;
}
