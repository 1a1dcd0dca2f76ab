/* separate(), with scikit-learn's layout of the data and its names. */
#include "module.h"

#include "engine/ica/ica.h"

static PyTypeObject *separation_type;

static gboolean look_up(GType type, const char *what, const char *name, void *value)
{
    GEnumClass *names = g_type_class_ref(type);
    const GEnumValue *found = g_enum_get_value_by_nick(names, name);

    if (found)
        *(int *)value = found->value;
    else
        PyErr_Format(PyExc_ValueError, "there is no %s '%s'", what, name);
    g_type_class_unref(names);
    return found != NULL;
}

/* Converts None, which leaves the number as it is. */
static int read_optional(PyObject *object, void *count)
{
    return object == Py_None || fab_py_read_count(object, count);
}

static PyObject *read_arguments(PyObject *arguments, PyObject *keywords, FabIcaSettings *settings)
{
    const char *algorithm = "fastica", *nonlinearity = "tanh";
    PyObject *given = NULL;

    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O|O&$sspO&dO&:separate",
            FAB_PY_KEYWORDS("X", "n_components", "algorithm", "nonlinearity", "deflation",
                            "max_iter", "tol", "random_state"),
            &given, read_optional, &settings->components, &algorithm, &nonlinearity,
            &settings->deflation, fab_py_read_count, &settings->max_iterations,
            &settings->tolerance, read_optional, &settings->seed) ||
        !look_up(fab_ica_algorithm_get_type(), "algorithm", algorithm, &settings->algorithm) ||
        !look_up(fab_ica_nonlinearity_get_type(), "nonlinearity", nonlinearity,
                 &settings->nonlinearity))
        return NULL;
    if (settings->max_iterations < 1 || !(settings->tolerance >= 0 && settings->tolerance <= 1))
        return PyErr_Format(PyExc_ValueError, "max_iter is at least 1, and tol is from 0 to 1");
    g_autoptr(PyObject) array = PyObject_CallMethod(fab_py_numpy, "asarray", "(O)", given);
    return array ? PyObject_CallMethod(array, "astype", "sssOO", "float64", "C", "same_kind",
                                       Py_False, Py_False)
                 : NULL;
}

/* The engine takes one run of floats for each signal. Doubles are centred and scaled before they
 * are rounded to those, so that neither an offset nor a unit costs precision. */
typedef struct {
    FabIcaSignals signals;
    double means[FAB_ICA_MAX_INPUTS], scale;
} Samples;

static gboolean measure(Samples *samples, const double *values)
{
    const int count = samples->signals.count, length = samples->signals.length;
    double total = 0;

    for (gsize i = 0; i < (gsize)length; i++)
        for (int k = 0; k < count; k++)
            samples->means[k] += (values[i * count + k] - values[k]) / length;
    for (int k = 0; k < count; k++)
        samples->means[k] += values[k];
    for (gsize i = 0; i < (gsize)length; i++)
        for (int k = 0; k < count; k++)
            total += fabs(values[i * count + k] - samples->means[k]);
    samples->scale = (double)length * count / total;
    return isfinite(samples->scale) && samples->scale > 0;
}

static void solve(Samples *samples, const double *values, float *room,
                  const FabIcaSettings *settings, FabIcaSolution *solution)
{
    const int count = samples->signals.count, length = samples->signals.length;
    g_autoptr(FabIca) ica = fab_ica_new();

    for (int k = 0; k < count; k++) {
        float *signal = room + (gsize)k * length;
        for (gsize i = 0; i < (gsize)length; i++)
            signal[i] = (float)((values[i * count + k] - samples->means[k]) * samples->scale);
        samples->signals.at[k] = signal;
    }
    fab_ica_solve(ica, &samples->signals, settings, NULL, solution);
}

