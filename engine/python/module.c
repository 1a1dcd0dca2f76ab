/* The Python module: a thin layer over the engine, for NumPy arrays. */
#include "module.h"

PyObject *fab_py_numpy;

PyObject *fab_py_raise(const GError *error)
{
    PyObject *type = error->domain != G_FILE_ERROR       ? PyExc_ValueError
                     : error->code == G_FILE_ERROR_NOENT ? PyExc_FileNotFoundError
                     : error->code == G_FILE_ERROR_ACCES ? PyExc_PermissionError
                                                         : PyExc_OSError;

    return PyErr_Format(type, "%s", error->message);
}

int fab_py_read_count(PyObject *object, void *count)
{
    if (!PyArg_Parse(object, "i", count))
        return FALSE;
    if (*(int *)count < 0)
        PyErr_Format(PyExc_ValueError, "a size or a count cannot be negative, as %R is", object);
    return *(int *)count >= 0;
}

int fab_py_read_region(PyObject *object, void *box)
{
    FabBox *region = box;

    return object == Py_None ||
           PyArg_Parse(object, "(O&O&O&O&);a region is (x, y, width, height)", fab_py_read_count,
                       &region->x, fab_py_read_count, &region->y, fab_py_read_count, &region->width,
                       fab_py_read_count, &region->height);
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "fabricinspect",
    "Finds defects in pictures of cloth.\n\n"
    "A frame is an array of uint8 or uint16: (height, width) for grey, or (height, width, 3)\n"
    "for RGB. A score of 1 is the threshold, on every cloth.",
    -1};

PyMODINIT_FUNC PyInit_fabricinspect(void);

PyMODINIT_FUNC PyInit_fabricinspect(void)
{
    fab_py_numpy = PyImport_ImportModule("numpy");
    g_autoptr(PyObject) module = fab_py_numpy ? PyModule_Create(&definition) : NULL;

    if (!module || PyModule_AddStringConstant(module, "__version__", FAB_VERSION) < 0 ||
        !fab_py_add_recipe(module) || !fab_py_add_inspector(module) || !fab_py_add_result(module) ||
        !fab_py_add_separate(module))
        return NULL;
    return g_steal_pointer(&module);
}
