/* Moments of two recordings are paired by unbalanced optimal transport, and the axes are the
 * canonical directions of those pairs: S w = lambda C w, with S the covariance between paired
 * moments and C that of all moments. Better axes give better pairs, so this is done a few times. */
#include "model/axes.h"

#include "math/linear.h"
#include "math/pca.h"
#include "math/vectorise.h"

#include <math.h>
#include <string.h>

enum { PRINCIPAL = 128, PAIRING_AXES = 24, MOST_PAIRS = 150, ROUNDS = 3, SCALINGS = 8 };
static const float TEMPERATURE = 0.1F; /* of the pairing, in cosines */
static const float BALANCE = 0.8F;     /* 1 would give every moment a partner */
static const float TIME_PRICE = 3;     /* in log odds, for partners a whole recording apart */
/* This share of the mean variance is added to C, so that the faintest directions stay faint. What
 * recordings share is often far weaker than what sets them apart, so it is small. */
static const float FLOOR = 0.1F;
/* Added to every lambda, so that an axis which few recordings share is not lost to labels. */
static const float LEAST_SHARED = 0.02F;

/* plan has the cosines, and gets the transport plan, which sums to 1. */
static void transport(Matrix plan) {
    int size = plan.rows;
    g_autofree float *scales = g_new(float, 2 * (size_t)size);
    float *sums = scales + size;
    for (int i = 0; i < size; i++) {
        float *row = matrix_row(plan, i), price = TIME_PRICE / (float)size;
#pragma omp simd
        for (int j = 0; j < size; j++)
            row[j] = exp_or_zero((row[j] - 1) / TEMPERATURE - price * fabsf((float)(i - j)));
    }
    for (int j = 0; j < size; j++)
        scales[j] = 1;
    float total = 0;
    for (int round = 0; round <= SCALINGS; round++) {
        memset(sums, 0, size * sizeof *sums);
        for (int i = 0; i < size; i++) {
            float *row = matrix_row(plan, i), sum = vector_dot(row, scales, size);
            float scale = powf(sum, -BALANCE);
            vector_add_scaled(sums, scale, row, size);
            for (int j = 0; round == SCALINGS && j < size; j++)
                row[j] *= scale * scales[j];
            total += round == SCALINGS ? scale * sum : 0;
        }
        for (int j = 0; j < size; j++)
            scales[j] = powf(sums[j], -BALANCE);
    }
    for (size_t i = 0; i < matrix_size(plan); i++)
        plan.data[i] /= total;
}

/* Each recording is paired with the next few. embedded is the sample as it is compared. */
static bool paired_covariance(Matrix sample, Matrix embedded, int each, Matrix *covariance,
                              GError **error) {
    int count = sample.rows / each, partners = CLAMP(MOST_PAIRS / count, 1, count / 2);
    g_auto(Matrix) plan = {0}, paired = {0};
    if (!matrix_alloc(&plan, each, each, error) ||
        !matrix_alloc(&paired, sample.rows, sample.cols, error) ||
        !matrix_alloc(covariance, sample.cols, sample.cols, error))
        return false;
    for (int i = 0; i < count; i++)
        for (int away = 1; away <= partners; away++) {
            int j = (i + away) % count;
            matrix_multiply(plan, 1, matrix_rows(embedded, i * each, each), AS_IS,
                            matrix_rows(embedded, j * each, each), TRANSPOSED, 0);
            transport(plan);
            matrix_multiply(matrix_rows(paired, i * each, each), 1 / (float)(count * partners),
                            plan, AS_IS, matrix_rows(sample, j * each, each), AS_IS, 1);
        }
    matrix_multiply(*covariance, 0.5F, sample, TRANSPOSED, paired, AS_IS, 0);
    matrix_multiply(*covariance, 0.5F, paired, TRANSPOSED, sample, AS_IS, 1);
    return true;
}

bool axes_fit(Matrix sample, int each, int count, Matrix *axes, GError **error) {
    g_auto(Matrix) principal = {0}, white = {0}, shared = {0}, embedded = {0};
    float values[PRINCIPAL], mean = 1e-12F;
    if (sample.rows == each)
        return pca_axes(sample, count, axes, NULL, error);
    if (!pca_axes(sample, PRINCIPAL, &principal, values, error) ||
        !matrix_alloc(&white, sample.rows, principal.rows, error) ||
        !matrix_alloc(&shared, principal.rows, principal.rows, error) ||
        !matrix_alloc(&embedded, sample.rows, MIN(principal.rows, PAIRING_AXES), error) ||
        !matrix_alloc(axes, MIN(principal.rows, count), sample.cols, error))
        return false;
    for (int a = 0; a < principal.rows; a++)
        mean += values[a] / (float)principal.rows;
    for (int a = 0; a < principal.rows; a++) {
        float deviation = sqrtf(fmaxf(values[a], 0) + FLOOR * mean);
        matrix_normalise_rows(matrix_rows(principal, a, 1), 1 / deviation);
        matrix_row(shared, a)[a] = deviation;
    }
    matrix_multiply(white, 1, sample, AS_IS, principal, TRANSPOSED, 0);
    for (int round = 0; round < ROUNDS; round++) {
        matrix_multiply(embedded, 1, white, AS_IS, matrix_rows(shared, 0, embedded.cols),
                        TRANSPOSED, 0);
        matrix_normalise_rows(embedded, 1);
        if (!paired_covariance(white, embedded, each, &shared, error) ||
            !symmetric_eigen(shared, values, error))
            return false;
        for (int a = 0; a < shared.rows; a++)
            matrix_normalise_rows(matrix_rows(shared, a, 1),
                                  sqrtf(fmaxf(values[a], 0) + LEAST_SHARED));
    }
    matrix_multiply(*axes, 1, matrix_rows(shared, 0, axes->rows), AS_IS, principal, AS_IS, 0);
    return true;
}
