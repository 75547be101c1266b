/*
 * rdmakafka._native: the C library's calls, one for one. _native.pyi describes them.
 *
 * The GIL guards a handle. A call that lets go of it counts itself in the handle first, so that the
 * sender is never freed under it. Python keeps each such call short, and repeats it.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <pthread.h>

#include "lifecycle.h"

enum {
    SHORT_COPY_BYTES = 16 << 10, /* letting go of the GIL would cost more than this copy */
};

struct handle {
    PyObject base;
    rdmakafka_sender *sender; /* NULL once closed */
    unsigned long forks;      /* when it was opened */
    bool sealed;
    int calls; /* under way without the GIL */
    int sends; /* those of them that may add a record */
};

static unsigned long forks;
static PyObject *error_for; /* makes the exception for an errno value and a text */

static void count_fork(void) { forks++; }

static PyObject *decode(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *raise_error(int code, const char *text) {
    PyObject *error = PyObject_CallFunction(error_for, "iN", code, decode(text));
    if (error != NULL) {
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
        Py_DECREF(error);
    }
    return NULL;
}

static PyObject *none_or_raise(int code) {
    return code == 0 ? Py_NewRef(Py_None) : raise_error(code, rdmakafka_error());
}

static bool is_ours(const struct handle *handle) {
    if (handle->forks != forks) {
        raise_error(EBADF, "This sender belongs to the parent process. Open one after the fork.");
    }
    return handle->forks == forks;
}

/* Run no Python code between this and the library's call: it could close the sender. */
static bool is_open(const struct handle *handle, bool to_send) {
    if (!is_ours(handle)) {
        return false;
    }
    if (handle->sender == NULL || (to_send && handle->sealed)) {
        raise_error(EBADF, "This sender is closed.");
        return false;
    }
    return true;
}

static PyThreadState *begin_call(struct handle *handle) {
    handle->calls++;
    return PyEval_SaveThread();
}

static void end_call(struct handle *handle, PyThreadState *state) {
    PyEval_RestoreThread(state);
    handle->calls--;
}

static void await_zero(const int *count) {
    while (*count > 0) {
        PyThreadState *state = PyEval_SaveThread();
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        PyEval_RestoreThread(state);
    }
}

/* These readers borrow from objects that cannot change. Each returns false after raising. */

static bool read_text(PyObject *object, const char *what, const char **text) {
    if (!PyUnicode_Check(object)) {
        PyErr_Format(PyExc_TypeError, "%s must be str, not %s.", what, Py_TYPE(object)->tp_name);
        return false;
    }
    Py_ssize_t size = 0;
    *text = PyUnicode_AsUTF8AndSize(object, &size);
    if (*text != NULL && strlen(*text) != (size_t)size) {
        PyErr_Format(PyExc_ValueError, "%s cannot hold a NUL character.", what);
        return false;
    }
    return *text != NULL;
}

static bool read_bytes(PyObject *object, const void **start, size_t *size) {
    char *bytes = NULL;
    Py_ssize_t length = 0;
    if (object != Py_None && PyBytes_AsStringAndSize(object, &bytes, &length) < 0) {
        return false;
    }
    *start = bytes;
    *size = (size_t)length;
    return true;
}

static bool read_number(PyObject *object, const char *what, int64_t most, int64_t *number) {
    int overflow = 0;
    *number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (*number >= 0 && *number <= most) {
        return true;
    }
    PyErr_Format(PyErr_Occurred() != NULL ? PyExc_TypeError : PyExc_ValueError,
                 "%s must be a whole number from 0 to %lld.", what, (long long)most);
    return false;
}

/* The caller frees fields->headers, after a failure too. */
static bool read_headers(PyObject *pairs, struct rdmakafka_fields *fields) {
    Py_ssize_t count = PyTuple_Size(pairs);
    if (count < 0) {
        return false;
    }
    struct rdmakafka_header *headers = PyMem_Calloc((size_t)count, sizeof *headers);
    if (headers == NULL) {
        PyErr_NoMemory();
        return false;
    }
    fields->headers = headers;
    fields->header_count = (size_t)count;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *name = NULL;
        PyObject *value = NULL;
        if (!PyArg_UnpackTuple(PyTuple_GetItem(pairs, i), "header", 2, 2, &name, &value) ||
            !read_text(name, "A header's name", &headers[i].name) ||
            !read_bytes(value, &headers[i].value, &headers[i].value_size)) {
            return false;
        }
    }
    return true;
}

