/* A Modbus TCP server for the line's PLC. docs/station.md has its map. */
#pragma once

#include <gio/gio.h>

typedef struct {
    gboolean inspecting, stopped, failing;
    double position, to_defect, width; /* millimetres; NAN if not known */
    gint64 points, roll;
} FabLineState;

/* Each is called on a client's own thread, and must not wait. */
typedef struct {
    FabLineState (*read)(gpointer data);
    void (*acknowledge)(gpointer data);
    void (*next_roll)(gpointer data);
    void (*count)(gpointer data, guint32 encoder);
    gpointer data;
} FabLineHandlers;

typedef struct FabModbus FabModbus;

/* Clients are accepted while the default main context runs. `address` gets the port that was
 * chosen. */
FabModbus *fab_modbus_new(GSocketAddress **address, const FabLineHandlers *handlers,
                          GError **error);
void fab_modbus_free(FabModbus *server);
