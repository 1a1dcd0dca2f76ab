/* Result and Defect. The arrays are as large as the frame, so each is made when first asked for. */
#include "module.h"

typedef struct {
    PyObject base;
    FabFindings *findings;
    FabSaliency *saliency;
    PyObject *mask, *scores;
} Result;

static PyTypeObject result_type, *defect_type;

#define FINDINGS (((Result *)self)->findings)
#define INSPECTED (FINDINGS->verdict == FAB_VERDICT_INSPECTED)
#define BOX(box) (box).x, (box).y, (box).width, (box).height

PyObject *fab_py_result_new(FabFindings *findings, FabSaliency *saliency)
{
    Result *self = (Result *)PyType_GenericAlloc(&result_type, 0);

    if (self) {
        self->findings = fab_findings_ref(findings);
        self->saliency = fab_saliency_ref(saliency);
    }
    return (PyObject *)self;
}

static void dealloc(PyObject *object)
{
    Result *self = (Result *)object;

    fab_findings_unref(self->findings);
    fab_saliency_unref(self->saliency);
    Py_XDECREF(self->mask);
    Py_XDECREF(self->scores);
    PyObject_Free(self);
}

static PyObject *get_inspected(PyObject *self, void *unused)
{
    return PyBool_FromLong(INSPECTED);
}

static PyObject *get_clean(PyObject *self, void *unused)
{
    return PyBool_FromLong(INSPECTED && FINDINGS->defect_count == 0);
}

static PyObject *get_reason(PyObject *self, void *unused)
{
    return Py_BuildValue("s", INSPECTED ? NULL : fab_verdict_name(FINDINGS->verdict));
}

static PyObject *get_score(PyObject *self, void *unused)
{
    return INSPECTED ? PyFloat_FromDouble(FINDINGS->score) : Py_NewRef(Py_None);
}

