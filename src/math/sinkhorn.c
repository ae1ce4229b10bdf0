/* T = diag(u) K diag(v), where K = Q exp(g - cost / regulariser), each row scaled to a largest
 * entry of 1. Iterations touch only u and v. When v grows large it is absorbed into g and K is
 * built again (Schmitzer, 2019), so nothing overflows however small the regulariser. */
#include "math/sinkhorn.h"

#include "math/vectorise.h"

#include <math.h>

static const float LARGEST_SCALING = 1e5F; /* of v; more saves rebuilding K but nears underflow */
static const float LEAST_SUM = 1e-30F;
static const float FINEST_REGULARISER = 1e-6F; /* over the costs' range */

/* A small regulariser is reached by halving a larger one, with a rough solution at each. */
static const float FIRST_REGULARISER = 1 / 128.0F; /* over the costs' range */
static const float ROUGH_TOLERANCE = 0.01F;
enum { ROUGH_ITERATIONS = 50 };

/* Each scaling overshoots its mark by a share that follows the observed rate of convergence. */
static const float MOST_OVERSHOOT = 0.92F;
enum { RATE_WINDOW = 3 };

typedef struct {
    Matrix kernel, cost, log_prior;
    float *row_sums, *column_sums; /* wanted */
    float *u, *v, *g;
    float *reached; /* K^T u */
    float overshoot;
} Solver;

ALSO_FOR_AVX2 static float cost_range(Matrix cost) {
    float low = cost.data[0], high = low;
    size_t size = matrix_size(cost);
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < size; i++) {
        low = MIN(low, cost.data[i]);
        high = MAX(high, cost.data[i]);
    }
    return high - low;
}

ALSO_FOR_AVX2 static void build_kernel(const Solver *solver, float regulariser) {
    int m = solver->kernel.cols;
    const float sharpness = 1 / regulariser, *g = solver->g;
    for (int i = 0; i < solver->kernel.rows; i++) {
        float *row = matrix_row(solver->kernel, i), top = -INFINITY;
        const float *cost = matrix_row(solver->cost, i), *base = g;
        if (solver->log_prior.data) {
            const float *prior = matrix_row(solver->log_prior, i);
            for (int j = 0; j < m; j++)
                row[j] = g[j] + prior[j];
            base = row;
        }
#pragma omp simd reduction(max : top)
        for (int j = 0; j < m; j++) {
            float logit = base[j] - sharpness * cost[j];
            row[j] = logit;
            top = MAX(top, logit);
        }
#pragma omp simd
        for (int j = 0; j < m; j++)
            row[j] = exp_or_zero(row[j] - top);
    }
}

/* The scaling that takes a marginal from scaling * sum to wanted, and a little past it. This form
 * of overshoot raises the dual objective for any share up to 1, so convergence is kept. */
static inline float rescale(float scaling, float sum, float wanted, float overshoot) {
    float found = scaling * sum;
    float beyond = (wanted - found) / (MAX(wanted, found) + LEAST_SUM);
    return wanted / (sum + LEAST_SUM) * (1 + overshoot * beyond);
}

/* Updates u and finds K^T u in one pass over K, four rows at a time. Returns the rows' error. */
ALSO_FOR_AVX2 static float scale_rows(const Solver *solver, float overshoot) {
    int n = solver->kernel.rows, m = solver->kernel.cols;
    const float *v = solver->v;
    float *reached = memset(solver->reached, 0, m * sizeof(float)), astray = 0;
    for (int i = 0; i < n; i += 4) {
        /* Past the end the last row is read again, with a wanted sum and so a scaling of 0. */
        const float *k0 = matrix_row(solver->kernel, i);
        const float *k1 = matrix_row(solver->kernel, MIN(i + 1, n - 1));
        const float *k2 = matrix_row(solver->kernel, MIN(i + 2, n - 1));
        const float *k3 = matrix_row(solver->kernel, MIN(i + 3, n - 1));
        float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3)
        for (int j = 0; j < m; j++) {
            s0 += k0[j] * v[j];
            s1 += k1[j] * v[j];
            s2 += k2[j] * v[j];
            s3 += k3[j] * v[j];
        }
        const float sums[] = {s0, s1, s2, s3}, *wanted = solver->row_sums + i;
        float *u = solver->u + i;
        for (int r = 0; r < 4; r++) {
            u[r] = rescale(u[r], sums[r], wanted[r], overshoot);
            astray += fabsf(u[r] * sums[r] - wanted[r]);
        }
        float u0 = u[0], u1 = u[1], u2 = u[2], u3 = u[3];
#pragma omp simd
        for (int j = 0; j < m; j++)
            reached[j] += (u0 * k0[j] + u1 * k1[j]) + (u2 * k2[j] + u3 * k3[j]);
    }
    return astray;
}

