/* What the station tells the line's PLC, and lets it do. */
#pragma once

#include "line/modbus.h"
#include "station.h"

FabLineHandlers fab_station_line_handlers(FabStation *station);
