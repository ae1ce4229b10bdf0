#include "features/onnx/runtime.h"

#include <dlfcn.h>
#include <string.h>

enum { API_VERSION = 12, LOG_FATAL = 4, DEVICE_ALLOCATOR = 0, DEFAULT_MEMORY = 0 };

/* The API is a table of functions that only ever grows. These are the places of those that we
 * call, under the names of onnxruntime_c_api.h. */
enum {
    GET_ERROR_MESSAGE = 2,
    CREATE_ENV_WITH_CUSTOM_LOGGER = 4,
    DISABLE_TELEMETRY_EVENTS = 6,
    CREATE_SESSION = 7,
    RUN = 9,
    CREATE_SESSION_OPTIONS = 10,
    SET_INTRA_OP_NUM_THREADS = 24,
    SESSION_GET_INPUT_COUNT = 30, /* after each of these three comes the outputs' */
    SESSION_GET_INPUT_TYPE_INFO = 33,
    SESSION_GET_INPUT_NAME = 36,
    CREATE_TENSOR_WITH_DATA_AS_ORT_VALUE = 49,
    GET_TENSOR_MUTABLE_DATA = 51,
    CAST_TYPE_INFO_TO_TENSOR_INFO = 55,
    GET_TENSOR_ELEMENT_TYPE = 60,
    GET_DIMENSIONS_COUNT = 61,
    GET_DIMENSIONS = 62,
    GET_TYPE_INFO = 66,
    CREATE_CPU_MEMORY_INFO = 69,
    ALLOCATOR_FREE = 76,
    GET_ALLOCATOR_WITH_DEFAULT_OPTIONS = 78,
    RELEASE_STATUS = 93,
    RELEASE_SESSION = 95,
    RELEASE_VALUE = 96,
    RELEASE_TYPE_INFO = 98,
    RELEASE_SESSION_OPTIONS = 100,
    SESSION_OPTIONS_APPEND_EXECUTION_PROVIDER_CUDA_V2 = 204,
    CREATE_CUDA_PROVIDER_OPTIONS = 205,
    RELEASE_CUDA_PROVIDER_OPTIONS = 208,
};

typedef void (*Function)(void);
typedef struct {
    const Function *(*get_api)(uint32_t version);
    const char *(*get_version)(void);
} ApiBase;

/* Set once. The library is never unloaded. */
static struct {
    const Function *api;
    void *environment, *allocator, *memory;
} runtime;

/* `API(RUN, void *, ...)(session, ...)` is the function at a place, with those parameters. It
 * returns a status, which is NULL on success. */
#define API(place, ...) ((void *(*)(__VA_ARGS__))runtime.api[place])

static void release(int place, void *object) {
    if (object)
        ((void (*)(void *))runtime.api[place])(object);
}

/* Takes the status. The message is the runtime's alone, for the caller to put in its place. */
static bool succeeded(void *status, GError **error) {
    if (!status)
        return true;
    g_autofree char *message = g_strdup(API(GET_ERROR_MESSAGE, void *)(status));
    release(RELEASE_STATUS, status);
    return fail(error, ERROR_INPUT, "%s", g_strstrip(g_strdelimit(message, "\n", ' ')));
}

static void *library_open(GError **error) {
    const char *named = g_getenv("STEPWISE_ONNXRUNTIME"), *conda = g_getenv("CONDA_PREFIX");
    /* Its makers' builds otherwise report to them over the network, from the moment they load. */
    if (!g_getenv("ORT_DISABLE_TELEMETRY"))
        g_setenv("ORT_DISABLE_TELEMETRY", "1", false);
    if (named && *named) {
        void *library = dlopen(named, RTLD_NOW);
        if (!library)
            g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                        "cannot load ONNX Runtime (%s); correct STEPWISE_ONNXRUNTIME", dlerror());
        return library;
    }
    g_autofree char *in_conda =
        g_build_filename(conda ? conda : "/usr", "lib/libonnxruntime.so", NULL);
    const char *const names[] = {in_conda, "libonnxruntime.so.1", "libonnxruntime.so"};
    void *library = NULL;
    for (size_t i = 0; !library && i < G_N_ELEMENTS(names); i++)
        library = dlopen(names[i], RTLD_NOW);
    if (!library)
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "an .onnx backbone needs ONNX Runtime, which is not installed; `pip install "
                    "onnxruntime` beside stepwise's Python package, or set STEPWISE_ONNXRUNTIME to "
                    "the path of libonnxruntime.so");
    return library;
}

typedef void (*Logger)(void *, int, const char *, const char *, const char *, const char *);