static float columns_astray(const Solver *solver) {
    float astray = 0;
#pragma omp simd reduction(+ : astray)
    for (int j = 0; j < solver->kernel.cols; j++)
        astray += fabsf(solver->v[j] * solver->reached[j] - solver->column_sums[j]);
    return astray;
}

/* Updates v. False when it has hit its bounds and must be absorbed. */
static bool scale_columns(const Solver *solver) {
    bool inside = true;
    for (int j = 0; j < solver->kernel.cols; j++) {
        if (solver->column_sums[j] == 0)
            continue;
        float v =
            rescale(solver->v[j], solver->reached[j], solver->column_sums[j], solver->overshoot);
        solver->v[j] = CLAMP(v, 1 / LARGEST_SCALING, LARGEST_SCALING);
        inside &= solver->v[j] == v;
    }
    return inside;
}

/* Moves v into g, for a regulariser that is `sharper` times smaller. */
static void absorb(const Solver *solver, float sharper) {
    for (int j = 0; j < solver->kernel.cols; j++) {
        solver->g[j] = sharper * (solver->g[j] + logf(solver->v[j]));
        solver->v[j] = 1;
    }
}

/* The best overshoot, from the rate at which the error falls under the present one, as in
 * adaptive successive over-relaxation (Hageman and Young, 1981). */
static float tuned_overshoot(float overshoot, float rate) {
    if (!(rate > overshoot && rate < 1))
        return overshoot;
    float omega = 1 + overshoot;
    float plain_rate = (rate + overshoot) * (rate + overshoot) / (rate * omega * omega);
    return fminf(2 / (1 + sqrtf(fmaxf(1 - plain_rate, 0))) - 1, MOST_OVERSHOOT);
}

static float iterate(Solver *solver, float regulariser, int iterations, float tolerance) {
    bool fresh = true;
    float earlier = 0;
    for (int done = 1;; done++) {
        if (fresh)
            build_kernel(solver, regulariser);
        bool last = done >= iterations;
        float astray = scale_rows(solver, fresh || last ? 0 : solver->overshoot);
        astray = fmaxf(astray, columns_astray(solver));
        if (last || astray <= tolerance)
            return astray;
        if (done % RATE_WINDOW == 0) {
            if (earlier > 0)
                solver->overshoot =
                    tuned_overshoot(solver->overshoot, powf(astray / earlier, 1.0F / RATE_WINDOW));
            earlier = astray;
        }
        fresh = !scale_columns(solver);
        if (fresh)
            absorb(solver, 1);
    }
}

ALSO_FOR_AVX2 static void scale_kernel_to_plan(const Solver *solver) {
    for (int i = 0; i < solver->kernel.rows; i++) {
        float *row = matrix_row(solver->kernel, i), u = solver->u[i];
#pragma omp simd
        for (int j = 0; j < solver->kernel.cols; j++)
            row[j] *= u * solver->v[j];
    }
}

static void fill_sums(float *sums, const float *given, int count) {
    for (int i = 0; i < count; i++)
        sums[i] = given ? given[i] : 1 / (float)count;
}

bool sinkhorn_solve(Matrix plan, Matrix cost, Matrix log_prior, SinkhornOptions options,
                    float *astray, GError **error) {
    size_t n = (size_t)plan.rows + 3, m = (size_t)plan.cols; /* rows are padded to fours */
    g_autofree float *work = alloc_new(float, 2 * n + 4 * m, error);
    if (!work)
        return false;
    Solver solver = {plan, cost, log_prior, .row_sums = work, .u = work + n};
    solver.column_sums = solver.u + n;
    solver.v = solver.column_sums + m;
    solver.g = solver.v + m;
    solver.reached = solver.g + m;
    fill_sums(solver.row_sums, options.row_sums, plan.rows);
    fill_sums(solver.column_sums, options.column_sums, plan.cols);
    for (size_t j = 0; j < m; j++) {
        solver.v[j] = 1;
        solver.g[j] = solver.column_sums[j] > 0 ? 0 : -INFINITY;
    }

    float range = cost_range(cost);
    float regulariser = fmaxf(options.regulariser, fmaxf(FINEST_REGULARISER * range, LEAST_SUM));
    int halvings = 0;
    while (ldexpf(regulariser, halvings) < FIRST_REGULARISER * range)
        halvings++;
    for (; halvings > 0; halvings--) {
        iterate(&solver, ldexpf(regulariser, halvings), MIN(ROUGH_ITERATIONS, options.iterations),
                ROUGH_TOLERANCE);
        absorb(&solver, 2);
    }
    float left = iterate(&solver, regulariser, options.iterations, options.tolerance);
    scale_kernel_to_plan(&solver);
    if (astray)
        *astray = left;
    return true;
}
