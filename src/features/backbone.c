#include "features/backbone.h"

#include "base/files.h"
#include "base/limits.h"

#include <math.h>
#include <string.h>

/* Past this a picture is squeezed, so that a strip of a picture still fills the grid. */
static const double WIDEST_ASPECT = 4;

struct Backbone {
    const BackboneKind *kind;
    void *model;
    int columns;
};

struct BackboneStream {
    const BackboneKind *kind;
    void *state;
};

static const BackboneKind *(*const kinds[])(void) = {basic_backbone, dinov2_backbone};

static bool is_onnx(const char *name) {
    return path_has_extension(name, ".onnx") && !g_file_test(name, G_FILE_TEST_IS_DIR);
}

/* Any other name is taken for a folder that holds a DINOv2 model. */
static const BackboneKind *kind_of(const char *name) {
    if (is_onnx(name))
        return onnx_backbone();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(kinds[i]()->name, name) == 0)
            return kinds[i]();
    return dinov2_backbone();
}

bool backbone_is_built_in(const char *name) {
    return !is_onnx(name) && strcmp(kind_of(name)->name, name) == 0;
}

static bool check_name(const char *name, GError **error) {
    if (backbone_is_built_in(name) || g_file_test(name, G_FILE_TEST_IS_DIR))
        return true;
    if (is_onnx(name))
        return g_file_test(name, G_FILE_TEST_IS_REGULAR) ||
               fail(error, ERROR_USAGE, "the backbone %s is missing; give --backbone its path",
                    name);
    const char *names[G_N_ELEMENTS(kinds) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        names[i] = kinds[i]()->name;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_autofree char *near = suggestion_new(name, names, G_N_ELEMENTS(kinds));
    return fail(
        error, ERROR_USAGE,
        "'%s' is neither a backbone nor a folder%s; give --backbone one of %s, an .onnx file, or a "
        "folder that holds a DINOv2 model",
        name, near, list);
}

char *backbone_checksum_new(const char *name, GError **error) {
    return check_name(name, error) ? kind_of(name)->checksum_new(name, error) : NULL;
}

static int nearest_multiple(double value, int unit) {
    return unit * (int)fmax(1, round(value / unit));
}

static bool check_device(const char *name, BackboneOptions options, GError **error) {
    return !options.cuda || is_onnx(name) ||
           fail(error, ERROR_USAGE,
                "%s runs only on the processor; --device cuda takes --backbone FILE.onnx", name);
}

bool backbone_choose(const char *name, double aspect, BackboneOptions *options, GError **error) {
    const BackboneKind *kind = kind_of(name);
    if (!check_device(name, *options, error))
        return false;
    if (kind->choose)
        return kind->choose(name, options, error);
    FrameSize wanted = options->size;
    double stretch = sqrt(fmin(fmax(aspect, 1 / WIDEST_ASPECT), WIDEST_ASPECT));
    options->size = (FrameSize){
        nearest_multiple(wanted.width ? wanted.width : kind->side * stretch, kind->unit),
        nearest_multiple(wanted.width ? wanted.height : kind->side / stretch, kind->unit)};
    return true;
}

static bool check_options(BackboneOptions options, GError **error) {
    FrameSize size = options.size;
    if (size.width < 1 || size.height < 1 || (int64_t)size.width * size.height > LIMIT_PIXELS)
        return fail(error, ERROR_LIMIT,
                    "a backbone cannot take frames of %dx%d, only from 1 to %d pixels; try 224x224",
                    size.width, size.height, LIMIT_PIXELS);
    return (options.grid >= 1 && (int64_t)options.grid * options.grid <= LIMIT_COLUMNS) ||
           fail(error, ERROR_LIMIT,
                "a backbone cannot pool over a grid of %d, only over 1 to %d cells; try %d",
                options.grid, LIMIT_COLUMNS, DEFAULT_BACKBONE_GRID);
}

Backbone *backbone_open(const char *name, BackboneOptions options, Job *job, GError **error) {
    if (!check_name(name, error) || !check_options(options, error) ||
        !check_device(name, options, error))
        return NULL;
    g_autoptr(Backbone) backbone = g_new0(Backbone, 1);
    backbone->kind = kind_of(name);
    backbone->model = backbone->kind->open(name, options, &backbone->columns, job, error);
    bool open = backbone->model &&
                (backbone->columns <= LIMIT_COLUMNS ||
                 fail(error, ERROR_LIMIT,
                      "a grid of %d makes %d columns, over the limit of %d; use a coarser one",
                      options.grid, backbone->columns, LIMIT_COLUMNS));
    return open ? g_steal_pointer(&backbone) : NULL;
}

void backbone_free(Backbone *backbone) {
    if (backbone && backbone->model)
        backbone->kind->free(backbone->model);
    g_free(backbone);
}

int backbone_columns(const Backbone *backbone) {
    return backbone->columns;
}

BackboneStream *backbone_stream_new(const Backbone *backbone, GError **error) {
    g_autoptr(BackboneStream) stream = g_new0(BackboneStream, 1);
    stream->kind = backbone->kind;
    stream->state = backbone->kind->stream_new(backbone->model, error);
    return stream->state ? g_steal_pointer(&stream) : NULL;
}

void backbone_stream_free(BackboneStream *stream) {
    if (stream && stream->state)
        stream->kind->stream_free(stream->state);
    g_free(stream);
}

bool backbone_stream_next(BackboneStream *stream, BackboneFrame frame, float *row, GError **error) {
    return stream->kind->next(stream->state, frame, row, error);
}
