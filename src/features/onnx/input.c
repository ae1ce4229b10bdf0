#include "features/onnx/input.h"

#include "base/limits.h"

#include <string.h>

/* For a model that leaves these open, with notes that do not say. */
enum { USUAL_SIDE = 224, USUAL_FRAMES = 16 };

/* Pictures are NCHW or NHWC, and clips NTCHW (`transformers`), NCTHW (torchvision) or NTHWC. */
static bool find_axes(OnnxInput *input) {
    static const struct {
        int axes, time, colour, down;
    } orders[] = {{4, 0, 1, 2}, {4, 0, 3, 1}, {5, 1, 2, 3}, {5, 2, 1, 3}, {5, 1, 4, 2}};
    const OnnxTensor *tensor = &input->tensor;
    for (int open = 0; open < 2; open++)
        for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
            int64_t colours = tensor->shape[orders[i].colour];
            if (tensor->axes != orders[i].axes || (open ? colours >= 0 : colours != 3))
                continue;
            *input = (OnnxInput){*tensor, orders[i].time, orders[i].colour, orders[i].down,
                                 orders[i].down + 1};
            return true;
        }
    return false;
}

static bool check_input(OnnxInput *input, const OnnxSession *session, GError **error) {
    if (session->inputs->len != 1)
        return fail(error, ERROR_USAGE,
                    "%s has %u inputs; export the part that takes only the pictures", session->path,
                    session->inputs->len);
    OnnxTensor tensor = input->tensor = g_array_index(session->inputs, OnnxTensor, 0);
    g_autofree char *shape = onnx_shape_new(tensor);
    if (!find_axes(input) || tensor.shape[0] > 1)
        return fail(
            error, ERROR_USAGE,
            "%s takes the shape %s; export it for one RGB picture, such as [1, 3, 224, 224], "
            "or for one clip, such as [1, 16, 3, 224, 224]",
            session->path, shape);
    return tensor.type == ONNX_FLOAT || tensor.type == ONNX_HALF || tensor.type == ONNX_UINT8 ||
           fail(error, ERROR_USAGE, "%s takes neither float32, float16 nor uint8; export it so",
                session->path);
}

/* The model's own length, else the wanted, the noted or the usual. False when the first two differ.
 */
static bool settle(int64_t *length, int *wanted, int noted, int usual) {
    if (*length < 0)
        *length = *wanted ? *wanted : noted ? noted : usual;
    bool agree = !*wanted || *wanted == *length;
    *wanted = (int)MIN(*length, LIMIT_PIXELS);
    return agree;
}

bool onnx_input_plan(OnnxInput *input, const OnnxSession *session, const OnnxNotes *notes,
                     BackboneOptions *options, GError **error) {
    if (!check_input(input, session, error))
        return false;
    int64_t *shape = input->tensor.shape;
    FrameSize *size = &options->size;
    shape[0] = 1;
    shape[input->colour] = 3;
    bool agree = settle(&shape[input->across], &size->width, notes->size.width, USUAL_SIDE);
    agree &= settle(&shape[input->down], &size->height, notes->size.height, USUAL_SIDE);
    if (!agree)
        return fail(error, ERROR_USAGE, "%s takes only pictures of %dx%d; leave out --size",
                    session->path, size->width, size->height);
    int frames = 1;
    if (input->time) {
        frames = options->clip;
        settle(&shape[input->time], &frames, notes->frames, USUAL_FRAMES);
    }
    options->clip = frames;
    double pixels = (double)frames * size->width * size->height;
    if (pixels < 1 || pixels > LIMIT_PIXELS || frames > BACKBONE_LONGEST_CLIP)
        return fail(error, ERROR_LIMIT,
                    "%s takes %d frames of %dx%d; export it for 1 to %d frames, and at most %d "
                    "pixels in all",
                    session->path, frames, size->width, size->height, BACKBONE_LONGEST_CLIP,
                    LIMIT_PIXELS);
    input->scale = notes->scale;
    return notes->has_scale || input->tensor.type == ONNX_UINT8 ||
           onnx_notes_ask(session->path, error);
}

/* To the nearest, for a value that a half can hold. */
static uint16_t half_of(float value) {
    float moved = fabsf(value) * 0x1p-112F;
    uint32_t bits = 0;
    memcpy(&bits, &moved, sizeof bits);
    return (uint16_t)((value < 0 ? 0x8000 : 0) | (bits + 0x1000) >> 13);
}

static size_t stride_of(OnnxTensor tensor, int axis) {
    size_t stride = 1;
    while (++axis < tensor.axes)
        stride *= tensor.shape[axis];
    return stride;
}

static void fill_colour(const OnnxInput *input, const uint8_t *frame, int colour, size_t first,
                        void *values) {
    OnnxTensor tensor = input->tensor;
    size_t pixels = tensor.shape[input->down] * tensor.shape[input->across];
    size_t stride = stride_of(tensor, input->across);
    for (size_t pixel = 0, at = first; pixel < pixels; pixel++, at += stride) {
        uint8_t level = frame[3 * pixel + colour];
        if (tensor.type == ONNX_UINT8) {
            ((uint8_t *)values)[at] = level;
            continue;
        }
        float value =
            ((float)level / UINT8_MAX - input->scale.mean[colour]) / input->scale.deviation[colour];
        if (tensor.type == ONNX_FLOAT)
            ((float *)values)[at] = value;
        else
            ((uint16_t *)values)[at] = half_of(value);
    }
}

void onnx_input_fill(const OnnxInput *input, const uint8_t *frames, void *values) {
    OnnxTensor tensor = input->tensor;
    size_t bytes = 3 * tensor.shape[input->down] * tensor.shape[input->across];
    for (int frame = 0; frame < tensor.shape[input->time]; frame++)
        for (int colour = 0; colour < 3; colour++)
            fill_colour(input, frames + frame * bytes, colour,
                        frame * stride_of(tensor, input->time) +
                            colour * stride_of(tensor, input->colour),
                        values);
}