/* Failures come back as a status too. */
static void stay_silent(void *user G_GNUC_UNUSED, int level G_GNUC_UNUSED,
                        const char *category G_GNUC_UNUSED, const char *id G_GNUC_UNUSED,
                        const char *place G_GNUC_UNUSED, const char *message G_GNUC_UNUSED) {
}

static bool start(GError **error) {
    void *library = library_open(error);
    if (!library)
        return false;
    const ApiBase *(*get_base)(void) = (const ApiBase *(*)(void))dlsym(library, "OrtGetApiBase");
    runtime.api = get_base ? get_base()->get_api(API_VERSION) : NULL;
    if (!runtime.api)
        return fail(error, ERROR_USAGE,
                    "the library that was loaded is not ONNX Runtime 1.%d or later; install a "
                    "newer one, or correct STEPWISE_ONNXRUNTIME",
                    API_VERSION);
    return succeeded(API(CREATE_ENV_WITH_CUSTOM_LOGGER, Logger, void *, int, const char *,
                         void **)(stay_silent, NULL, LOG_FATAL, "stepwise", &runtime.environment),
                     error) &&
           succeeded(API(DISABLE_TELEMETRY_EVENTS, void *)(runtime.environment), error) &&
           succeeded(API(GET_ALLOCATOR_WITH_DEFAULT_OPTIONS, void **)(&runtime.allocator), error) &&
           succeeded(API(CREATE_CPU_MEMORY_INFO, int, int,
                         void **)(DEVICE_ALLOCATOR, DEFAULT_MEMORY, &runtime.memory),
                     error);
}

static bool need_runtime(GError **error) {
    static GMutex starting;
    g_mutex_lock(&starting);
    bool started = runtime.memory || start(error);
    g_mutex_unlock(&starting);
    return started;
}

char *onnx_shape_new(OnnxTensor tensor) {
    GString *text = g_string_new("[");
    for (int axis = 0; axis < tensor.axes; axis++) {
        g_string_append(text, axis ? ", " : "");
        if (tensor.shape[axis] < 0)
            g_string_append_c(text, '?');
        else
            g_string_append_printf(text, "%" G_GINT64_FORMAT, tensor.shape[axis]);
    }
    return g_string_free(g_string_append_c(text, ']'), false);
}

size_t onnx_count(OnnxTensor tensor) {
    size_t count = 1;
    for (int axis = 0; axis < tensor.axes; axis++)
        count *= tensor.shape[axis];
    return count;
}

/* Takes the type's description. */
static bool describe(void *type, OnnxTensor *tensor, GError **error) {
    void *shape = NULL;
    size_t axes = 0;
    *tensor = (OnnxTensor){0};
    bool read = succeeded(API(CAST_TYPE_INFO_TO_TENSOR_INFO, void *, void **)(type, &shape), error);
    if (read && shape) {
        read =
            succeeded(API(GET_TENSOR_ELEMENT_TYPE, void *, int *)(shape, &tensor->type), error) &&
            succeeded(API(GET_DIMENSIONS_COUNT, void *, size_t *)(shape, &axes), error) &&
            succeeded(API(GET_DIMENSIONS, void *, int64_t *, size_t)(shape, tensor->shape,
                                                                     MIN(axes, ONNX_MOST_AXES)),
                      error);
        tensor->axes = (int)MIN(axes, ONNX_MOST_AXES);
    }
    release(RELEASE_TYPE_INFO, type);
    return read;
}

static bool list_ends(void *session, bool outputs, GPtrArray *names, GArray *tensors,
                      GError **error) {
    size_t count = 0;
    if (!succeeded(API(SESSION_GET_INPUT_COUNT + outputs, void *, size_t *)(session, &count),
                   error))
        return false;
    for (size_t i = 0; i < count; i++) {
        char *name = NULL;
        void *type = NULL;
        OnnxTensor tensor;
        if (!succeeded(API(SESSION_GET_INPUT_NAME + outputs, void *, size_t, void *,
                           char **)(session, i, runtime.allocator, &name),
                       error))
            return false;
        g_ptr_array_add(names, g_strdup(name));
        if (!succeeded(API(ALLOCATOR_FREE, void *, void *)(runtime.allocator, name), error) ||
            !succeeded(API(SESSION_GET_INPUT_TYPE_INFO + outputs, void *, size_t,
                           void **)(session, i, &type),
                       error) ||
            !describe(type, &tensor, error))
            return false;
        g_array_append_val(tensors, tensor);
    }
    return true;
}

