#include "learn/assess.h"

#include "base/limits.h"
#include "learn/hmm/chance.h"

#include "learn/hmm/study.h"
#include "math/distances.h"
#include "math/linear.h"
#include "math/quantile.h"

#include <math.h>

/* Steps are reliable when their accuracy is above chance by this share of itself. */
static const double RELIABLE_LEAD = 0.1;
/* Two recordings are strangers when less than this share of their time is in the same steps, and
 * steps follow cameras when more than this share of all pairs are. */
static const double STRANGERS = 0.2, MANY_STRANGERS = 0.4;
/* An outlier's agreement is below this share of the median's, and this many robust standard
 * deviations under it. */
static const double OUTLIER_SHARE = 0.4, OUTLIER_DEVIATIONS = 3;
enum { LEAST_FOR_OUTLIERS = 4, MOST_PAIRED = 200, MOST_NAMED = 5 };

typedef struct {
    const SegmentProblem *problem;
    Study study;
    int *labels;       /* of the study's corpus */
    Matrix shares;     /* recordings x states: of each recording's cells, in the study's order */
    double *agreement; /* for each: the cosine of its cells with the others' means of their steps */
    bool *outlier;
    double accuracy, guessing;
} Assessment;

static void assessment_clear(Assessment *assessment) {
    study_clear(&assessment->study);
    g_free(assessment->labels);
    matrix_clear(&assessment->shares);
    g_free(assessment->agreement);
    g_free(assessment->outlier);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assessment, assessment_clear)

static bool prepare(Assessment *assessment, const Labelling *labellings, GError **error) {
    const SegmentProblem *problem = assessment->problem;
    const Study *study = &assessment->study;
    if (!study_prepare(&assessment->study, problem, problem->states, problem->count, (Matrix){0},
                       error) ||
        !matrix_alloc(&assessment->shares, problem->count, problem->states, error))
        return false;
    assessment->labels = corpus_labels_new(&study->corpus, error);
    assessment->agreement = assessment->labels ? alloc_new(double, problem->count, error) : NULL;
    assessment->outlier = assessment->agreement ? alloc_new(bool, problem->count, error) : NULL;
    if (!assessment->outlier)
        return false;
    for (int i = 0; i < study->count; i++) {
        study_labels_to_cells(study, i, &labellings[study->order[i]], assessment->labels);
        for (int t = study->corpus.first[i]; t < study->corpus.first[i + 1]; t++)
            if (assessment->labels[t] != NO_STATE)
                matrix_row(assessment->shares, i)[assessment->labels[t]] +=
                    1 / (float)corpus_size(&study->corpus, i);
    }
    return true;
}

/* A row of sums is a state's summed values, and then its number of cells. */
static void add_recording(const Assessment *assessment, Matrix values, int index, float sign,
                          Matrix sums) {
    const int *first = assessment->study.corpus.first;
    for (int t = first[index]; t < first[index + 1]; t++)
        if (assessment->labels[t] != NO_STATE) {
            float *sum = matrix_row(sums, assessment->labels[t]);
            vector_add_scaled(sum, sign, matrix_row(values, t), values.cols);
            sum[values.cols] += sign;
        }
}

static void means_without(const Assessment *assessment, Matrix values, int index, Matrix sums,
                          Matrix means) {
    add_recording(assessment, values, index, -1, sums);
    for (int k = 0; k < means.rows; k++)
        for (int c = 0; c < means.cols; c++)
            matrix_row(means, k)[c] =
                matrix_row(sums, k)[c] / (matrix_row(sums, k)[means.cols] + 1);
    add_recording(assessment, values, index, 1, sums);
}

static bool sum_states(const Assessment *assessment, Matrix values, Matrix *sums, Matrix *means,
                       GError **error) {
    if (!matrix_alloc(sums, assessment->problem->states, values.cols + 1, error) ||
        !matrix_alloc(means, sums->rows, values.cols, error))
        return false;
    for (int i = 0; i < assessment->study.count; i++)
        add_recording(assessment, values, i, 1, *sums);
    return true;
}

/* Gives each cell alone the nearest of the other recordings' means. guessing is how often those
 * answers would be right if they were shuffled. */
