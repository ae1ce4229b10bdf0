/* A whitened row is taken as scene + strength * the mean of its class + noise. The scene and the
 * strength are fitted together with the steps, since a plain mean of the recording would move with
 * every step that it lacks. */
#include "review/evidence.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "math/smooth.h"
#include "review/motion.h"

enum { MOTION_COLUMNS = 32 };
static const int ROUNDS = 3;
static const float MOTION = 0.2F; /* the length of a row's motion, beside that of its looks */
static const float SHRINKAGE = 0.12F;
static const float SMOOTHING = 0.04F; /* sigma, as a share of a usual segment */
/* A class whose likeness is this far below the best is ruled out, as far as one row can. */
static const float DECISIVE = 0.7F;
/* A row that is less like every class than this is a pause. */
static const float UNLIKE = 0.3F;
/* A row fades from being of the scene between these multiples of a usual distance. */
static const float NEAR = 1.7F;
static const float FAR = 2.5F;

static const float MOST_TEMPO = 2.5F;
static const float USUAL_OVER_BRIEF = 1.15F; /* a usual segment of a step, over a short one */

bool evidence_rows(const Rules *rules, const Recording *recording, Matrix *rows, GError **error) {
    Matrix features = recording->features;
    int count = (int)fmax(round(features.rows * fmin(rules->rate / recording->rate, 1)), 1);
    g_auto(Matrix) pooled = {0}, smoothed = {0}, motion = {0};
    if (!matrix_alloc(&pooled, count, features.cols, error) ||
        !matrix_alloc(&smoothed, count, features.cols, error) ||
        !matrix_alloc(&motion, count, MIN(features.cols, MOTION_COLUMNS), error))
        return false;
    pool_rows(pooled, features);
    smooth_rows(smoothed, pooled, SMOOTHING * rules->usual);
    return motion_directions(motion, smoothed, error) &&
           matrix_join(rows, smoothed, motion, MOTION * sqrtf((float)features.cols), error);
}

GArray *evidence_examples_new(const Rules *rules, int most, GError **error) {
    Reference reference = rules->reference;
    g_autoptr(GArray) sample = reference_sample(reference, most);
    g_autoptr(GArray) examples = g_array_set_size(examples_new(), sample->len);
    for (guint i = 0; i < sample->len; i++) {
        const Recording *recording =
            recordings_at(reference.recordings, g_array_index(sample, int, i));
        Example *example = &g_array_index(examples, Example, i);
        if (!evidence_rows(rules, recording, &example->rows, error) ||
            !example_classify(example, reference, recording, STEP_PARTS, error))
            return NULL;
    }
    return g_steal_pointer(&examples);
}

bool evidence_fit(Looks *looks, const Rules *rules, const Example *examples, int count,
                  GError **error) {
    LooksOptions options = {rules->steps * STEP_PARTS + 1, true, SHRINKAGE};
    return looks_fit(looks, examples, count, options, error);
}

typedef struct {
    const Looks *looks;
    Matrix directions; /* the means at unit length */
    Matrix rows;       /* whitened, less the scene so far */
    Matrix nearness;   /* one column: 1 for a row of the scene, and 0 for one far from it */

} Fit;

static void fit_clear(Fit *fit) {
    matrix_clear(&fit->directions);
    matrix_clear(&fit->rows);
    matrix_clear(&fit->nearness);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)

static void move_scene(Fit *fit, const float *by, float share) {
    for (int t = 0; t < fit->rows.rows; t++)
        vector_add_scaled(matrix_row(fit->rows, t), -share, by, fit->rows.cols);
}

/* The least that counts as a usual distance, so that a recording which mostly rests on one step
 * does not take the other steps for strangers. */
static float reach_of(const Looks *looks) {
    float furthest = 1e-12F;
    for (int k = 0; k < looks->means.rows; k++) {
        const float *mean = matrix_row(looks->means, k);
        furthest = fmaxf(furthest, vector_dot(mean, mean, looks->means.cols));
    }
    return sqrtf(furthest / 2);
}

/* Other footage can point anywhere, but it lies much further from the middle than any step. */
static bool find_middle(Fit *fit, float *middle, GError **error) {
    Matrix rows = fit->rows;
    float *nearness = fit->nearness.data;
    g_autofree double *sorted = alloc_new(double, rows.rows, error);
    if (!sorted)
        return false;
    matrix_mean_row(rows, middle);
    for (int round = 0; round < 3; round++) {
        for (int t = 0; t < rows.rows; t++)
            sorted[t] = nearness[t] =
                sqrtf(vector_squared_distance(matrix_row(rows, t), middle, rows.cols));
        float usual = (float)fmax(median_of(sorted, rows.rows), reach_of(fit->looks));
        float total = 0;
        for (int t = 0; t < rows.rows; t++)
            total += nearness[t] = CLAMP((FAR - nearness[t] / usual) / (FAR - NEAR), 0, 1);
        for (int c = 0; c < rows.cols; c++)
            middle[c] = 0;
        for (int t = 0; t < rows.rows; t++)
            vector_add_scaled(middle, nearness[t] / total, matrix_row(rows, t), rows.cols);
    }
    return true;
}

