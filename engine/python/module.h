/* What the files of the Python module share. A function that fails has raised an exception. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "engine/detect/inspector.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyObject, Py_DecRef)

/* For a method that takes keywords. */
#define FAB_PY_METHOD(function)                                                                    \
    (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS
#define FAB_PY_KEYWORDS(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

/* module.c */
extern PyObject *fab_py_numpy;
PyObject *fab_py_raise(const GError *error); /* returns NULL */
/* Converters for "O&": to an int that is not negative, and to a FabBox from None or four. */
int fab_py_read_count(PyObject *object, void *count);
int fab_py_read_region(PyObject *object, void *box);

/* arrays.c */
typedef struct {
    FabImage image;
    Py_buffer view;
} FabPyFrame;

gboolean fab_py_frame_init(FabPyFrame *frame, PyObject *object);
void fab_py_frame_clear(FabPyFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabPyFrame, fab_py_frame_clear)

/* A new array to be filled at `data`. It has no third axis if `channels` is 0. */
PyObject *fab_py_array_new(const char *type, int rows, int columns, int channels, void **data);

/* recipe.c */
gboolean fab_py_add_recipe(PyObject *module);
int fab_py_read_recipe(PyObject *object, void *recipe); /* for "O&": borrowed, or NULL from None */

/* inspector.c */
gboolean fab_py_add_inspector(PyObject *module);

/* result.c */
gboolean fab_py_add_result(PyObject *module);
PyObject *fab_py_result_new(FabFindings *findings, FabSaliency *saliency); /* it refs both */

/* separate.c */
gboolean fab_py_add_separate(PyObject *module);
