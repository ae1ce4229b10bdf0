/* Mirror descent on log P, where P = N T is the plan with rows that sum to 1. Steps are the rows
 * of the working matrices, so that the long loops run along time. */
#include "learn/segmenters/asot_plan.h"

#include "math/vectorise.h"

#include <math.h>

enum { ITERATIONS = 25 };
static const float STEP = 4; /* over the first gradient's largest entry */
/* That entry nears 0 when all rows look alike, and the descent would then diverge. */
static const float LEAST_SCALE = 0.25F;
static const float LEAST_MASS = 1e-12F;

typedef struct {
    Matrix cost, p, log_p, gradient; /* K x N */
    float *top, *sum;                /* N */
    double *running;                 /* N + 1 */
    AsotOptions options;
} Descent;

static void find_gradient(const Descent *d, int k) {
    int n = d->p.cols, steps = d->p.rows, reach = (int)(d->options.radius * (float)n);
    const float *p = matrix_row(d->p, k), *log_p = matrix_row(d->log_p, k);
    const float *cost = matrix_row(d->cost, k);
    float *gradient = matrix_row(d->gradient, k);
    double *elsewhere = d->running; /* the mass on other steps, summed over the rows before */
    for (int i = 0; i < n; i++)
        elsewhere[i + 1] = elsewhere[i] + (1 - p[i]);
    for (int i = 0; i < n; i++)
        gradient[i] = (float)(elsewhere[MIN(i + reach + 1, n)] - elsewhere[MAX(i - reach, 0)]);

    AsotOptions o = d->options;
    float mass = fmaxf((float)(1 - elsewhere[n] / n), 0) + LEAST_MASS;
    float shared = o.lambda * (logf((float)steps * mass) + 1) - o.epsilon * logf((float)n);
    float agreement = o.alpha / (o.radius * (float)n);
#pragma omp simd
    for (int i = 0; i < n; i++)
        gradient[i] = agreement * (gradient[i] - (1 - p[i])) + (1 - o.alpha) * cost[i] +
                      o.epsilon * log_p[i] + shared;
}

ALSO_FOR_AVX2 static void descend(const Descent *d, float step) {
    int n = d->p.cols;
    float *top = d->top, *sum = d->sum;
    for (int i = 0; i < n; i++) {
        top[i] = -INFINITY;
        sum[i] = 0;
    }
    for (int k = 0; k < d->p.rows; k++) {
        float *log_p = matrix_row(d->log_p, k), *gradient = matrix_row(d->gradient, k);
#pragma omp simd
        for (int i = 0; i < n; i++) {
            float moved = log_p[i] - step * gradient[i], highest = top[i];
            log_p[i] = moved;
            top[i] = MAX(highest, moved);
        }
    }
    for (int k = 0; k < d->p.rows; k++) {
        float *log_p = matrix_row(d->log_p, k), *p = matrix_row(d->p, k);
#pragma omp simd
        for (int i = 0; i < n; i++) {
            p[i] = exp_or_zero(log_p[i] - top[i]);
            sum[i] += p[i];
        }
    }
    for (int i = 0; i < n; i++)
        top[i] += logf(sum[i]);
    for (int k = 0; k < d->p.rows; k++) {
        float *log_p = matrix_row(d->log_p, k), *p = matrix_row(d->p, k);
#pragma omp simd
        for (int i = 0; i < n; i++) {
            p[i] /= sum[i];
            log_p[i] -= top[i];
        }
    }
}

static float step_for(Matrix gradient) {
    float largest = LEAST_SCALE;
    for (size_t i = 0; i < matrix_size(gradient); i++)
        largest = MAX(largest, gradient.data[i]);
    return STEP / largest;
}

bool asot_plan(Matrix plan, Matrix likeness, AsotOptions options, GError **error) {
    int n = plan.rows, steps = plan.cols;
    g_auto(Matrix) work = {0};
    g_autofree double *running = alloc_new(double, n + 1, error);
    if (!running || !matrix_alloc(&work, 4 * steps + 2, n, error))
        return false;
    Descent d = {matrix_rows(work, 0, steps),
                 matrix_rows(work, steps, steps),
                 matrix_rows(work, 2 * steps, steps),
                 matrix_rows(work, 3 * steps, steps),
                 matrix_row(work, 4 * steps),
                 matrix_row(work, 4 * steps + 1),
                 running,
                 options};
    for (int k = 0; k < steps; k++)
        for (int i = 0; i < n; i++)
            matrix_row(d.cost, k)[i] =
                1 - matrix_row(likeness, i)[k] +
                options.rho * fabsf((float)i / (float)n - (float)k / (float)steps);
    descend(&d, 0); /* to the even plan */
    float step = 0;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (int k = 0; k < steps; k++)
            find_gradient(&d, k);
        if (iteration == 0)
            step = step_for(d.gradient);
        descend(&d, step);
    }
    for (int i = 0; i < n; i++)
        for (int k = 0; k < steps; k++)
            matrix_row(plan, i)[k] = matrix_row(d.p, k)[i];
    return true;
}