static bool measure_accuracy(Assessment *assessment, GError **error) {
    const Corpus *corpus = &assessment->study.corpus;
    int states = assessment->problem->states;
    g_auto(Matrix) white = {0}, sums = {0}, means = {0}, distances = {0};
    g_autofree double *answers = alloc_new(double, states, error);
    if (!answers || !corpus_whiten(corpus, assessment->labels, states, 0.5F, &white, error) ||
        !sum_states(assessment, white, &sums, &means, error))
        return false;
    double right = 0, cells = 0;
    for (int i = 0; i < corpus->count; i++) {
        if (!matrix_alloc(&distances, corpus_size(corpus, i), states, error))
            return false;
        means_without(assessment, white, i, sums, means);
        squared_distances(distances, matrix_rows(white, corpus->first[i], distances.rows), means);
        for (int t = 0; t < distances.rows; t++) {
            int label = assessment->labels[corpus->first[i] + t];
            int answer = strided_argmin(matrix_row(distances, t), states, 1);
            answers[answer] += label != NO_STATE;
            cells += label != NO_STATE;
            right += answer == label;
        }
    }
    cells = fmax(cells, 1);
    assessment->accuracy = right / cells;
    for (int k = 0; k < states; k++)
        assessment->guessing += answers[k] / cells * matrix_row(sums, k)[white.cols] / cells;
    return true;
}

static bool measure_agreement(Assessment *assessment, GError **error) {
    const Corpus *corpus = &assessment->study.corpus;
    g_auto(Matrix) sums = {0}, means = {0};
    if (!sum_states(assessment, corpus->values, &sums, &means, error))
        return false;
    for (int i = 0; i < corpus->count; i++) {
        means_without(assessment, corpus->values, i, sums, means);
        double along = 0, own = 1e-10, theirs = 1e-10;
        for (int t = corpus->first[i]; t < corpus->first[i + 1]; t++) {
            const float *cell = matrix_row(corpus->values, t);
            own += vector_dot(cell, cell, means.cols);
            if (assessment->labels[t] == NO_STATE)
                continue;
            const float *mean = matrix_row(means, assessment->labels[t]);
            along += vector_dot(cell, mean, means.cols);
            theirs += vector_dot(mean, mean, means.cols);
        }
        assessment->agreement[i] = along / sqrt(own * theirs);
    }
    return true;
}

static bool is_labelled(const Assessment *assessment, int index) {
    return constraints_any(
        constraints_at(assessment->problem->constraints, assessment->study.order[index]));
}

static bool find_outliers(Assessment *assessment, GError **error) {
    int count = assessment->study.count;
    g_autofree double *values = alloc_new(double, count, error);
    if (!values || !measure_agreement(assessment, error))
        return false;
    for (int i = 0; i < count; i++)
        values[i] = assessment->agreement[i];
    double median = median_of(values, count);
    for (int i = 0; i < count; i++)
        values[i] = fabs(assessment->agreement[i] - median);
    double deviation = 1.4826 * median_of(values, count);
    double bar = fmin(OUTLIER_SHARE * median, median - OUTLIER_DEVIATIONS * deviation);
    for (int i = 0; i < count; i++)
        assessment->outlier[i] = count >= LEAST_FOR_OUTLIERS && median > 0 &&
                                 assessment->agreement[i] < bar && !is_labelled(assessment, i);
    return true;
}

static bool steps_follow_cameras(Matrix shares) {
    int count = MIN(shares.rows, MOST_PAIRED), strangers = 0;
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++) {
            float common = 0, first = 0, second = 0;
            for (int k = 0; k < shares.cols; k++) {
                common += fminf(matrix_row(shares, a)[k], matrix_row(shares, b)[k]);
                first += matrix_row(shares, a)[k];
                second += matrix_row(shares, b)[k];
            }
            strangers += common < STRANGERS * fminf(first, second);
        }
    return strangers > MANY_STRANGERS * count * (count - 1) / 2;
}

/* The recording that shows most of the steps, those with few labels counting most, and among
 * such the one whose segments are least sure. Returns its index in the study, or -1. */
static int next_to_label(const Assessment *assessment, const Labelling *labellings) {
    Matrix shares = assessment->shares;
    double usual[LIMIT_STEPS] = {0}, labelled[LIMIT_STEPS] = {0}, most = -1;
    for (int i = 0; i < shares.rows; i++)
        for (int k = 0; k < shares.cols; k++) {
            usual[k] += matrix_row(shares, i)[k] / (double)shares.rows;
            labelled[k] += is_labelled(assessment, i) && matrix_row(shares, i)[k] > 0;
        }
    int next = -1;
    for (int i = 0; i < shares.rows; i++) {
        if (is_labelled(assessment, i) || assessment->outlier[i])
            continue;
        const Labelling *labelling = &labellings[assessment->study.order[i]];
        double worth = 0;
        for (int k = 0; k < shares.cols; k++)
            worth +=
                fmin(1, 2 * matrix_row(shares, i)[k] / fmax(usual[k], 1e-9)) / (1 + labelled[k]);
        for (int row = 0; row < labelling->rows; row++)
            worth += (1.0 - labelling->confidence[row]) / labelling->rows;
        if (worth > most) {
            most = worth;
            next = i;
        }
    }
    return next;
}

