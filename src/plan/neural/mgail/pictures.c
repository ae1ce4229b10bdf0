#include "plan/neural/mgail/pictures.h"

#include "math/linear.h"

static const char MEAN[] = "context.picture_mean", SCALE[] = "context.picture_scale";
/* Pictures that differ by less than this differ only by their compression. */
static const double LEAST_DEVIATION = 0.01;

bool picture_norm_find(const Tensors *tensors, PictureNorm *norm, GError **error) {
    *norm = (PictureNorm){0};
    return !tensors_find(tensors, MEAN).data ||
           (tensors_need(tensors, MEAN, 1, OBSERVATION_PIXELS, &norm->mean, error) &&
            tensors_need(tensors, SCALE, 1, 1, &norm->scale, error));
}

static void normalise(PictureNorm norm, float *pixels) {
    float scale = norm.scale.data[0];
    for (int j = 0; j < OBSERVATION_PIXELS; j++)
        pixels[j] = (pixels[j] - norm.mean.data[j]) * scale;
}

Node *picture_norm_see(PictureNorm norm, Tape *tape, const Observation *observations, int count,
                       GError **error) {
    Node *pictures = tape_input(tape, count, OBSERVATION_PIXELS);
    if (!tape_check(tape, error))
        return NULL;
    for (int i = 0; i < count; i++) {
        if (!observations[i].jpeg) {
            g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                        "this planner looks at pixels, and an observation has none; give a picture "
                        "or a video, or train again with --set mgail.pixels=false");
            return NULL;
        }
        if (!observation_pixels(observations[i], matrix_row(pictures->value, i), error))
            return NULL;
        normalise(norm, matrix_row(pictures->value, i));
    }
    return pictures;
}

static void unpack(const PictureCache *cache, int index, float *pixels) {
    const int8_t *packed = cache->pixels + (size_t)index * OBSERVATION_PIXELS;
    for (int j = 0; j < OBSERVATION_PIXELS; j++)
        pixels[j] = (float)packed[j] * (1.0F / INT8_MAX);
}

typedef struct {
    PictureCache *cache;
    const Demonstrations *shown;
} Decoding;

static bool decode_one(int index, void *data, GError **error) {
    const Decoding *decoding = data;
    float pixels[OBSERVATION_PIXELS];
    if (!observation_pixels(demonstrations_observation(decoding->shown, index), pixels, error))
        return false;
    int8_t *packed = decoding->cache->pixels + (size_t)index * OBSERVATION_PIXELS;
    for (int j = 0; j < OBSERVATION_PIXELS; j++)
        packed[j] = (int8_t)lrintf(pixels[j] * INT8_MAX);
    return true;
}

static bool fit_norm(const PictureCache *cache, Tensors *tensors, GError **error) {
    g_auto(Matrix) mean = {0};
    if (!matrix_alloc(&mean, 1, OBSERVATION_PIXELS, error))
        return false;
    float pixels[OBSERVATION_PIXELS];
    for (int i = 0; i < cache->count; i++) {
        unpack(cache, i, pixels);
        vector_add_scaled(mean.data, 1 / (float)cache->count, pixels, OBSERVATION_PIXELS);
    }
    double variance = 0;
    for (int i = 0; i < cache->count; i++) {
        unpack(cache, i, pixels);
        variance +=
            vector_squared_distance(pixels, mean.data, OBSERVATION_PIXELS) / OBSERVATION_PIXELS;
    }
    float scale = (float)(1 / fmax(sqrt(variance / cache->count), LEAST_DEVIATION));
    tensors_take(tensors, MEAN, &mean);
    return tensors_put_copy(tensors, SCALE, (Matrix){1, 1, &scale}, error);
}

bool picture_cache_init(PictureCache *cache, const PlannerProblem *problem, Tensors *tensors,
                        GError **error) {
    cache->count = 2 * problem->shown->count;
    cache->pixels = alloc_array(cache->count, OBSERVATION_PIXELS, error);
    Decoding decoding = {cache, problem->shown};
    return cache->pixels &&
           job_parallel(problem->job, NULL, cache->count, decode_one, &decoding, error) &&
           fit_norm(cache, tensors, error);
}

void picture_cache_clear(PictureCache *cache) {
    g_clear_pointer(&cache->pixels, g_free);
}

Node *picture_cache_ends(const PictureCache *cache, PictureNorm norm, Tape *tape,
                         const Batch *batch) {
    Node *pictures = tape_input(tape, 2 * batch->size, OBSERVATION_PIXELS);
    for (int i = 0; pictures && i < 2 * batch->size; i++) {
        Window window = batch_window(batch, i % batch->size);
        float *pixels = matrix_row(pictures->value, i);
        unpack(cache, window_state(window, i < batch->size ? 0 : window.horizon), pixels);
        normalise(norm, pixels);
    }
    return pictures;
}
