/* The plan T minimises <T, D> - lambda1 <T, S> + lambda2 KL(T || Q), and the loss is that minimum.
 * Its slope for D is then T itself, so nothing is differentiated through Sinkhorn's iterations. */
#include "learn/losses/transport.h"

#include "math/distances.h"
#include "math/linear.h"
#include "math/sinkhorn.h"
#include "math/vectorise.h"

#include <math.h>

static const Setting transport_settings[] = {
    {"opel.transport", SETTING_REAL, "1", "W", "Weight of the transport loss (c1)", 0, 1e6},
    {"opel.idm", SETTING_REAL, "1", "W", "Weight of the plan's IDM term (lambda1)", 0, 1e3},
    {"opel.regulariser", SETTING_REAL, "0.1", "W", "Weight of the plan's KL term (lambda2)", 1e-4,
     1e4},
    {"opel.kl", SETTING_FLAG, "true", NULL, "Draw the plan to the prior; false is plain entropy"},
    {"opel.temporal", SETTING_FLAG, "true", NULL, "Favour matches at the same relative time"},
    {"opel.optimality", SETTING_FLAG, "true", NULL, "Favour matches near each row's best one"},
    {"opel.prior", SETTING_TEXT, "laplace", "laplace|gaussian|uniform", "Shape of both priors"},
    {"opel.scale", SETTING_REAL, "10", "B", "Width of the priors, in rows of a clip", 0.1, 1e3},
    {"opel.virtual", SETTING_REAL, "0.1", "SHARE",
     "The most of a clip that may go to the virtual frame; 0 is no such frame", 0, 1},
    {"opel.virtual-cost", SETTING_REAL, "0.5", "D", "Cost of a match with the virtual frame", 0, 4},
    {"opel.iterations", SETTING_INT, "20", "N", "The most Sinkhorn iterations for a pair", 1, 1e5},
    {0},
};

static const float TOLERANCE = 1e-6F;   /* of the plan's marginals */
static const float LEAST_PRIOR = 1e-9F; /* no match is ruled out */

/* The priors' shares: phi for the temporal one, 1 - phi for the optimality one. */
typedef struct {
    float temporal, optimality;
} Mix;

static Mix mix_of(const ClipPair *pair) {
    bool temporal = settings_flag(pair->settings, "opel.temporal");
    bool optimality = settings_flag(pair->settings, "opel.optimality");
    float phi = powf(0.999F, floorf(sqrtf(100 * (float)pair->number + 1)));
    return temporal && optimality ? (Mix){phi, 1 - phi} : (Mix){temporal, optimality};
}

typedef enum { LAPLACE, GAUSSIAN, UNIFORM } Shape;

static Shape shape_of(const Settings *settings) {
    const char *name = settings_text(settings, "opel.prior");
    return g_str_equal(name, "laplace")    ? LAPLACE
           : g_str_equal(name, "gaussian") ? GAUSSIAN
                                           : UNIFORM;
}

/* Turns distances, in units of the prior's scale, into densities that peak at 1. */
static void to_density(float *distances, int count, Shape shape) {
    if (shape == UNIFORM) {
        for (int j = 0; j < count; j++)
            distances[j] = distances[j] <= 1;
        return;
    }
    float linear = shape == LAPLACE, square = shape == GAUSSIAN ? 0.5F : 0;
#pragma omp simd
    for (int j = 0; j < count; j++)
        distances[j] = exp_or_zero(-distances[j] * (linear + square * distances[j]));
}

/* Fills the first N x M of cost with D - lambda1 S, and of prior with Q. S is counted down from
 * its peak, so that a perfect match costs 0 beside the virtual frame. */
