#include "math/tsne.h"

#include "math/linear.h"
#include "math/pca.h"

#include <math.h>

enum { BISECTIONS = 40, ITERATIONS = 500, EARLY_ITERATIONS = 125 };
static const double PERPLEXITY = 30;
static const float EARLY_EXAGGERATION = 12, FIRST_SPREAD = 1e-4F, LEAST_RATE = 50;
static const float EARLY_MOMENTUM = 0.5F, MOMENTUM = 0.8F;
/* A coordinate's rate grows while it keeps its direction, and shrinks when it turns. */
static const float GAIN_RISE = 0.2F, GAIN_FALL = 0.8F, LEAST_GAIN = 0.01F;
/* Weights below e to the minus this are left out, since subnormal floats are slow. */
static const float NEGLIGIBLE = 40;

/* Fills row with P(j | self) at a precision, and returns its entropy. */
static double spread(const float *distances, int count, int self, float precision, float *row) {
    double total = 0, energy = 0;
    for (int j = 0; j < count; j++) {
        float exponent = precision * distances[j];
        row[j] = j == self || exponent > NEGLIGIBLE ? 0 : expf(-exponent);
        total += row[j];
        energy += row[j] > 0 ? row[j] * exponent : 0;
    }
    for (int j = 0; j < count; j++)
        row[j] = (float)(row[j] / total);
    return log(total) + energy / total;
}

static void condition_on(Matrix points, int self, double perplexity, float *distances, float *row) {
    int count = points.rows;
    float nearest = INFINITY, mean = FLT_MIN;
    for (int j = 0; j < count; j++) {
        distances[j] =
            vector_squared_distance(matrix_row(points, self), matrix_row(points, j), points.cols);
        nearest = j == self ? nearest : fminf(nearest, distances[j]);
        mean += distances[j] / (float)count;
    }
    for (int j = 0; j < count; j++)
        distances[j] = (distances[j] - nearest) / mean;
    float low = 0, high = INFINITY, precision = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        double excess = spread(distances, count, self, precision, row) - log(perplexity);
        if (fabs(excess) < 1e-5)
            break;
        *(excess > 0 ? &low : &high) = precision;
        precision = isinf(high) ? 2 * precision : (low + high) / 2;
    }
}

void tsne_affinities(Matrix points, double perplexity, Matrix affinities) {
    int count = points.rows;
    g_autofree float *distances = g_new(float, count);
    for (int i = 0; i < count; i++)
        condition_on(points, i, perplexity, distances, matrix_row(affinities, i));
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            float *one = &matrix_row(affinities, i)[j], *other = &matrix_row(affinities, j)[i];
            *one = *other = (*one + *other) / (float)(2 * count);
        }
}

/* 4 sum_j (p_ij - w_ij / Z) w_ij (y_i - y_j), where w is the Student kernel and Z its sum. */
void tsne_gradient(Matrix affinities, float exaggeration, Matrix map, Matrix gradient) {
    int count = map.rows;
    g_autofree float *pushes = g_new(float, matrix_size(map));
    double total = 0;
    for (int i = 0; i < count; i++) {
        const float *p = matrix_row(affinities, i), *own = matrix_row(map, i);
        float sum = 0, pull_x = 0, pull_y = 0, push_x = 0, push_y = 0;
#pragma omp simd reduction(+ : sum, pull_x, pull_y, push_x, push_y)
        for (int j = 0; j < count; j++) {
            float x = own[0] - map.data[2 * j], y = own[1] - map.data[2 * j + 1];
            float w = 1 / (1 + x * x + y * y);
            sum += w;
            pull_x += p[j] * w * x;
            pull_y += p[j] * w * y;
            push_x += w * w * x;
            push_y += w * w * y;
        }
        total += sum - 1; /* less the point's weight with itself */
        gradient.data[2 * i] = 4 * exaggeration * pull_x;
        gradient.data[2 * i + 1] = 4 * exaggeration * pull_y;
        pushes[2 * i] = push_x;
        pushes[2 * i + 1] = push_y;
    }
    vector_add_scaled(gradient.data, (float)(-4 / fmax(total, FLT_MIN)), pushes, 2 * count);
}

static bool start_map(Matrix points, Matrix map, GError **error) {
    g_auto(Matrix) centred = {0}, mean = {0}, axes = {0};
    float variances[2] = {0};
    if (!matrix_copy(&centred, points, error) || !matrix_alloc(&mean, 1, points.cols, error))
        return false;
    pca_centre(centred, mean.data);
    if (!pca_axes(centred, 2, &axes, variances, error))
        return false;
    float scale = variances[0] > 0 ? FIRST_SPREAD / sqrtf(variances[0]) : 0;
    for (int i = 0; i < points.rows; i++)
        for (int a = 0; a < axes.rows; a++)
            matrix_row(map, i)[a] =
                scale * vector_dot(matrix_row(centred, i), matrix_row(axes, a), points.cols);
    return true;
}

static void descend(Matrix map, Matrix gradient, Matrix velocity, Matrix gains, float momentum) {
    float rate = fmaxf(LEAST_RATE, (float)map.rows / EARLY_EXAGGERATION / 4);
    for (size_t i = 0; i < matrix_size(map); i++) {
        bool steady = velocity.data[i] * gradient.data[i] < 0;
        gains.data[i] =
            fmaxf(LEAST_GAIN, steady ? gains.data[i] + GAIN_RISE : gains.data[i] * GAIN_FALL);
        velocity.data[i] = momentum * velocity.data[i] - rate * gains.data[i] * gradient.data[i];
        map.data[i] += velocity.data[i];
    }
}

bool tsne_map(Matrix points, Matrix *map, Job *job, GError **error) {
    int count = points.rows;
    g_auto(Matrix) affinities = {0}, gradient = {0}, velocity = {0}, gains = {0};
    if (!matrix_alloc(map, count, 2, error))
        return false;
    if (count < 2)
        return true;
    if (!matrix_alloc(&affinities, count, count, error) ||
        !matrix_alloc(&gradient, count, 2, error) || !matrix_alloc(&velocity, count, 2, error) ||
        !matrix_alloc(&gains, count, 2, error) || !start_map(points, *map, error))
        return false;
    tsne_affinities(points, fmax(1, fmin(PERPLEXITY, (count - 1) / 3.0)), affinities);
    for (size_t i = 0; i < matrix_size(gains); i++)
        gains.data[i] = 1;
    for (int i = 0; i < ITERATIONS; i++) {
        bool early = i < EARLY_ITERATIONS;
        tsne_gradient(affinities, early ? EARLY_EXAGGERATION : 1, *map, gradient);
        descend(*map, gradient, velocity, gains, early ? EARLY_MOMENTUM : MOMENTUM);
        if (!job_progress(job, "Drawing the map", i + 1, ITERATIONS, error))
            return false;
    }
    return true;
}