enum send_argument { VALUE, KEY, HEADERS, TIMESTAMP, TOPIC, PARTITION, COPY, TIMEOUT, ARGUMENTS };

static bool read_fields(PyObject *const *args, struct rdmakafka_fields *fields) {
    if (args[TIMESTAMP] != Py_None) {
        fields->flags |= RDMAKAFKA_HAS_TIMESTAMP;
        if (!read_number(args[TIMESTAMP], "timestamp", INT64_MAX, &fields->timestamp_ms)) {
            return false;
        }
    }
    if (args[PARTITION] != Py_None) {
        int64_t partition = 0;
        if (!read_number(args[PARTITION], "partition", INT32_MAX, &partition)) {
            return false;
        }
        fields->flags |= RDMAKAFKA_HAS_PARTITION;
        fields->partition = (int32_t)partition;
    }
    return read_bytes(args[KEY], &fields->key, &fields->key_size) &&
           (args[TOPIC] == Py_None || read_text(args[TOPIC], "topic", &fields->topic)) &&
           (args[HEADERS] == Py_None || read_headers(args[HEADERS], fields));
}

static PyObject *send_record(struct handle *handle, const Py_buffer *value,
                             const struct rdmakafka_fields *fields, bool copy, int timeout_ms) {
    rdmakafka_sender *sender = handle->sender;
    bool brief = timeout_ms == 0 && (!copy || value->len <= SHORT_COPY_BYTES);
    handle->sends++;
    PyThreadState *state = brief ? NULL : begin_call(handle);
    uint64_t number = 0;
    int code = (copy ? rdmakafka_send : rdmakafka_send_zero_copy)(
        sender, value->buf, (size_t)value->len, fields, timeout_ms, &number);
    if (!brief) {
        end_call(handle, state);
    }
    handle->sends--;
    return code == 0 || code == EAGAIN ? PyLong_FromUnsignedLongLong(number) : none_or_raise(code);
}

static PyObject *handle_send(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    if (count != ARGUMENTS) {
        return PyErr_Format(PyExc_TypeError, "send takes %d arguments.", ARGUMENTS);
    }
    struct handle *handle = (struct handle *)self;
    struct rdmakafka_fields fields = {0};
    Py_buffer value = {0};
    int64_t timeout_ms = 0;
    PyObject *number = NULL;
    if (read_fields(args, &fields) && read_number(args[TIMEOUT], "timeout", INT_MAX, &timeout_ms) &&
        (args[VALUE] == Py_None || PyObject_GetBuffer(args[VALUE], &value, PyBUF_SIMPLE) == 0) &&
        is_open(handle, true)) {
        if (value.buf == NULL && args[VALUE] != Py_None) {
            value.buf = ""; /* NULL would be a tombstone */
        }
        number = send_record(handle, &value, &fields, args[COPY] == Py_True, (int)timeout_ms);
    }
    PyBuffer_Release(&value);
    PyMem_Free((void *)fields.headers);
    return number;
}

static PyObject *handle_wait(PyObject *self, PyObject *args) {
    struct handle *handle = (struct handle *)self;
    unsigned long long number = 0;
    int timeout_ms = 0;
    if (!PyArg_ParseTuple(args, "Ki", &number, &timeout_ms) || !is_open(handle, false)) {
        return NULL;
    }
    rdmakafka_sender *sender = handle->sender;
    PyThreadState *state = begin_call(handle);
    int code = rdmakafka_wait(sender, number, timeout_ms);
    end_call(handle, state);
    return none_or_raise(code == ETIMEDOUT ? 0 : code);
}

