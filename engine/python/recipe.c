/* Recipe and learn(). */
#include "module.h"

#define MOST_NAMED 10 /* frames in a warning */

typedef struct {
    PyObject base;
    FabRecipe *recipe;
} Recipe;

static PyTypeObject recipe_type;

static PyObject *wrap(FabRecipe *recipe, const GError *error)
{
    Recipe *self = recipe ? PyObject_New(Recipe, &recipe_type) : NULL;

    if (self)
        self->recipe = fab_recipe_ref(recipe);
    return recipe ? (PyObject *)self : fab_py_raise(error);
}

static void dealloc(PyObject *self)
{
    fab_recipe_unref(((Recipe *)self)->recipe);
    PyObject_Free(self);
}

int fab_py_read_recipe(PyObject *object, void *recipe)
{
    if (Py_IS_TYPE(object, &recipe_type))
        *(FabRecipe **)recipe = ((Recipe *)object)->recipe;
    else if (object != Py_None)
        PyErr_Format(PyExc_TypeError, "a recipe comes from learn() or Recipe.load(), and is no %s",
                     Py_TYPE(object)->tp_name);
    return !PyErr_Occurred();
}

static PyObject *load(PyObject *unused, PyObject *name)
{
    g_autoptr(PyObject) path = NULL;
    g_autoptr(GError) error = NULL;

    if (!PyUnicode_FSConverter(name, &path))
        return NULL;
    PyThreadState *python = PyEval_SaveThread();
    g_autoptr(FabRecipe) recipe = fab_recipe_load(PyBytes_AS_STRING(path), &error);
    PyEval_RestoreThread(python);
    return wrap(recipe, error);
}

static PyObject *save(PyObject *self, PyObject *name)
{
    g_autoptr(PyObject) path = NULL;
    g_autoptr(GError) error = NULL;

    if (!PyUnicode_FSConverter(name, &path))
        return NULL;
    PyThreadState *python = PyEval_SaveThread();
    gboolean saved = fab_recipe_save(((Recipe *)self)->recipe, PyBytes_AS_STRING(path), &error);
    PyEval_RestoreThread(python);
    return saved ? Py_NewRef(Py_None) : fab_py_raise(error);
}

static PyObject *get_facts(PyObject *self, void *unused)
{
    const FabRecipeFacts facts = fab_recipe_facts(((Recipe *)self)->recipe);

    return Py_BuildValue("{si sd sN sN sd sd}", "frames", facts.frames, "distinct_frames",
                         facts.distinct_frames, "wants_more", PyBool_FromLong(facts.wants_more),
                         "patterned", PyBool_FromLong(facts.patterned), "faintest_spot",
                         facts.faintest_spot, "faintest_line", facts.faintest_line);
}

static PyTypeObject recipe_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "fabricinspect.Recipe",
    .tp_doc = "What clean cloth of one article looks like on one camera. It never changes.",
    .tp_basicsize = sizeof(Recipe),
    .tp_dealloc = dealloc,
    .tp_methods =
        (PyMethodDef[]){
            {"load", load, METH_O | METH_STATIC,
             "load(path, /)\n--\n\nReads a file from save() or from `fabric-inspect learn`."},
            {"save", save, METH_O,
             "save($self, path, /)\n--\n\nWrites the file whole, in place of any that is there."},
            {}},
    .tp_getset =
        (PyGetSetDef[]){{"facts", get_facts, NULL,
                         "How much cloth it has seen, and the faintest marks that it finds."},
                        {}},
};

typedef struct {
    FabLearner *learner;
    FabInspector *inspector;
    FabInspectorSettings settings;
    GArray *taken; /* the number of each frame that the learner took */
    GString *left_out;
    int left_count;
} Learning;

static void leave_out(Learning *learning, int number, const char *why)
{
    if (learning->left_count++ < MOST_NAMED)
        g_string_append_printf(learning->left_out, "\n  frame %d: %s", number, why);
}

static gboolean study(Learning *learning, PyObject *object, int number)
{
    g_auto(FabPyFrame) frame = {};
    g_autoptr(GError) error = NULL;

    if (!fab_py_frame_init(&frame, object))
        return FALSE;
    PyThreadState *python = PyEval_SaveThread();
    g_autoptr(FabFeatures) features =
        fab_inspector_extract(learning->inspector, &frame.image, &learning->settings, &error);
    if (features && fab_learner_add(learning->learner, features, &error))
        g_array_append_val(learning->taken, number);
    else
        leave_out(learning, number, error->message);
    PyEval_RestoreThread(python);
    return features ? PyErr_CheckSignals() == 0 : fab_py_raise(error) != NULL;
}

static PyObject *finish(Learning *learning)
{
    g_autoptr(GError) error = NULL;
    int count = 0;

    PyThreadState *python = PyEval_SaveThread();
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learning->learner, &error);
    PyEval_RestoreThread(python);
    const FabFault *faults = fab_learner_faults(learning->learner, &count);
    for (int i = 0; i < count; i++) {
        const FabBox box = faults[i].box;
        g_autofree char *flaw =
            g_strdup_printf("a flaw of %dx%d at %d,%d", box.width, box.height, box.x, box.y);
        leave_out(learning, g_array_index(learning->taken, int, faults[i].frame),
                  faults[i].whole_frame ? "it is unlike the rest" : flaw);
    }
    if (count + learning->left_count > 0 &&
        PyErr_WarnFormat(PyExc_UserWarning, 1, "left out of the recipe, %d in all:%s",
                         learning->left_count, learning->left_out->str) < 0)
        return NULL;
    return wrap(recipe, error);
}

static PyObject *learn(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    FabInspectorSettings settings = FAB_INSPECTOR_DEFAULTS;
    PyObject *given = NULL;
    g_autoptr(GError) error = NULL;

    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O|$O&O&pO&:learn",
            FAB_PY_KEYWORDS("frames", "extend", "region", "find_cloth", "threads"), &given,
            fab_py_read_recipe, &settings.recipe, fab_py_read_region, &settings.extractor.region,
            &settings.extractor.find_cloth, fab_py_read_count, &settings.threads))
        return NULL;
    g_autoptr(FabLearner) learner =
        settings.recipe ? fab_learner_new_from(settings.recipe, &error) : fab_learner_new();
    g_autoptr(PyObject) frames = learner ? PyObject_GetIter(given) : fab_py_raise(error);
    g_autoptr(FabInspector) inspector = fab_inspector_new();
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GString) left_out = g_string_new(NULL);
    Learning learning = {learner, inspector, settings, taken, left_out};

    for (int number = 0; frames; number++) {
        g_autoptr(PyObject) frame = PyIter_Next(frames);
        if (!frame || !study(&learning, frame, number))
            break;
    }
    return PyErr_Occurred() ? NULL : finish(&learning);
}

gboolean fab_py_add_recipe(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"learn", FAB_PY_METHOD(learn),
         "learn(frames, *, extend=None, region=None, find_cloth=True, threads=0)\n--\n\n"
         "Makes a Recipe from frames of clean cloth: four at least, and better forty.\n\n"
         "Flaws and unusable frames are left out, and named in a warning. With `extend`, the\n"
         "cloth is added to what that recipe knows. The rest are as for Inspector."},
        {}};

    return PyModule_AddType(module, &recipe_type) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