static bool add_cuda(void *options, GError **error) {
    g_autoptr(GError) cause = NULL;
    void *cuda = NULL;
    bool added = succeeded(API(CREATE_CUDA_PROVIDER_OPTIONS, void **)(&cuda), &cause) &&
                 succeeded(API(SESSION_OPTIONS_APPEND_EXECUTION_PROVIDER_CUDA_V2, void *,
                               void *)(options, cuda),
                           &cause);
    release(RELEASE_CUDA_PROVIDER_OPTIONS, cuda);
    return added || fail(error, ERROR_USAGE,
                         "ONNX Runtime cannot use CUDA here (%s); install onnxruntime-gpu with the "
                         "CUDA and cuDNN that it names, or leave out --device cuda",
                         cause->message);
}

static bool load(OnnxSession *session, void *options, bool cuda, GError **error) {
    g_autoptr(GError) cause = NULL;
    bool loaded =
        succeeded(API(CREATE_SESSION, void *, const char *, void *,
                      void **)(runtime.environment, session->path, options, &session->session),
                  &cause) &&
        list_ends(session->session, false, session->input_names, session->inputs, &cause) &&
        list_ends(session->session, true, session->output_names, session->outputs, &cause);
    return loaded || fail(error, ERROR_USAGE,
                          "%s: ONNX Runtime cannot load it%s (%s); %sexport it again, or install a "
                          "newer ONNX Runtime",
                          session->path, cuda ? " with CUDA" : "", cause->message,
                          cuda ? "leave out --device cuda, " : "");
}

OnnxSession *onnx_session_open(const char *path, bool cuda, GError **error) {
    if (!need_runtime(error))
        return NULL;
    g_autoptr(OnnxSession) session = g_new(OnnxSession, 1);
    *session = (OnnxSession){g_strdup(path), g_ptr_array_new_with_free_func(g_free),
                             g_ptr_array_new_with_free_func(g_free),
                             g_array_new(false, false, sizeof(OnnxTensor)),
                             g_array_new(false, false, sizeof(OnnxTensor))};
    void *options = NULL;
    bool open = succeeded(API(CREATE_SESSION_OPTIONS, void **)(&options), error) &&
                succeeded(API(SET_INTRA_OP_NUM_THREADS, void *, int)(options, 1), error) &&
                (!cuda || add_cuda(options, error)) && load(session, options, cuda, error);
    release(RELEASE_SESSION_OPTIONS, options);
    return open ? g_steal_pointer(&session) : NULL;
}

void onnx_session_free(OnnxSession *session) {
    if (!session)
        return;
    release(RELEASE_SESSION, session->session);
    g_ptr_array_unref(session->input_names);
    g_ptr_array_unref(session->output_names);
    g_array_unref(session->inputs);
    g_array_unref(session->outputs);
    g_free(session->path);
    g_free(session);
}

bool onnx_run(const OnnxSession *session, OnnxTensor input, int output, OnnxResult *result,
              GError **error) {
    size_t each = input.type == ONNX_FLOAT ? sizeof(float) : input.type == ONNX_HALF ? 2 : 1;
    g_autoptr(GError) cause = NULL;
    void *given = NULL, *type = NULL;
    onnx_result_clear(result);
    bool ran =
        succeeded(API(CREATE_TENSOR_WITH_DATA_AS_ORT_VALUE, void *, void *, size_t, int64_t *,
                      size_t, int, void **)(runtime.memory, input.values, each * onnx_count(input),
                                            input.shape, input.axes, input.type, &given),
                  &cause) &&
        succeeded(API(RUN, void *, void *, void **, void **, size_t, void **, size_t,
                      void **)(session->session, NULL, session->input_names->pdata, &given, 1,
                               session->output_names->pdata + output, 1, &result->owner),
                  &cause) &&
        succeeded(API(GET_TYPE_INFO, void *, void **)(result->owner, &type), &cause) &&
        describe(type, &result->tensor, &cause) &&
        succeeded(
            API(GET_TENSOR_MUTABLE_DATA, void *, void **)(result->owner, &result->tensor.values),
            &cause);
    release(RELEASE_VALUE, given);
    g_autofree char *shape = ran ? NULL : onnx_shape_new(input);
    return ran ||
           fail(error, ERROR_USAGE,
                "%s fails on pictures of shape %s (%s); give the --size that it was exported "
                "with",
                session->path, shape, cause->message);
}

void onnx_result_clear(OnnxResult *result) {
    release(RELEASE_VALUE, result->owner);
    *result = (OnnxResult){0};
}
