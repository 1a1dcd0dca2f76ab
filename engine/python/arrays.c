/* Arrays come and go by the buffer protocol, so one build suits every release of NumPy. */
#include "module.h"

static gboolean refuse(PyObject *exception, const char *wanted, PyObject *array, const char *name)
{
    g_autoptr(PyObject) found = PyObject_GetAttrString(array, name);

    if (found)
        PyErr_Format(exception, "a frame's %s must be %s, not %S", name, wanted, found);
    return FALSE;
}

static gboolean read_depth(PyObject *array, FabDepth *depth)
{
    static const char *const names[] = {
        [FAB_DEPTH_8] = "|u1", [FAB_DEPTH_16_LE] = "<u2", [FAB_DEPTH_16_BE] = ">u2"};
    g_autoptr(PyObject) type = PyObject_GetAttrString(array, "dtype");
    g_autoptr(PyObject) name = type ? PyObject_GetAttrString(type, "str") : NULL;

    for (gsize i = 0; name && i < G_N_ELEMENTS(names); i++)
        if (PyUnicode_CompareWithASCIIString(name, names[i]) == 0) {
            *depth = (FabDepth)i;
            return TRUE;
        }
    return name && refuse(PyExc_TypeError, "uint8 or uint16", array, "dtype");
}

/* Pixels follow each other in a row, with their samples in either order, as in a BGR view. */
static gboolean is_as_video(const Py_buffer *view, Py_ssize_t channels)
{
    const Py_ssize_t size = view->itemsize, step = view->strides[1];

    return ((gsize)view->buf | (gsize)view->strides[0]) % (gsize)size == 0 &&
           (channels == 1
                ? step == size
                : (step == 3 * size || step == 4 * size) && ABS(view->strides[2]) == size);
}

gboolean fab_py_frame_init(FabPyFrame *frame, PyObject *object)
{
    g_autoptr(PyObject) array = PyObject_CallMethod(fab_py_numpy, "asarray", "(O)", object);
    g_autoptr(GError) error = NULL;
    const Py_buffer *view = &frame->view;
    FabImage *image = &frame->image;

    if (!array || !read_depth(array, &image->depth) ||
        PyObject_GetBuffer(array, &frame->view, PyBUF_RECORDS_RO) < 0)
        return FALSE;
    const Py_ssize_t channels = view->ndim == 2 ? 1 : view->ndim == 3 ? view->shape[2] : 0;
    if ((channels != 1 && channels != 3 && channels != 4) || view->len == 0)
        return refuse(PyExc_ValueError, "(height, width) or (height, width, 3)", array, "shape");
    image->height = (int)MIN(view->shape[0], G_MAXINT);
    image->width = (int)MIN(view->shape[1], G_MAXINT);
    image->colour = channels == 1 ? FAB_COLOUR_GREY : FAB_COLOUR_RGB;
    if (!fab_image_check_size(image->width, image->height, &error))
        return fab_py_raise(error) != NULL;

    const guint8 *data = view->buf;
    Py_ssize_t steps[] = {view->strides[0], view->strides[1], channels > 1 ? view->strides[2] : 0};
    if (!is_as_video(view, channels)) {
        g_autoptr(PyObject) copy = PyObject_CallMethod(array, "copy", NULL);
        PyBuffer_Release(&frame->view);
        if (!copy || PyObject_GetBuffer(copy, &frame->view, PyBUF_RECORDS_RO) < 0)
            return FALSE;
        data = view->buf;
        steps[2] = view->itemsize;
        steps[1] = channels * steps[2];
        steps[0] = image->width * steps[1];
    }
    for (int c = 0; c < MIN(channels, 3); c++)
        image->channels[c] = (FabChannel){data + c * steps[2], steps[0], (int)steps[1]};
    return TRUE;
}

void fab_py_frame_clear(FabPyFrame *frame)
{
    PyBuffer_Release(&frame->view);
}

PyObject *fab_py_array_new(const char *type, int rows, int columns, int channels, void **data)
{
    g_autoptr(PyObject) array =
        channels
            ? PyObject_CallMethod(fab_py_numpy, "empty", "(iii)s", rows, columns, channels, type)
            : PyObject_CallMethod(fab_py_numpy, "empty", "(ii)s", rows, columns, type);
    Py_buffer view;

    if (!array || PyObject_GetBuffer(array, &view, PyBUF_CONTIG) < 0)
        return NULL;
    *data = view.buf;
    PyBuffer_Release(&view);
    return g_steal_pointer(&array);
}