static PyObject *handle_take_report(PyObject *self, PyObject *reports) {
    struct handle *handle = (struct handle *)self;
    if (!is_open(handle, false)) {
        return NULL;
    }
    struct rdmakafka_report report;
    int code = rdmakafka_poll(handle->sender, 0, &report);
    if (code != 0) {
        return code == EAGAIN ? Py_NewRef(Py_False) : none_or_raise(code);
    }
    PyObject *item =
        Py_BuildValue("Kis", (unsigned long long)report.last, (int)report.outcome, report.reason);
    int result = item == NULL ? -1 : PyList_Append(reports, item);
    Py_XDECREF(item);
    return result < 0 ? NULL : Py_NewRef(Py_True);
}

static PyObject *change_region(PyObject *self, PyObject *args, bool add) {
    struct handle *handle = (struct handle *)self;
    Py_buffer memory;
    if (!PyArg_ParseTuple(args, "y*", &memory)) {
        return NULL;
    }
    PyObject *result = NULL;
    if (is_open(handle, true)) {
        rdmakafka_sender *sender = handle->sender;
        PyThreadState *state = begin_call(handle);
        int code = add ? rdmakafka_register(sender, memory.buf, (size_t)memory.len)
                       : rdmakafka_unregister(sender, memory.buf);
        end_call(handle, state);
        result = none_or_raise(code);
    }
    PyBuffer_Release(&memory);
    return result;
}

static PyObject *handle_register(PyObject *self, PyObject *args) {
    return change_region(self, args, true);
}

static PyObject *handle_unregister(PyObject *self, PyObject *args) {
    return change_region(self, args, false);
}

static PyObject *handle_statistic(PyObject *self, PyObject *args) {
    struct handle *handle = (struct handle *)self;
    int which = 0;
    if (!PyArg_ParseTuple(args, "i", &which) || !is_open(handle, false)) {
        return NULL;
    }
    uint64_t value = 0;
    int code = rdmakafka_statistic(handle->sender, (enum rdmakafka_statistic)which, &value);
    return code == 0 ? PyLong_FromUnsignedLongLong(value) : none_or_raise(code);
}

static PyObject *handle_trouble(PyObject *self, PyObject *Py_UNUSED(none)) {
    struct handle *handle = (struct handle *)self;
    if (!is_open(handle, false)) {
        return NULL;
    }
    char text[4096];
    int code = rdmakafka_trouble(handle->sender, text, sizeof text);
    return code == 0 ? decode(text) : none_or_raise(code);
}

static PyObject *handle_fileno(PyObject *self, PyObject *Py_UNUSED(none)) {
    struct handle *handle = (struct handle *)self;
    if (!is_open(handle, false)) {
        return NULL;
    }
    int fd = -1;
    int code = rdmakafka_fd(handle->sender, &fd);
    return code == 0 ? PyLong_FromLong(fd) : none_or_raise(code);
}