static bool fill_matches(const ClipPair *pair, Matrix cost, Matrix prior, GError **error) {
    Matrix d = pair->between.value;
    Matrix work = tape_matrix(pair->tape, 2, d.cols);
    if (!tape_check(pair->tape, error))
        return false;
    float n = (float)d.rows, m = (float)d.cols, *i_best = work.data, *other = work.data + d.cols;
    for (int j = 0; j < d.cols; j++)
        i_best[j] = (float)strided_argmin(d.data + j, d.rows, d.cols);

    Mix mix = mix_of(pair);
    Shape shape = shape_of(pair->settings);
    float lambda1 = (float)settings_real(pair->settings, "opel.idm");
    float unit = 1 / (hypotf(1 / n, 1 / m) * (float)settings_real(pair->settings, "opel.scale"));
    for (int i = 0; i < d.rows; i++) {
        const float *distance = matrix_row(d, i);
        float *c = matrix_row(cost, i), *q = matrix_row(prior, i);
        float j_best = (float)strided_argmin(distance, d.cols, 1);
#pragma omp simd
        for (int j = 0; j < d.cols; j++) {
            float off = (float)(i + 1) / n - (float)(j + 1) / m;
            float down = ((float)i - i_best[j]) / n, along = ((float)j - j_best) / m;
            float s = mix.temporal / (off * off + 1) +
                      mix.optimality / ((down * down + along * along) / 2 + 1);
            c[j] = distance[j] + lambda1 * (mix.temporal + mix.optimality - s);
            q[j] = unit * fabsf(off);
            other[j] = unit * (fabsf(down) + fabsf(along)) / 2;
        }
        to_density(q, d.cols, shape);
        to_density(other, d.cols, shape);
        for (int j = 0; j < d.cols; j++)
            q[j] = mix.temporal * q[j] + mix.optimality * other[j] + LEAST_PRIOR;
    }
    return true;
}

/* The last row and column get one cost and the matches' mean prior. The virtual frames match each
 * other at that cost too, which leaves it to the plan how much of their share is used. */
static void fill_virtual_frame(const ClipPair *pair, Matrix cost, Matrix prior) {
    int n = cost.rows - 1, m = cost.cols - 1;
    float price = (float)settings_real(pair->settings, "opel.virtual-cost"), mean = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            mean += matrix_row(prior, i)[j];
    mean /= (float)(n * m);
    for (int i = 0; i <= n; i++)
        for (int j = i < n ? m : 0; j <= m; j++) {
            matrix_row(cost, i)[j] = price;
            matrix_row(prior, i)[j] = mean;
        }
}

/* The real rows share a mass of 1, and the virtual frame after them has its own. */
static const float *marginal_new(Tape *tape, int rows, float virtual_share) {
    float *sums = tape_alloc(tape, (rows + 1) * sizeof(float));
    for (int i = 0; sums && i <= rows; i++)
        sums[i] = i < rows ? 1 / (float)rows : virtual_share;
    return sums;
}

static double objective_of(Matrix plan, Matrix cost, Matrix log_prior, float lambda2) {
    double sum = 0;
    for (size_t i = 0; i < matrix_size(plan); i++)
        if (plan.data[i] > 0)
            sum +=
                plan.data[i] * (cost.data[i] + lambda2 * (logf(plan.data[i]) - log_prior.data[i]));
    return sum;
}

bool opel_plan(ClipPair *pair, GError **error) {
    if (pair->plan.data)
        return true;
    const Settings *settings = pair->settings;
    float virtual_share = (float)settings_real(settings, "opel.virtual");
    int n = pair->between.value.rows, m = pair->between.value.cols, extra = virtual_share > 0;
    Matrix cost = tape_matrix(pair->tape, n + extra, m + extra);
    Matrix prior = tape_matrix(pair->tape, n + extra, m + extra);
    pair->plan = tape_matrix(pair->tape, n + extra, m + extra);
    SinkhornOptions options = {(float)settings_real(settings, "opel.regulariser"),
                               marginal_new(pair->tape, n, virtual_share),
                               marginal_new(pair->tape, m, virtual_share),
                               settings_int(settings, "opel.iterations"), TOLERANCE};
    if (!fill_matches(pair, cost, prior, error))
        return false;
    if (extra)
        fill_virtual_frame(pair, cost, prior);
    bool kl = settings_flag(settings, "opel.kl");
    for (size_t i = 0; i < matrix_size(prior); i++)
        prior.data[i] = kl ? logf(prior.data[i]) : 0;
    if (!sinkhorn_solve(pair->plan, cost, prior, options, NULL, error))
        return false;
    pair->objective = objective_of(pair->plan, cost, prior, options.regulariser);
    return true;
}

static bool add(ClipPair *pair, float weight, double *value, GError **error) {
    if (!opel_plan(pair, error))
        return false;
    *value += weight * pair->objective;
    Matrix slope = pair->between.slope;
    for (int i = 0; i < slope.rows; i++)
        vector_add_scaled(matrix_row(slope, i), weight, matrix_row(pair->plan, i), slope.cols);
    return true;
}

const Loss transport_loss = {"ot", transport_settings, add};