static json_t *outliers_new(const Assessment *assessment, const char *const *names) {
    json_t *outliers = json_array();
    for (int i = 0; i < assessment->study.count; i++)
        if (assessment->outlier[i])
            json_array_append_new(outliers, json_string(names[assessment->study.order[i]]));
    return outliers;
}

static json_t *outlier_warning_new(const json_t *outliers) {
    size_t count = json_array_size(outliers);
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++)
        g_string_append_printf(text, "%s'%s'", i ? ", " : "",
                               json_string_value(json_array_get(outliers, i)));
    if (count > MOST_NAMED)
        g_string_append_printf(text, " and %zu more", count - MOST_NAMED);
    return json_sprintf("%s %s not look like the other recordings; check that %s the same task",
                        text->str, count == 1 ? "does" : "do",
                        count == 1 ? "it shows" : "they show");
}

static double to_thousandths(double share) {
    return round(1000 * CLAMP(share, 0, 1)) / 1000;
}

json_t *assess_steps(const SegmentProblem *problem, const Labelling *labellings,
                     const char *const *names, GError **error) {
    g_auto(Assessment) assessment = {problem};
    double by_chance = 0;
    if (!prepare(&assessment, labellings, error) || !measure_accuracy(&assessment, error) ||
        !find_outliers(&assessment, error))
        return NULL;
    /* Segments that the user gave were not chosen to fit. */
    bool supervised = is_labelled(&assessment, problem->count - 1);
    if (!supervised && !measure_chance(&assessment.study.corpus, assessment.labels, problem->states,
                                       (uint64_t)settings_int(problem->settings, "seed"),
                                       problem->job, &by_chance, error))
        return NULL;
    double accuracy = assessment.accuracy;
    double chance = assessment.guessing + by_chance * fmax(accuracy - assessment.guessing, 0);
    bool beats_chance = accuracy - chance > RELIABLE_LEAD * accuracy || problem->states == 1;
    bool cameras = steps_follow_cameras(assessment.shares);

    json_t *outliers = beats_chance ? outliers_new(&assessment, names) : json_array();
    json_t *warnings = json_array();
    if (cameras)
        json_array_append_new(
            warnings, json_string("the steps mostly tell recordings apart, not moments of the "
                                  "task; learn from one camera or one task at a time"));
    if (!beats_chance)
        json_array_append_new(
            warnings,
            json_sprintf(
                "the steps are no better than chance: from their features alone, %.0f%% of "
                "held-out moments get their step, and chance gives %.0f%%; add "
                "recordings, label one, or --crop videos to the work",
                100 * accuracy, 100 * chance));
    if (json_array_size(outliers) > 0)
        json_array_append_new(warnings, outlier_warning_new(outliers));
    int next = next_to_label(&assessment, labellings);
    return json_pack("{sb sf sf sb so ss? so}", "reliable", beats_chance && !cameras, "accuracy",
                     to_thousandths(accuracy), "chance", to_thousandths(chance), "follows_cameras",
                     cameras, "outliers", outliers, "label_next",
                     next < 0 ? NULL : names[assessment.study.order[next]], "warnings", warnings);
}

json_t *assess_carry_over(const json_t *earlier, const SegmentProblem *problem,
                          const char *const *names) {
    json_t *quality = json_deep_copy(earlier), *outliers = json_object_get(quality, "outliers");
    json_t *warnings = json_object_get(quality, "warnings");
    size_t before = json_array_size(outliers);
    for (int i = 0; i < problem->count; i++) {
        if (!constraints_any(constraints_at(problem->constraints, i)))
            continue;
        for (size_t at = json_array_size(outliers); at-- > 0;)
            if (g_strcmp0(json_string_value(json_array_get(outliers, at)), names[i]) == 0)
                json_array_remove(outliers, at);
        if (g_strcmp0(json_get_text(quality, "label_next"), names[i]) == 0)
            json_object_set_new(quality, "label_next", json_null());
    }
    if (json_array_size(outliers) < before) {
        json_array_remove(warnings, json_array_size(warnings) - 1);
        if (json_array_size(outliers) > 0)
            json_array_append_new(warnings, outlier_warning_new(outliers));
    }
    return quality;
}