static PyObject *handle_check_process(PyObject *self, PyObject *Py_UNUSED(none)) {
    return is_ours((struct handle *)self) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *handle_seal(PyObject *self, PyObject *Py_UNUSED(none)) {
    struct handle *handle = (struct handle *)self;
    if (!is_ours(handle)) {
        return NULL;
    }
    handle->sealed = true;
    await_zero(&handle->sends);
    Py_RETURN_NONE;
}

static PyObject *handle_close(PyObject *self, PyObject *Py_UNUSED(none)) {
    struct handle *handle = (struct handle *)self;
    if (!is_ours(handle)) {
        return NULL;
    }
    rdmakafka_sender *sender = handle->sender;
    handle->sender = NULL;
    /* A second close counts this one as a call, and so returns only once the card has let go. */
    await_zero(&handle->calls);
    if (sender != NULL) {
        PyThreadState *state = begin_call(handle);
        rdmakafka_close(sender, 0, NULL);
        end_call(handle, state);
    }
    Py_RETURN_NONE;
}

static void handle_dealloc(PyObject *self) {
    struct handle *handle = (struct handle *)self;
    if (handle->forks == forks) {
        rdmakafka_close(handle->sender, 0, NULL);
    }
    PyObject_Free(self);
}

static PyMethodDef handle_methods[] = {
    {"send", (PyCFunction)(void (*)(void))handle_send, METH_FASTCALL, NULL},
    {"wait", handle_wait, METH_VARARGS, NULL},
    {"take_report", handle_take_report, METH_O, NULL},
    {"register", handle_register, METH_VARARGS, NULL},
    {"unregister", handle_unregister, METH_VARARGS, NULL},
    {"statistic", handle_statistic, METH_VARARGS, NULL},
    {"trouble", handle_trouble, METH_NOARGS, NULL},
    {"fileno", handle_fileno, METH_NOARGS, NULL},
    {"check_process", handle_check_process, METH_NOARGS, NULL},
    {"seal", handle_seal, METH_NOARGS, NULL},
    {"close", handle_close, METH_NOARGS, NULL},
    {0},
};

static PyTypeObject handle_type = {
    PyVarObject_HEAD_INIT(NULL, 0) /* it ends with a comma */
        .tp_name = "rdmakafka._native.Handle",
    .tp_basicsize = sizeof(struct handle),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = handle_dealloc,
    .tp_methods = handle_methods,
};

static bool signal_handler_raises(void *argument) {
    PyThreadState **state = argument;
    PyEval_RestoreThread(*state);
    bool raised = PyErr_CheckSignals() < 0;
    *state = PyEval_SaveThread();
    return raised;
}

static PyObject *open_with(const char *stream, const char *workers, const char *const *settings,
                           int timeout_ms) {
    struct handle *handle = (struct handle *)PyType_GenericAlloc(&handle_type, 0);
    if (handle == NULL) {
        return NULL;
    }
    handle->forks = forks;
    PyThreadState *state = PyEval_SaveThread();
    struct cancellation cancellation = {signal_handler_raises, (void *)&state};
    int code = sender_open(stream, workers, settings, timeout_ms, &cancellation, &handle->sender);
    PyEval_RestoreThread(state);
    if (code != 0) {
        Py_DECREF(handle);
        return code == ECANCELED ? NULL : none_or_raise(code);
    }
    return (PyObject *)handle;
}

static PyObject *native_open(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *stream = NULL;
    const char *workers = NULL;
    PyObject *texts = NULL;
    int timeout_ms = 0;
    if (!PyArg_ParseTuple(args, "ssO!i", &stream, &workers, &PyTuple_Type, &texts, &timeout_ms)) {
        return NULL;
    }
    Py_ssize_t count = PyTuple_Size(texts);
    const char **settings = (const char **)PyMem_Calloc((size_t)count + 1, sizeof *settings);
    if (settings == NULL) {
        return PyErr_NoMemory();
    }
    Py_ssize_t done = 0;
    while (done < count && read_text(PyTuple_GetItem(texts, done), "A setting", &settings[done])) {
        done++;
    }
    PyObject *handle = done == count ? open_with(stream, workers, settings, timeout_ms) : NULL;
    PyMem_Free((void *)settings);
    return handle;
}

static PyObject *native_address(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer memory;
    if (!PyArg_ParseTuple(args, "y*", &memory)) {
        return NULL;
    }
    PyObject *address = PyLong_FromVoidPtr(memory.buf);
    PyBuffer_Release(&memory);
    return address;
}

static PyObject *native_version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return decode(rdmakafka_version());
}

static PyMethodDef functions[] = {
    {"open", native_open, METH_VARARGS, NULL},
    {"address", native_address, METH_VARARGS, NULL},
    {"version", native_version, METH_NOARGS, NULL},
    {0},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "rdmakafka._native",
                                        .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *errors = PyImport_ImportModule("rdmakafka._errors");
    error_for = errors == NULL ? NULL : PyObject_GetAttrString(errors, "error_for");
    Py_XDECREF(errors);
    if (error_for == NULL) {
        return NULL;
    }
    if (pthread_atfork(NULL, NULL, count_fork) != 0) {
        return PyErr_NoMemory();
    }
    PyObject *module = PyModule_Create(&definition);
    if (module != NULL && PyModule_AddType(module, &handle_type) < 0) {
        Py_CLEAR(module);
    }
    return module;
}