static PyObject *describe(PyObject *data, const Samples *samples, const FabIcaSolution *solution)
{
    const int rows = solution->unmixing.rows, columns = samples->signals.count;
    void *weights = NULL, *means = NULL;
    g_autoptr(PyObject) unmixing = fab_py_array_new("float64", rows, columns, 0, &weights);
    g_autoptr(PyObject) row = unmixing ? fab_py_array_new("float64", 1, columns, 0, &means) : NULL;

    if (!row)
        return NULL;
    for (int i = 0; i < rows * columns; i++)
        ((double *)weights)[i] = solution->unmixing.at[i / columns][i % columns] * samples->scale;
    memcpy(means, samples->means, columns * sizeof(double));
    g_autoptr(PyObject) mean = PySequence_GetItem(row, 0);
    g_autoptr(PyObject) centred = mean ? PyNumber_Subtract(data, mean) : NULL;
    g_autoptr(PyObject) turned = centred ? PyObject_GetAttrString(unmixing, "T") : NULL;
    g_autoptr(PyObject) sources = turned ? PyNumber_MatrixMultiply(centred, turned) : NULL;
    g_autoptr(PyObject) linalg = sources ? PyImport_ImportModule("numpy.linalg") : NULL;
    g_autoptr(PyObject) mixing = linalg ? PyObject_CallMethod(linalg, "pinv", "O", unmixing) : NULL;

    if (!mixing || (!solution->converged &&
                    PyErr_WarnEx(PyExc_UserWarning,
                                 "not converged: the components may still be mixed", 1) < 0))
        return NULL;
    return PyObject_CallFunction((PyObject *)separation_type, "((OOOOiO))", sources, unmixing,
                                 mixing, mean, solution->iterations,
                                 solution->converged ? Py_True : Py_False);
}

static PyObject *separate_view(PyObject *data, const Py_buffer *view,
                               const FabIcaSettings *settings)
{
    const Py_ssize_t count = view->ndim >= 2 ? view->shape[view->ndim - 1] : 0;
    const Py_ssize_t length = count > 0 ? view->len / view->itemsize / count : 0;

    if (count > FAB_ICA_MAX_INPUTS || length <= count || length > FAB_MAX_PIXELS) {
        g_autoptr(PyObject) shape = PyObject_GetAttrString(data, "shape");
        return PyErr_Format(PyExc_ValueError,
                            "X's shape must be (n_samples, n_features), with at most %d features "
                            "and more samples than features, not %S",
                            FAB_ICA_MAX_INPUTS, shape);
    }
    if (settings->components > count)
        return PyErr_Format(PyExc_ValueError, "n_components is %d, and X has only %zd features",
                            settings->components, count);

    Samples samples = {{(int)count, (int)length}};
    FabIcaSolution solution;
    void *room = NULL;
    g_autoptr(PyObject) floats = fab_py_array_new("float32", (int)count, (int)length, 0, &room);
    if (!floats)
        return NULL;
    PyThreadState *python = PyEval_SaveThread();
    const gboolean usable = measure(&samples, view->buf);
    if (usable)
        solve(&samples, view->buf, room, settings, &solution);
    PyEval_RestoreThread(python);
    return usable ? describe(data, &samples, &solution)
                  : PyErr_Format(PyExc_ValueError, "X is constant, or has a NaN or an infinity");
}

static PyObject *separate(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    FabIcaSettings settings = fab_ica_defaults();
    g_autoptr(PyObject) data = read_arguments(arguments, keywords, &settings);
    Py_buffer view;

    if (!data || PyObject_GetBuffer(data, &view, PyBUF_CONTIG_RO) < 0)
        return NULL;
    PyObject *separation = separate_view(data, &view, &settings);
    PyBuffer_Release(&view);
    return separation;
}

gboolean fab_py_add_separate(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"separate", FAB_PY_METHOD(separate),
         "separate(X, n_components=None, *, algorithm='fastica', nonlinearity='tanh',"
         " deflation=False, max_iter=500, tol=0.0005, random_state=None)\n--\n\n"
         "Independent component analysis, which gives a Separation.\n\n"
         "X is (n_samples, n_features), or a picture of (height, width, n_features). A feature\n"
         "that repeats others adds no component. The algorithms are 'fastica', 'infomax',\n"
         "'extended-infomax' and 'natural-gradient'. FastICA's nonlinearities are 'tanh',\n"
         "'gaussian' and 'cubic'. The same random_state gives the same result, and None is 0."},
        {}};
    static PyStructSequence_Field fields[] = {
        {"sources", "X's shape with the components last, each of unit variance"},
        {"components", "The unmixing: sources = (X - mean) @ components.T"},
        {"mixing", "Its pseudo-inverse"},
        {"mean", "Of each feature"},
        {"n_iter", "The search's iterations"},
        {"converged", "Whether it ended within tol"},
        {}};
    static PyStructSequence_Desc separation = {"fabricinspect.Separation", "What separate() found.",
                                               fields, G_N_ELEMENTS(fields) - 1};

    separation_type = PyStructSequence_NewType(&separation);
    return separation_type && PyModule_AddType(module, separation_type) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