/* Takes the item. Drops the list if anything fails. */
static void append(PyObject **list, PyObject *item)
{
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *get_defects(PyObject *self, void *unused)
{
    PyObject *list = PyList_New(0);

    for (int i = 0; list && i < FINDINGS->defect_count; i++) {
        const FabDefect *defect = &FINDINGS->defects[i];
        append(&list, PyObject_CallFunction((PyObject *)defect_type, "((iiiiid))", BOX(defect->box),
                                            defect->area, (double)defect->score));
    }
    return list;
}

static PyObject *get_doubts(PyObject *self, void *unused)
{
    PyObject *list = PyList_New(0);

    for (int i = 0; list && i < FINDINGS->condition.doubt_count; i++) {
        const FabDoubt *doubt = &FINDINGS->condition.doubts[i];
        append(&list, Py_BuildValue("s(iiii)", fab_doubt_name(doubt->cause), BOX(doubt->box)));
    }
    return list;
}

static PyObject *get_notices(PyObject *self, void *unused)
{
    PyObject *list = PyList_New(0);

    for (guint notice = 1; list && notice <= FINDINGS->notices; notice <<= 1)
        if (FINDINGS->notices & notice)
            append(&list, PyUnicode_FromString(fab_notice_name(notice)));
    return list;
}

static PyObject *get_cloth(PyObject *self, void *unused)
{
    return Py_BuildValue("iiii", BOX(FINDINGS->cloth));
}

static PyObject *get_mask(PyObject *self, void *unused)
{
    PyObject **mask = &((Result *)self)->mask;
    void *data = NULL;

    if (!*mask && (*mask = fab_py_array_new("bool", FINDINGS->height, FINDINGS->width, 0, &data))) {
        guint8 *pixels = data;
        fab_findings_draw_mask(FINDINGS, pixels);
        for (gsize i = 0, count = (gsize)FINDINGS->width * FINDINGS->height; i < count; i++)
            pixels[i] &= 1;
    }
    return Py_XNewRef(*mask);
}

static PyObject *get_saliency(PyObject *self, void *unused)
{
    PyObject **scores = &((Result *)self)->scores;
    const int width = FINDINGS->width;
    const float sensitivity = FINDINGS->sensitivity;
    void *data = NULL;

    if (!*scores && (*scores = fab_py_array_new("float32", FINDINGS->height, width, 0, &data)))
        for (int y = 0; y < FINDINGS->height; y++) {
            float *row = (float *)data + (gsize)y * width;
            fab_saliency_read(((Result *)self)->saliency, 0, y, width, row);
            for (int x = 0; x < width; x++)
                row[x] *= sensitivity;
        }
    return Py_XNewRef(*scores);
}

static PyObject *annotate(PyObject *self, PyObject *pixels)
{
    const int width = FINDINGS->width, height = FINDINGS->height;
    g_auto(FabPyFrame) frame = {};
    void *data = NULL;

    if (!fab_py_frame_init(&frame, pixels))
        return NULL;
    if (frame.image.width != width || frame.image.height != height)
        return PyErr_Format(PyExc_ValueError, "this result is for a frame of %dx%d, not %dx%d",
                            width, height, frame.image.width, frame.image.height);
    PyObject *picture = fab_py_array_new("uint8", height, width, 3, &data);
    if (picture) {
        PyThreadState *python = PyEval_SaveThread();
        fab_findings_annotate(FINDINGS, &frame.image, data);
        PyEval_RestoreThread(python);
    }
    return picture;
}

static PyObject *represent(PyObject *self)
{
    g_autofree char *text = INSPECTED ? g_strdup_printf("<Result: score %.2f, defects: %d>",
                                                        FINDINGS->score, FINDINGS->defect_count)
                                      : g_strdup_printf("<Result: not inspected, %s>",
                                                        fab_verdict_name(FINDINGS->verdict));

    return PyUnicode_FromString(text);
}

static PyTypeObject result_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "fabricinspect.Result",
    .tp_doc = "What was found in one frame, in that frame's pixels.",
    .tp_basicsize = sizeof(Result),
    .tp_dealloc = dealloc,
    .tp_repr = represent,
    .tp_methods = (PyMethodDef[]){{"annotate", annotate, METH_O,
                                   "annotate($self, frame, /)\n--\n\n"
                                   "A copy of the frame in 8-bit RGB, with the defects drawn."},
                                  {}},
    .tp_getset =
        (PyGetSetDef[]){
            {"inspected", get_inspected, NULL, "Whether the frame could be judged."},
            {"clean", get_clean, NULL, "Whether it was judged, all seen well, and has no defect."},
            {"reason", get_reason, NULL, "Why it was not judged, such as 'too-dark'; or None."},
            {"score", get_score, NULL, "The frame's highest, or None if it was not judged."},
            {"defects", get_defects, NULL, "Each Defect, the highest score first."},
            {"doubts", get_doubts, NULL, "The reason and box of each place not seen well."},
            {"notices", get_notices, NULL, "Names of what is amiss and is no defect."},
            {"cloth", get_cloth, NULL, "(x, y, width, height) around what was inspected."},
            {"mask", get_mask, NULL, "Booleans of the frame's size, true on the defects."},
            {"saliency", get_saliency, NULL, "Each pixel's score; 0 where nothing was inspected."},
            {}},
};

gboolean fab_py_add_result(PyObject *module)
{
    static PyStructSequence_Field fields[] = {{"x", "Of its box's left edge"},
                                              {"y", "Of its box's top"},
                                              {"width", "Of its box"},
                                              {"height", "Of its box"},
                                              {"area", "Its pixels in the mask"},
                                              {"score", "Its highest, which is over 1"},
                                              {}};
    static PyStructSequence_Desc defect = {"fabricinspect.Defect", "One defect in one frame.",
                                           fields, G_N_ELEMENTS(fields) - 1};

    defect_type = PyStructSequence_NewType(&defect);
    return defect_type && PyModule_AddType(module, defect_type) == 0 &&
           PyModule_AddType(module, &result_type) == 0;
}
