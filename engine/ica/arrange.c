#include "arrange.h"

#include "matrix.h"

#include <math.h>

static FabIcaMatrix take_rows(const FabIcaMatrix *from, guint32 which)
{
    FabIcaMatrix taken = {0, from->columns};
    for (int i = 0; i < from->rows; i++)
        if ((which >> i) & 1)
            memcpy(taken.at[taken.rows++], from->at[i], sizeof from->at[i]);
    return taken;
}

static void turn_rows(FabIcaMatrix *w, guint32 which, const FabIcaMatrix *turn)
{
    FabIcaMatrix rows = take_rows(w, which), turned = fab_ica_times(turn, &rows);
    for (int i = 0, next = 0; i < w->rows; i++)
        if ((which >> i) & 1) {
            memcpy(w->at[i], turned.at[next++], sizeof w->at[i]);
            fab_ica_scale_row(w, i, 1 / fab_ica_row_length(w, i));
        }
}

/* Gives place i to the row j with the largest |claims(i, j)|, largest first, and with its sign. */
static void reorder(FabIcaSearch *search, const FabIcaMatrix *claims)
{
    FabIcaSearch before = *search;
    int n = claims->rows;
    guint32 filled = 0, placed = 0;

    search->gaussian = 0;
    for (int round = 0; round < n; round++) {
        int place = 0, row = 0;
        double best = -1;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (!((filled >> i | placed >> j) & 1) && fabs(claims->at[i][j]) > best) {
                    best = fabs(claims->at[i][j]);
                    place = i;
                    row = j;
                }
        filled |= 1U << place;
        placed |= 1U << row;
        memcpy(search->w.at[place], before.w.at[row], sizeof before.w.at[row]);
        fab_ica_scale_row(&search->w, place, copysign(1, claims->at[place][row]));
        search->kurtosis[place] = before.kurtosis[row];
        search->gaussian |= ((before.gaussian >> row) & 1) << place;
    }
}

void fab_ica_arrange_by_strength(FabIcaSearch *search, const FabIcaWhitening *whitening)
{
    FabIcaMatrix gaussians = take_rows(&search->w, search->gaussian);
    if (gaussians.rows > 1) {
        double variances[FAB_ICA_MAX_INPUTS];
        FabIcaMatrix looks = fab_ica_times(&gaussians, &whitening->colour);
        FabIcaMatrix overlap = fab_ica_times_transpose(&looks, &looks);
        FabIcaMatrix turn = fab_ica_eigenvectors(&overlap, variances);
        turn_rows(&search->w, search->gaussian, &turn);
    }

    /* Row j is how component j shows in each signal. Of equal claims, the first place wins. */
    FabIcaMatrix looks = fab_ica_times(&search->w, &whitening->colour), claims = search->w;
    for (int j = 0; j < looks.rows; j++) {
        double sum = 0;
        for (int input = 0; input < looks.columns; input++)
            sum += looks.at[j][input];
        for (int i = 0; i < claims.rows; i++)
            claims.at[i][j] = copysign(fab_ica_row_length(&looks, j), sum);
    }
    reorder(search, &claims);
}

void fab_ica_arrange_like(FabIcaSearch *search, const FabIcaMatrix *last, guint32 gaussian)
{
    FabIcaMatrix correlation = fab_ica_times_transpose(last, &search->w);
    reorder(search, &correlation);

    gaussian |= search->gaussian;
    FabIcaMatrix now = take_rows(&search->w, gaussian), before = take_rows(last, gaussian);
    if (now.rows > 1) {
        correlation = fab_ica_times_transpose(&before, &now);
        FabIcaMatrix turn = fab_ica_orthogonalise(&correlation);
        turn_rows(&search->w, gaussian, &turn);
    }
}
