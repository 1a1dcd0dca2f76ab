#include "error.h"

GQuark fab_error_quark(void)
{
    return g_quark_from_static_string("fabricinspect-error");
}
