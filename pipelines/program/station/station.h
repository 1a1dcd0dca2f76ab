/* The station's state, and its threads:
 *
 *   each camera's   takes frames through its runner, and raises stops       cameras.c
 *   the main one    speaks HTTP, and answers what needs no disk              server.c, status.c
 *   the worker      owns the database and the open rolls, one job at a time  rolls.c and the rest
 *   the learner     makes recipes, and looks for the article                 learning.c
 *   the saver       keeps the frames of faint defects                        marks.c
 *
 * No camera's thread ever waits for another thread's disk or network. */
#pragma once

#include <gio/gio.h>
#include <stdatomic.h>

#include "database.h"
#include "engine/detect/setup.h"
#include "line/encoder.h"
#include "line/mqtt.h"
#include "runner/runner.h"

#define FAB_MOST_CAMERAS 8

typedef struct FabStation FabStation;
typedef struct FabOpenRoll FabOpenRoll;
typedef struct FabMarks FabMarks;

typedef struct {
    FabStation *station;
    int index;
    double offset, lead; /* millimetres; the first is NAN for frames that abut */
    FabRunner *runner;
    GThread *thread;
    FabMarks *marks;
    struct {
        GBytes *jpeg;
        gint64 due;
    } pictures[2]; /* the main thread's: small, and whole */

    /* Under the station's lock. */
    GStrv properties;    /* the roll's and its article's */
    gboolean unrecorded; /* after a failure, for the rest of the roll */
    GstSample *frame;
    FabSetup setup;
    gint64 trusted_until; /* on the monotonic clock: it is inspecting until then */
    char *trouble;
} FabCamera;

struct FabStation {
    const char *folder;
    const FabRunOptions *options;
    double mm_per_count;
    int camera_count;
    FabCamera cameras[FAB_MOST_CAMERAS];
    FabMqtt *mqtt;
    FabEncoder encoder;
    GThreadPool *worker, *learner, *saver;
    GAsyncQueue *calls; /* from the server: one for each job of its that the worker has */
    atomic_int closing, failed;
    atomic_int refreshing;      /* such a job is waiting */
    _Atomic gint64 refresh_due; /* on the monotonic clock */
    atomic_int wants_match;     /* the cloth may be another article's */

    /* The worker's. */
    FabDatabase *database;
    FabOpenRoll *running, *viewed;
    json_t *scale;
    gint64 room_due, match_due; /* on the monotonic clock */

    /* Under the lock. JSON that is shared is replaced, and never changed. */
    GMutex lock;
    char *roll_folder;
    double mm_per_pixel;
    gboolean has_article;
    json_t *stop_rules; /* whether each alarm stops the line */
    json_t *stops;      /* that have not been acknowledged */
    json_t *summary;    /* of the running roll */
    json_t *learning;   /* how that is going, or went */
    char *notice, *match;
};

/* Takes `values`, which may be NULL, and lends them to the job. */
typedef void (*FabStationJob)(FabStation *station, json_t *values);
void fab_station_defer(FabStation *station, GThreadPool *thread, FabStationJob job, json_t *values);

#define FAB_STATION_LOCKED(station)                                                                \
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(station)->lock)

/* Takes `value`. */
static inline void fab_station_share(FabStation *station, json_t **field, json_t *value)
{
    FAB_STATION_LOCKED(station);
    json_decref(*field);
    *field = value;
}

/* Opens the database, goes on with the roll that was interrupted or begins one, and starts the
 * threads. */
gboolean fab_station_open(FabStation *station, const FabInputs *inputs, GError **error);
/* Call it ten times a second or so. */
void fab_station_tick(FabStation *station);
/* Ends the roll, and frees whatever was opened. */
void fab_station_close(FabStation *station);

/* cameras.c */
void fab_camera_start(FabCamera *camera, const FabStreamInput *input);
void fab_camera_stop(FabCamera *camera);
char *fab_camera_log_path(const char *roll_folder, int camera);
/* A new reference to the last frame, or NULL. */
GstSample *fab_camera_frame(FabCamera *camera);

/* status.c */
void fab_station_stop_line(FabStation *station, const GstStructure *alarm);
void fab_station_acknowledge(FabStation *station);
