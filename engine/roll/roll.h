/* A roll as its logs tell it: read, merged across cameras, and graded. */
#pragma once

#include <stdio.h>

#include "../base/api.h"

G_BEGIN_DECLS

/* Past these, reading fails with FAB_ERROR_LIMIT. */
#define FAB_MAX_LOG_LINE (1 << 20) /* bytes */
#define FAB_MAX_ROLL_ITEMS 2000000 /* defects, gaps and notices of one camera on one roll */
/* Bytes for each camera. Later defects are reported without a picture. */
#define FAB_MAX_ROLL_PICTURES (128 << 20)

#define FAB_MM_PER_METRE 1000.0
#define FAB_MM_PER_YARD 914.4
#define FAB_DEFAULT_LIMIT 40 /* points per 100 square yards */
#define FAB_HIGHEST_LIMIT 1e9

/* A piece of the roll: x runs across it and y along it. */
typedef struct {
    double x, y, width, length;
} FabPatch;

/* What a defect is, where its box does not tell. */
typedef enum {
    FAB_NATURE_MARK,
    FAB_NATURE_HOLE,
    FAB_NATURE_SEAM,
    FAB_NATURE_FREE_SEAM, /* which costs no points */
    FAB_NATURE_LINT,      /* in one of several views of its place, and so not on the cloth */
    FAB_NATURE_NARROW,    /* the strip that is lacking, where the cloth is under its least width */
} FabNature;

/* What a person has said of a defect. All zeros change nothing. */
typedef struct {
    gboolean rejected;
    const char *kind; /* one of FAB_KINDS, or NULL */
    gboolean has_points;
    int points; /* in each unit of length that it counts in */
} FabReview;

#define FAB_KINDS                                                                                  \
    ((const char *const[]){"spot", "warp", "weft", "area", "hole", "seam", "lint", "narrow", NULL})

static inline gboolean fab_review_changes(const FabReview *review)
{
    return review->rejected || review->kind || review->has_points;
}

typedef struct {
    FabPatch patch;
    double score;
    FabNature nature;
    guint alarms;  /* bit i: the alarm named FAB_ALARM_NAMES[i] */
    char *picture; /* a GRefString of a JPEG in Base64, or NULL */
    /* The log, and its line that first told of the defect. Unlike its number, these never change.
     */
    int camera;
    gint64 line;
    FabReview review;

    /* From fab_roll_assess(): as reviewed, and as found. Points are before the cap on each metre.
     */
    const char *kind, *found_kind;
    gint64 points, found_points;
} FabRollDefect;

#define FAB_ALARM_NAMES ((const char *const[]){"severe", "running", "repeating", NULL})

/* Cloth that was not inspected, or cannot be vouched for. */
typedef struct {
    FabPatch patch;
    gboolean exact; /* FALSE: its length is an estimate, or 0 where there is none */
    char *reason;
} FabRollGap;

typedef struct {
    double y;
    char *code, *text;
} FabRollNotice;

/* Width and shade at one place along the roll. */
typedef struct {
    FabPatch patch;     /* its x is the camera's, and its width the cloth's, or NAN */
    double least_width; /* as a share of that, or NAN */
    /* In delta E: each third from the article's shade, negative where darker; the most that two
     * thirds differ by; and the tolerance for both. */
    double shades[3], across, tolerance;
    gboolean lamp_known;
} FabRollGauge;

/* The settings that were not at their defaults, from `y` on. */
typedef struct {
    double y;
    char *json;
} FabRollSettings;

/* Lengths are in millimetres if `scaled`, else in pixels. */
typedef struct {
    char *name, *time; /* either may be NULL */
    gboolean scaled;
    gboolean finished; /* every camera's log reaches the roll's end */
    FabPatch extent;
    GArray *strips;   /* a FabPatch for the cloth that each camera saw */
    GArray *defects;  /* of FabRollDefect */
    GArray *gaps;     /* of FabRollGap */
    GArray *notices;  /* of FabRollNotice */
    GArray *gauges;   /* of FabRollGauge */
    GArray *settings; /* of FabRollSettings */
    GPtrArray *notes; /* sentences on what the reader of a report must know */

    /*< private >*/
    double offset, lead; /* the camera's */
    GArray *marks;
} FabRoll;

typedef struct {
    const char *roll;    /* a name, or a place in the log such as "#1"; NULL: the last */
    double mm_per_pixel; /* 0: as logged */
    double mm_per_row;   /* for line scan; 0: in the logged proportion to mm_per_pixel */
    double offset, lead; /* the camera's, in mm; NAN: as logged */
    int camera;          /* for its defects */
    gboolean running;    /* the log is still being written, so its end is no gap */
} FabReadSettings;

#define FAB_READ_DEFAULTS                                                                          \
    ((FabReadSettings){.offset = __builtin_nan(""), .lead = __builtin_nan("")})

/* Reads one camera's log, which may be cut short or damaged. `label` names it in messages. */
FAB_API FabRoll *fab_roll_read(FILE *log, const char *label, const FabReadSettings *settings,
                               GError **error);
FAB_API void fab_roll_free(FabRoll *roll);

/* One of no cloth. */
FAB_API FabRoll *fab_roll_new(void);
FAB_API void fab_roll_add_gap(FabRoll *roll, FabPatch patch, gboolean exact, const char *reason);

/* The same for a log that grows. Each call takes the whole lines that have come since the last. */
typedef struct FabRollReader FabRollReader;
FAB_API FabRollReader *fab_roll_reader_new(const char *label);
FAB_API void fab_roll_reader_free(FabRollReader *reader);
FAB_API FabRoll *fab_roll_reader_read(FabRollReader *reader, FILE *log,
                                      const FabReadSettings *settings, GError **error);

/* Puts one or more cameras side by side. It takes their defects; the caller still frees them. */
FAB_API FabRoll *fab_roll_merge(FabRoll *const *cameras, int count, GError **error);

typedef enum {
    FAB_GRADE_NONE, /* there is no scale */
    FAB_GRADE_PASS, /* whatever the cloth that was not inspected may hold */
    FAB_GRADE_FAIL,
    FAB_GRADE_INCOMPLETE, /* within the limit so far, but the rest could fail it */
} FabGrade;

typedef struct {
    FabGrade grade;
    double unit, limit;
    gint64 points;
    double area, inspected_area;
    double uninspected_length;      /* over which some of the width was missed */
    gboolean exact;                 /* every gap's length is known */
    gint64 reviewed;                /* defects that a review has changed */
    double per_100_m2, per_100_yd2; /* of inspected cloth; NAN if there is none, or no scale */
} FabAssessment;

/* Also sorts everything along the roll, and gives each defect its kind and points. `unit` is
 * FAB_MM_PER_METRE or FAB_MM_PER_YARD, and `limit` is in points per 100 square yards. */
FAB_API FabAssessment fab_roll_assess(FabRoll *roll, double unit, double limit);
/* As if nobody had reviewed it. */
FAB_API FabAssessment fab_roll_assess_unreviewed(FabRoll *roll, double unit, double limit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabRollReader, fab_roll_reader_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabRoll, fab_roll_free)

G_END_DECLS
