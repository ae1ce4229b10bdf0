#include "math/kmeans.h"

#include "math/distances.h"
#include "math/linear.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 40 };
/* Rounds stop when they lower the spread by less than this share. */
static const double SETTLED = 1e-4;
static const float LEAST_DISTANCE = 1e-12F;

/* An index, drawn in proportion to the weights. */
static int draw_weighted(const float *weights, int count, Random *random) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    double left = random_uniform(random) * total;
    int drawn = 0;
    while (drawn < count - 1 && (left -= weights[drawn]) >= 0)
        drawn++;
    return drawn;
}

/* k-means++: each centre is a row, drawn by its squared distance from the centres before. */
static void seed_centres(Matrix centres, Matrix rows, float *nearest, Random *random) {
    for (int k = 0; k < centres.rows; k++) {
        int drawn = k ? draw_weighted(nearest, rows.rows, random) : random_below(random, rows.rows);
        const float *centre = matrix_row(rows, drawn);
        memcpy(matrix_row(centres, k), centre, rows.cols * sizeof(float));
        for (int i = 0; i < rows.rows; i++) {
            float distance = vector_squared_distance(matrix_row(rows, i), centre, rows.cols);
            nearest[i] = k ? MIN(nearest[i], distance) : distance;
        }
    }
}

/* Turns a row's squared distances into its weight in each cluster, and returns its spread. */
static float weigh_hard(float *distances, int count) {
    int nearest = strided_argmin(distances, count, 1);
    float spread = distances[nearest];
    memset(distances, 0, count * sizeof(float));
    distances[nearest] = 1;
    return spread;
}

/* Turns a row's squared distances into memberships, and returns its share of the objective. */
static float to_memberships(float *distances, int count, float fuzziness) {
    for (int k = 0; k < count; k++)
        distances[k] = logf(distances[k] + LEAST_DISTANCE) / (1 - fuzziness);
    return expf((1 - fuzziness) * vector_softmax(distances, count));
}

static float weigh_fuzzy(float *distances, int count, float fuzziness) {
    float spread = to_memberships(distances, count, fuzziness);
    for (int k = 0; k < count; k++)
        distances[k] = powf(distances[k], fuzziness);
    return spread;
}

/* Each centre becomes the weighted mean of the rows. One with no weight stays where it is. */
static void move_centres(Matrix centres, Matrix rows, Matrix weights, Matrix sums) {
    matrix_multiply(sums, 1, weights, TRANSPOSED, rows, AS_IS, 0);
    for (int k = 0; k < centres.rows; k++) {
        double total = 0;
        for (int i = 0; i < rows.rows; i++)
            total += matrix_row(weights, i)[k];
        for (int c = 0; total > 0 && c < centres.cols; c++)
            matrix_row(centres, k)[c] = (float)(matrix_row(sums, k)[c] / total);
    }
}

/* Lloyd's rounds; a fuzziness of 1 gives each row to one cluster. */
static bool settle(Matrix centres, Matrix rows, float fuzziness, double *spread, GError **error) {
    g_auto(Matrix) weights = {0}, sums = {0};
    if (!matrix_alloc(&weights, rows.rows, centres.rows, error) ||
        !matrix_alloc(&sums, centres.rows, centres.cols, error))
        return false;
    *spread = INFINITY;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double before = *spread;
        *spread = 0;
        squared_distances(weights, rows, centres);
        for (int i = 0; i < rows.rows; i++)
            *spread += fuzziness > 1 ? weigh_fuzzy(matrix_row(weights, i), centres.rows, fuzziness)
                                     : weigh_hard(matrix_row(weights, i), centres.rows);
        move_centres(centres, rows, weights, sums);
        if (*spread >= before * (1 - SETTLED))
            break;
    }
    return true;
}

bool kmeans_fit(Matrix centres, Matrix rows, int tries, Random *random, GError **error) {
    g_auto(Matrix) tried = {0}, nearest = {0};
    if (!matrix_alloc(&tried, centres.rows, centres.cols, error) ||
        !matrix_alloc(&nearest, 1, rows.rows, error))
        return false;
    double least = INFINITY;
    for (int try = 0; try < tries; try++) {
        double spread = 0;
        seed_centres(tried, rows, nearest.data, random);
        if (!settle(tried, rows, 1, &spread, error))
            return false;
        if (spread < least)
            memcpy(centres.data, tried.data, matrix_size(tried) * sizeof(float));
        least = fmin(least, spread);
    }
    return true;
}

bool fuzzy_cmeans_refine(Matrix centres, Matrix rows, float fuzziness, GError **error) {
    double spread = 0;
    return settle(centres, rows, fuzziness, &spread, error);
}

void fuzzy_memberships(Matrix memberships, Matrix rows, Matrix centres, float fuzziness) {
    squared_distances(memberships, rows, centres);
    for (int i = 0; i < rows.rows; i++)
        to_memberships(matrix_row(memberships, i), centres.rows, fuzziness);
}
