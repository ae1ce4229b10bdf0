#include "features/onnx/output.h"

#include "base/half.h"
#include "base/limits.h"
#include "features/grid_pooling.h"

/* A class token, and registers or a token of distillation. */
enum { MOST_EXTRA_TOKENS = 9 };
/* Patches' sides, from the most common. */
static const int PATCHES[] = {16, 14, 32, 8, 28, 4, 7, 64};

static bool is_floats(OnnxTensor tensor) {
    return tensor.type == ONNX_FLOAT || tensor.type == ONNX_HALF;
}

bool onnx_output_choose(int *index, const OnnxSession *session, const OnnxNotes *notes,
                        GError **error) {
    g_autoptr(GString) names = g_string_new("");
    const OnnxTensor *outputs = (const void *)session->outputs->data;
    *index = -1;
    for (int i = 0; i < (int)session->outputs->len; i++) {
        const char *name = session->output_names->pdata[i];
        if (!is_floats(outputs[i]))
            continue;
        g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", name);
        if (*notes->output ? g_str_equal(name, notes->output)
                           : *index < 0 || outputs[i].axes > outputs[*index].axes)
            *index = i;
    }
    if (names->len == 0)
        return fail(error, ERROR_USAGE, "%s has no output of floats; export it with its features",
                    session->path);
    return *index >= 0 || fail(error, ERROR_USAGE, "%s has no output '%s'; name one of %s",
                               session->path, notes->output, names->str);
}

static bool split_tokens(OnnxOutput *output, int tokens, const OnnxInput *input, int patch) {
    const int64_t *shape = input->tensor.shape;
    int down = (int)shape[input->down] / patch, across = (int)shape[input->across] / patch;
    int frames = (int)shape[input->time];
    for (int times = frames; times > 0 && down * across > 0; times--) {
        int64_t extra = tokens - (int64_t)times * down * across;
        if (frames % times == 0 && extra >= 0 && extra <= MOST_EXTRA_TOKENS &&
            extra <= down * across) {
            *output = (OnnxOutput){(int)extra, times, down, across, output->channels};
            return true;
        }
    }
    return false;
}

/* Tokens that no grid of patches explains are averaged. */
static OnnxOutput plan_tokens(int tokens, int channels, const OnnxInput *input, int patch) {
    OnnxOutput output = {0, tokens, 1, 1, channels};
    bool split = patch && split_tokens(&output, tokens, input, patch);
    for (size_t i = 0; !split && i < G_N_ELEMENTS(PATCHES); i++)
        split = split_tokens(&output, tokens, input, PATCHES[i]);
    return output;
}

/* Whether those sides are the input's, shrunk alike. */
static bool is_map(const int64_t *sides, const OnnxInput *input) {
    int64_t down = input->tensor.shape[input->down], across = input->tensor.shape[input->across];
    return sides[0] <= down && sides[1] <= across &&
           llabs(sides[0] * across - sides[1] * down) < down + across;
}

static bool plan_map(OnnxOutput *output, OnnxTensor result, const OnnxInput *input) {
    const int64_t *end = result.shape + result.axes;
    int times = result.axes == 5;
    bool first = is_map(end - 2, input), last = is_map(end - 3, input);
    if (first && last)
        first = input->colour < input->down;
    if (first)
        *output = (OnnxOutput){
            0, times ? (int)end[-3] : 1, (int)end[-2], (int)end[-1], (int)result.shape[1], true};
    else
        *output =
            (OnnxOutput){0, times ? (int)end[-4] : 1, (int)end[-3], (int)end[-2], (int)end[-1]};
    return first || last;
}

static bool plan(OnnxOutput *output, OnnxTensor result, const OnnxInput *input, int patch) {
    size_t count = onnx_count(result);
    if (count == 0 || count > G_MAXINT || (result.axes > 1 && result.shape[0] != 1))
        return false;
    for (int axis = 0; axis < result.axes; axis++)
        if ((size_t)result.shape[axis] == count) {
            *output = (OnnxOutput){0, 1, 1, 1, (int)count};
            return true;
        }
    if (result.axes == 3) {
        *output = plan_tokens((int)result.shape[1], (int)result.shape[2], input, patch);
        return true;
    }
    return (result.axes == 4 || (result.axes == 5 && input->time)) &&
           plan_map(output, result, input);
}

bool onnx_output_plan(OnnxOutput *output, OnnxTensor result, const OnnxInput *input, int patch,
                      const char *path, GError **error) {
    g_autofree char *shape = onnx_shape_new(result);
    if (!plan(output, result, input, patch))
        return fail(error, ERROR_USAGE,
                    "%s gives the shape %s; export it with a vector [1, C], tokens [1, N, C] or a "
                    "map [1, C, H, W]",
                    path, shape);
    return output->channels <= LIMIT_COLUMNS / 2 ||
           fail(error, ERROR_LIMIT, "%s gives the shape %s; export it with at most %d channels",
                path, shape, LIMIT_COLUMNS / 2);
}

static int cells_of(OnnxOutput output, int grid) {
    return output.down * output.across > 1 ? grid * grid : 0;
}

int onnx_output_columns(OnnxOutput output, int grid) {
    return (int)MIN((1 + (int64_t)cells_of(output, grid)) * output.channels, G_MAXINT);
}

static void add_token(OnnxOutput output, OnnxTensor result, size_t token, float share,
                      float *mean) {
    size_t tokens = output.extra + (size_t)output.times * output.down * output.across;
    size_t at = output.channels_first ? token : token * output.channels;
    for (int c = 0; c < output.channels; c++, at += output.channels_first ? tokens : 1)
        mean[c] += share * (result.type == ONNX_FLOAT
                                ? ((const float *)result.values)[at]
                                : half_to_float(((const uint16_t *)result.values)[at]));
}

static void pool_cell(OnnxOutput output, OnnxTensor result, int cell, int grid, float *mean) {
    size_t token = output.extra;
    for (int time = 0; time < output.times; time++)
        for (int y = 0; y < output.down; y++)
            for (int x = 0; x < output.across; x++, token++) {
                float share = cell_share(cell / grid, grid, y, output.down) *
                              cell_share(cell % grid, grid, x, output.across);
                if (share > 0)
                    add_token(output, result, token, share / (float)output.times, mean);
            }
}

void onnx_output_pool(OnnxOutput output, OnnxTensor result, int grid, float *row) {
    memset(row, 0, onnx_output_columns(output, grid) * sizeof *row);
    if (output.extra)
        add_token(output, result, 0, 1, row);
    else
        pool_cell(output, result, 0, 1, row);
    for (int cell = 0; cell < cells_of(output, grid); cell++)
        pool_cell(output, result, cell, grid, row + (size_t)(1 + cell) * output.channels);
}