static float tempo_of(const GArray *visits, const Rules *rules) {
    g_autofree double *ratios = g_new(double, visits->len + 2);
    ratios[0] = ratios[1] = 1; /* so that one or two visits do not decide */
    for (guint i = 0; i < visits->len; i++) {
        Visit visit = g_array_index(visits, Visit, i);
        ratios[i + 2] =
            (float)(visit.end - visit.first) / rules->brief[visit.step] / USUAL_OVER_BRIEF;
    }
    float tempo = (float)median_of(ratios, (int)visits->len + 2);
    return CLAMP(tempo, 1 / MOST_TEMPO, MOST_TEMPO);
}

static bool score_rows(Evidence *evidence, const Fit *fit, float least_clarity, GError **error) {
    Matrix scores = evidence->scores;
    g_autofree double *best = alloc_new(double, scores.rows, error);
    if (!best)
        return false;
    matrix_multiply(scores, 1, fit->rows, AS_IS, fit->directions, TRANSPOSED, 0);
    for (int t = 0; t < scores.rows; t++) {
        float *row = matrix_row(scores, t), *whitened = matrix_row(fit->rows, t);
        float length = sqrtf(vector_dot(whitened, whitened, fit->rows.cols)) + 1e-6F;
        for (int k = 0; k < scores.cols; k++)
            row[k] *= fit->nearness.data[t] / length;
        best[t] = evidence->likeness.data[t] = row[vector_argmax(row, scores.cols)];
    }
    evidence->clarity = (float)quantile_of(best, scores.rows, 0.6);
    float usual = fmaxf(fmaxf(evidence->clarity, least_clarity), 1e-3F);
    for (int t = 0; t < scores.rows; t++) {
        float *row = matrix_row(scores, t);
        float top = fmaxf(evidence->likeness.data[t] /= usual, UNLIKE);
        row[scores.cols - 1] = fmaxf(row[scores.cols - 1], UNLIKE * usual);

        for (int k = 0; k < scores.cols; k++)
            row[k] = fmaxf((row[k] / usual - top) / DECISIVE, -1);
    }
    return true;
}

/* Least squares over the rows that were read as a step, each weighted by how alike it is. */
static bool refit_scene(Fit *fit, const Evidence *evidence, const int *classes, GError **error) {
    int cols = fit->rows.cols, pause = evidence->scores.cols - 1;
    g_auto(Matrix) sums = {0};
    if (!matrix_alloc(&sums, 2, cols, error))
        return false;
    float *rows = matrix_row(sums, 0), *means = matrix_row(sums, 1);
    double product = 0, square = 0, total = 0;
    for (int t = 0; t < fit->rows.rows; t++) {
        if (classes[t] == pause)
            continue;
        const float *row = matrix_row(fit->rows, t);
        const float *mean = matrix_row(fit->looks->means, classes[t]);
        float weight = CLAMP(evidence->likeness.data[t], 0, 1);
        vector_add_scaled(rows, weight, row, cols);
        vector_add_scaled(means, weight, mean, cols);
        product += weight * vector_dot(row, mean, cols);
        square += weight * vector_dot(mean, mean, cols);
        total += weight;
    }
    if (square > 0) {
        vector_add_scaled(rows, (float)(-product / square), means, cols);
        move_scene(fit, rows, (float)(1 / total));
    }
    return true;
}

bool evidence_measure(Evidence *evidence, const Looks *looks, const Rules *rules, Matrix rows,
                      EvidenceOptions options, GError **error) {
    g_auto(Fit) fit = {looks};
    g_auto(Matrix) mean = {0};
    g_autofree int *classes = alloc_new(int, rows.rows, error);
    if (!classes || !matrix_copy(&fit.directions, looks->means, error) ||
        !looks_whiten(looks, rows, &fit.rows, error) ||
        !matrix_alloc(&fit.nearness, rows.rows, 1, error) ||
        !matrix_alloc(&mean, 1, rows.cols, error) ||
        !matrix_alloc(&evidence->scores, rows.rows, looks->means.rows, error) ||
        !matrix_alloc(&evidence->likeness, rows.rows, 1, error))
        return false;
    matrix_normalise_rows(fit.directions, 1);
    if (!find_middle(&fit, mean.data, error))
        return false;
    evidence->tempo = 1;
    /* Where scenes hardly differ, the middle says more about the steps than about the scene. */
    move_scene(&fit, mean.data, powf(looks->scene_share, 0.25F));
    for (int round = 0; round < ROUNDS; round++) {
        if (!score_rows(evidence, &fit, 0, error))
            return false;
        g_autoptr(GArray) visits = visits_read(
            evidence->scores, rules, (VisitOptions){USUAL_DOUBT, evidence->tempo, options.cyclic},
            classes, error);
        if (!visits || !refit_scene(&fit, evidence, classes, error))
            return false;
        evidence->tempo = tempo_of(visits, rules);
    }
    return score_rows(evidence, &fit, options.least_clarity, error);
}

void evidence_clear(Evidence *evidence) {
    matrix_clear(&evidence->scores);
    matrix_clear(&evidence->likeness);
}
