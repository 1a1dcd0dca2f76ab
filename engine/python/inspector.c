/* Inspector. */
#include "module.h"

typedef struct {
    PyObject base;
    FabInspectorSettings settings;
    GMutex turn; /* for Python's threads, which run freely while a frame is inspected */
    FabInspector *inspector;
} Inspector;

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    FabInspectorSettings settings = FAB_INSPECTOR_DEFAULTS;

    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O&$pdO&O&pO&:Inspector",
                                     FAB_PY_KEYWORDS("recipe", "stream", "sensitivity", "min_size",
                                                     "region", "find_cloth", "threads"),
                                     fab_py_read_recipe, &settings.recipe, &settings.stream,
                                     &settings.segmenter.sensitivity, fab_py_read_count,
                                     &settings.segmenter.min_size, fab_py_read_region,
                                     &settings.extractor.region, &settings.extractor.find_cloth,
                                     fab_py_read_count, &settings.threads))
        return NULL;
    if (!(settings.segmenter.sensitivity >= 0.01 && settings.segmenter.sensitivity <= 100))
        return PyErr_Format(PyExc_ValueError, "sensitivity is from 0.01 to 100");

    Inspector *self = PyObject_New(Inspector, type);
    if (!self)
        return NULL;
    self->settings = settings;
    if (settings.recipe)
        fab_recipe_ref(settings.recipe);
    g_mutex_init(&self->turn);
    self->inspector = fab_inspector_new();
    return &self->base;
}

static void dealloc(PyObject *object)
{
    Inspector *self = (Inspector *)object;

    fab_inspector_free(self->inspector);
    g_clear_pointer(&self->settings.recipe, fab_recipe_unref);
    g_mutex_clear(&self->turn);
    PyObject_Free(self);
}

static PyObject *inspect(PyObject *object, PyObject *pixels)
{
    Inspector *self = (Inspector *)object;
    g_auto(FabPyFrame) frame = {};
    g_autoptr(FabSaliency) saliency = NULL;
    g_autoptr(GError) error = NULL;

    if (!fab_py_frame_init(&frame, pixels))
        return NULL;
    PyThreadState *python = PyEval_SaveThread();
    g_mutex_lock(&self->turn);
    g_autoptr(FabFindings) findings =
        fab_inspector_run(self->inspector, &frame.image, &self->settings, &saliency, &error);
    g_mutex_unlock(&self->turn);
    PyEval_RestoreThread(python);
    return findings ? fab_py_result_new(findings, saliency) : fab_py_raise(error);
}

static PyTypeObject inspector_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "fabricinspect.Inspector",
    .tp_doc = "Inspector(recipe=None, *, stream=False, sensitivity=1.0, min_size=0, region=None,"
              " find_cloth=True, threads=0)\n--\n\n"
              "Finds defects. With no recipe, cloth is judged by itself.\n\n"
              "stream: frames follow each other on one roll, and earlier ones inform later ones.\n"
              "sensitivity: multiplies every score.\n"
              "min_size: leave out defects under so many pixels both ways.\n"
              "region: (x, y, width, height) to look at.\n"
              "find_cloth: leave out the background beside the cloth.\n"
              "threads: 0 is one for each core.",
    .tp_basicsize = sizeof(Inspector),
    .tp_new = create,
    .tp_dealloc = dealloc,
    .tp_methods =
        (PyMethodDef[]){{"inspect", inspect, METH_O,
                         "inspect($self, frame, /)\n--\n\n"
                         "Gives the frame's Result. Other Python threads run meanwhile, and those\n"
                         "that share this Inspector take turns."},
                        {}},
};

gboolean fab_py_add_inspector(PyObject *module)
{
    return PyModule_AddType(module, &inspector_type) == 0;
}
