/* The words that users type and read. */
#include "separator.h"

static GType register_once(gsize *type, const char *name, const GEnumValue *values)
{
    if (g_once_init_enter(type))
        g_once_init_leave(type, g_enum_register_static(name, values));
    return *type;
}

GType fab_ica_algorithm_get_type(void)
{
    static gsize type;
    static const GEnumValue values[] = {
        {FAB_ICA_FASTICA, "FastICA", "fastica"},
        {FAB_ICA_INFOMAX, "Infomax, for peaked sources only", "infomax"},
        {FAB_ICA_EXTENDED_INFOMAX, "Extended Infomax", "extended-infomax"},
        {FAB_ICA_NATURAL_GRADIENT, "Natural gradient", "natural-gradient"},
        {0},
    };
    return register_once(&type, "FabIcaAlgorithm", values);
}

GType fab_ica_nonlinearity_get_type(void)
{
    static gsize type;
    static const GEnumValue values[] = {
        {FAB_ICA_TANH, "tanh(y)", "tanh"},
        {FAB_ICA_GAUSSIAN, "y exp(-y^2/2)", "gaussian"},
        {FAB_ICA_CUBIC, "y^3", "cubic"},
        {0},
    };
    return register_once(&type, "FabIcaNonlinearity", values);
}

char *fab_separation_describe_trouble(const FabSeparation *separation)
{
    const FabIcaMatrix *unmixing = &separation->solution.unmixing;

    if (separation->blank)
        return g_strdup("the picture is dark or flat, so it has no components");
    if (unmixing->columns == 1)
        return g_strdup("a single grey input is its own only component: give colour, or several");
    if (unmixing->rows < separation->wanted)
        return g_strdup_printf(
            "only %d of %d components: some inputs are constant, or repeat others", unmixing->rows,
            separation->wanted);
    if (separation->unsuited)
        return g_strdup("Infomax cannot separate sources of negative kurtosis, as these are: "
                        "use extended-infomax or fastica");
    return NULL;
}
