#include "float-rows.h"

#include "resample.h"

FabProduct fab_convolution_row(const FabTensor *in, int y, const float *weights, int channels,
                               int kernel, int stride)
{
    int padding = (kernel - stride) / 2, depth = kernel * in->channels;
    return (FabProduct){
        .rows = in->width / stride,
        .columns = channels,
        .runs = kernel,
        .depth = depth,
        .a = fab_tensor_at(in, -padding, y * stride - padding),
        .a_run = in->stride,
        .a_row = (gssize)stride * in->channels,
        .a_step = 1,
        .b = weights,
        .b_run = (gssize)depth * channels,
    };
}

void fab_layer_run(const FabLayer *layer, const float *parameters, const FabTensor *tensors,
                   gboolean rectify, const FabTensor *out)
{
    const FabResamplers *resample = FAB_CPU_PICK(fab_resamplers);
    const FabTensor *in = &tensors[layer->input];

    for (int y = 0; y < out->height; y++) {
        float *row = fab_tensor_at(out, 0, y);
        if (layer->kind == FAB_LAYER_SHRINK) {
            resample->shrink(in, y, row);
        } else if (layer->kind == FAB_LAYER_MAX_POOL) {
            resample->max_pool(in, y, row);
        } else if (layer->kind == FAB_LAYER_ENLARGE) {
            resample->enlarge(in, y, row);
        } else {
            FabProduct product = fab_convolution_row(in, y, parameters + layer->weights,
                                                     layer->channels, layer->kernel, layer->stride);
            product.bias = parameters + layer->biases;
            product.add = layer->add ? fab_tensor_at(&tensors[layer->add], 0, y) : NULL;
            product.c = row;
            product.rectify = rectify;
            fab_multiply(&product);
        }
    }
}

void fab_network_run(const FabNetwork *network, const float *parameters, const FabRaster *image,
                     FabTensor *tensors, FabScratch *scratch)
{
    const FabLayer *layers = network->layers;
    gsize floats = 0;

    for (int i = 0; i < network->count; i++) {
        tensors[i] = fab_tensor_shape(image->width / layers[i].scale,
                                      image->height / layers[i].scale, layers[i].channels);
        floats += fab_tensor_floats(&tensors[i]);
    }
    float *memory = memset(fab_scratch_floats(scratch, floats), 0, sizeof(float) * floats);
    for (int i = 0; i < network->count; memory += fab_tensor_floats(&tensors[i++]))
        fab_tensor_place(&tensors[i], memory);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            *fab_tensor_at(tensors, x, y) = fab_image_value(*fab_raster_at(image, x, y));
    for (int i = 1; i < network->count; i++)
        fab_layer_run(&layers[i], parameters, tensors, layers[i].kind == FAB_LAYER_RELU,
                      &tensors[i]);
}
