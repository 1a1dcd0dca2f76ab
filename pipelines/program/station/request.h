/* A request to the station's API, apart from HTTP. */
#pragma once

#include "station.h"

#define FAB_MAX_NAME 200 /* characters */

/* Its codes are HTTP's. */
#define FAB_REQUEST_ERROR g_quark_from_static_string("fabricinspect-request")

typedef struct {
    gint64 numbers[2]; /* from the path */
    char *file;        /* the path's last part */
    json_t *values;    /* the body of a POST, or the query of a GET */

    /* The answer: one of these. */
    json_t *answer;
    GBytes *content; /* whose type goes by `file` */
} FabRequest;

typedef gboolean FabHandler(FabStation *station, FabRequest *request, GError **error);

FabHandler fab_get_status, fab_get_picture, fab_get_setup, fab_post_acknowledge; /* status.c */
FabHandler fab_post_roll, fab_post_scale, fab_get_roll_file;                     /* rolls.c */
FabHandler fab_get_defect_picture, fab_post_review, fab_post_normal;             /* review.c */
FabHandler fab_get_rolls, fab_get_rolls_csv, fab_get_trends;                     /* history.c */
FabHandler fab_get_articles, fab_post_article, fab_post_article_settings, fab_post_undo,
    fab_get_flaws; /* articles.c */

/* Sets the error, and returns FALSE. */
gboolean fab_refuse(GError **error, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Trims a member that is a name, and makes an empty one null. Fails for what is not one line of
 * text. */
gboolean fab_request_check_name(FabRequest *request, const char *key, GError **error);

/* Fails for a member that is there, and is neither null nor a number from `least` to `most`. */
gboolean fab_request_check_number(const FabRequest *request, const char *key, double least,
                                  double most, GError **error);

static inline gboolean fab_request_answer(FabRequest *request, json_t *answer)
{
    request->answer = answer;
    return answer != NULL;
}
