/* Publishes defects, alarms and rolls to an MQTT broker, from a thread of its own. Nothing here
 * waits for the broker. Any thread may publish, and a NULL `mqtt` publishes nothing. */
#pragma once

#include <gst/gst.h>

#include "report/report.h"

typedef struct FabMqtt FabMqtt;

/* mqtt://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC], or mqtts:// for TLS. Fails only for a wrong URL. */
FabMqtt *fab_mqtt_new(const char *url, GError **error);
/* Gives a broker that is there a moment to take the last messages. */
void fab_mqtt_free(FabMqtt *mqtt);

/* Passes over all but a defect's or an alarm's. */
void fab_mqtt_publish_message(FabMqtt *mqtt, GstMessage *message);
void fab_mqtt_publish_roll(FabMqtt *mqtt, const FabReport *report);
