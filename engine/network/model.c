#include "engine/base/error.h"
#include "engine/base/store.h"
#include "rounding.h"

/* Layers after the image, the fine and coarse outputs, and the parameters. */
static const FabFormat format = {"model", 1, "(a(iiiiii)iiau)"};

static void clear(gpointer data)
{
    FabModel *model = data;
    g_aligned_free(model->parameters);
    for (int i = 0; i < model->network.count; i++)
        g_aligned_free(model->rounded[i]);
    g_bytes_unref(model->file);
    g_free(model->id);
}

FabModel *fab_model_ref(FabModel *model)
{
    return g_atomic_rc_box_acquire(model);
}

void fab_model_unref(FabModel *model)
{
    g_atomic_rc_box_release_full(model, clear);
}

const char *fab_model_id(const FabModel *model)
{
    return model->id;
}

static FabModel *allocate(const FabNetwork *network, GBytes *file)
{
    FabModel *model = g_atomic_rc_box_new0(FabModel);
    model->network = *network;
    model->parameters = g_aligned_alloc(network->parameter_count, sizeof(float), 64);
    model->file = g_bytes_ref(file);
    model->id = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file);
    model->id[16] = '\0';
    return model;
}

GBytes *fab_model_pack(const FabNetwork *network, const float *parameters)
{
    GVariantBuilder layers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_ARRAY);
    for (int i = 1; i < network->count; i++) {
        const FabLayer *l = &network->layers[i];
        g_variant_builder_add(&layers, "(iiiiii)", l->kind, l->input, l->channels, l->kernel,
                              l->stride, l->add);
    }
    return fab_store_pack(&format,
                          g_variant_new("(a(iiiiii)ii@au)", &layers, network->outputs[FAB_FINE],
                                        network->outputs[FAB_COARSE],
                                        fab_store_floats(parameters, network->parameter_count)));
}

FabModel *fab_model_new(const FabNetwork *network, const float *parameters)
{
    g_autoptr(GBytes) file = fab_model_pack(network, parameters);
    return fab_model_from_bytes(file, NULL);
}

static gboolean read_layers(GVariant *layers, FabNetwork *network)
{
    if (g_variant_n_children(layers) >= FAB_MAX_LAYERS)
        return FALSE;
    network->count = 1 + (int)g_variant_n_children(layers);
    for (int i = 1; i < network->count; i++) {
        FabLayer *l = &network->layers[i];
        g_variant_get_child(layers, i - 1, "(iiiiii)", &l->kind, &l->input, &l->channels,
                            &l->kernel, &l->stride, &l->add);
    }
    return fab_network_resolve(network);
}

FabModel *fab_model_from_bytes(GBytes *bytes, GError **error)
{
    g_autoptr(GVariant) content = fab_store_unpack(&format, 1, bytes, NULL, error);
    g_autoptr(GVariant) layers = NULL;
    g_autoptr(GVariant) parameters = NULL;
    FabNetwork network = {0};

    if (!content)
        return NULL;
    g_variant_get(content, "(@a(iiiiii)ii@au)", &layers, &network.outputs[FAB_FINE],
                  &network.outputs[FAB_COARSE], &parameters);
    if (read_layers(layers, &network) &&
        g_variant_n_children(parameters) == (gsize)network.parameter_count) {
        FabModel *model = allocate(&network, bytes);
        if (fab_store_get_floats(parameters, model->parameters, network.parameter_count)) {
            model->is_rounded = network.allows_rounding && fab_model_round(model);
            return model;
        }
        fab_model_unref(model);
    }
    g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT,
                "the model's layers and weights do not fit together, or pass the limits of %d "
                "layers and %d channels",
                FAB_MAX_LAYERS, FAB_MAX_CHANNELS);
    return NULL;
}

FabModel *fab_model_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = fab_store_read(path, error);
    FabModel *model = bytes ? fab_model_from_bytes(bytes, error) : NULL;
    if (bytes && !model)
        g_prefix_error(error, "%s: ", path);
    return model;
}

gboolean fab_model_save(const FabModel *model, const char *path, GError **error)
{
    return fab_store_write(path, model->file, error);
}

static gpointer load_builtin(gpointer unused)
{
    alignas(8) static const guint8 file[] = {
#embed "builtin.model"
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_static(file, sizeof file);
    FabModel *model = fab_model_from_bytes(bytes, &error);

    if (!model)
        g_error("the built-in model: %s", error->message);
    return model;
}

FabModel *fab_model_builtin(void)
{
    static GOnce once = G_ONCE_INIT;
    return fab_model_ref(g_once(&once, load_builtin, NULL));
}
