#include "learn/hmm/em.h"

#include "math/linear.h"

#include <string.h>

typedef struct {
    const Corpus *corpus;
    EmOptions options;
    Shape shape;
    Matrix tallies;   /* a row for each recording */
    Matrix total;     /* one row */
    Matrix precision; /* width x width */
    Matrix posterior; /* for the longest recording */
    Model model;      /* of all recordings but one */
    int *path;        /* for each cell: its column of the posterior, or NO_STATE */
    int *rank;        /* for each state */
    float *sums;      /* for each state */
    float *boundary;  /* for each cell */
} Em;

static void em_clear(Em *em) {
    matrix_clear(&em->tallies);
    matrix_clear(&em->total);
    matrix_clear(&em->precision);
    matrix_clear(&em->posterior);
    model_clear(&em->model);
    g_free(em->path);
    g_free(em->rank);
    g_free(em->sums);
    g_free(em->boundary);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Em, em_clear)

static bool em_alloc(Em *em, GError **error) {
    const Corpus *corpus = em->corpus;
    Shape shape = em->shape;
    int longest = 0, cells = corpus->values.rows;
    for (int i = 0; i < corpus->count; i++)
        longest = MAX(longest, corpus_size(corpus, i));
    em->path = corpus_labels_new(corpus, error);
    em->rank = em->path ? alloc_new(int, shape.states, error) : NULL;
    em->sums = em->rank ? alloc_new(float, shape.states, error) : NULL;
    em->boundary = em->sums ? alloc_new(float, cells, error) : NULL;
    if (!em->boundary)
        return false;
    for (int t = 0; t < cells; t++)
        em->boundary[t] = corpus->novelty[t] * corpus->novelty[t];
    return matrix_alloc(&em->tallies, corpus->count, tally_size(shape), error) &&
           matrix_alloc(&em->total, 1, em->tallies.cols, error) &&
           matrix_alloc(&em->precision, shape.width, shape.width, error) &&
           matrix_alloc(&em->posterior, longest, shape.stages * shape.states, error) &&
           model_alloc(&em->model, shape, error);
}

static Matrix values_of(const Corpus *corpus, int recording) {
    return matrix_rows(corpus->values, corpus->first[recording], corpus_size(corpus, recording));
}

/* Finishes a recording's tally, whose moves are counted. */
static void count_recording(Em *em, int recording, Matrix posterior) {
    float *row = matrix_row(em->tallies, recording);
    tally_add(tally_at(row, em->shape), values_of(em->corpus, recording), posterior);
    vector_add_scaled(em->total.data, 1, row, em->total.cols);
}

/* Each visit starts with its cells shared equally among its stages. */
static void start_recording(Em *em, int recording, const int *all_labels) {
    int first = em->corpus->first[recording], cells = corpus_size(em->corpus, recording);
    const int *labels = all_labels + first;
    Matrix posterior = matrix_rows(em->posterior, 0, cells);
    Tally tally = tally_at(matrix_row(em->tallies, recording), em->shape);
    memset(posterior.data, 0, matrix_size(posterior) * sizeof(float));
    for (int from = 0, end = 0; from < cells; from = end) {
        while (end < cells && labels[end] == labels[from])
            end++;
        if (labels[from] == NO_STATE)
            continue;
        for (int t = from; t < end; t++) {
            int stage = (int)((t - from + 0.5) * em->shape.stages / (end - from));
            em->path[first + t] = stage * em->shape.states + labels[t];
            matrix_row(posterior, t)[em->path[first + t]] = 1;
        }
        if (end < cells && labels[end] != NO_STATE)
            matrix_row(tally.moves, labels[from])[labels[end]]++;
    }
    count_recording(em, recording, posterior);
}

/* Ranks the states by their mean time. One that has no cell stays where an equal split has it. */
static bool rank_states(Em *em, GError **error) {
    int ordered = em->shape.states;
    Matrix times = tally_at(em->total.data, em->shape).times;
    g_autofree double *when = alloc_new(double, ordered, error);
    if (!when)
        return false;
    for (int k = 0; k < ordered; k++) {
        double cells = 1e-3, sum = cells * k * TIME_BINS / ordered;
        for (int bin = 0; bin < TIME_BINS; bin++) {
            cells += matrix_row(times, bin)[k];
            sum += (double)bin * matrix_row(times, bin)[k];
        }
        when[k] = sum / cells;
    }
    for (int k = 0; k < ordered; k++)
        for (int other = 0; other < ordered; other++)
            em->rank[k] += when[other] < when[k] || (when[other] == when[k] && other < k);
    return true;
}

static bool estimate_precision(Em *em, const int *labels, GError **error) {
    g_auto(Matrix) whitening = {0};
    if (!corpus_whitening(em->corpus, em->options.shaped ? em->path : labels, em->posterior.cols,
                          em->options.shrink, &whitening, error))
        return false;
    matrix_multiply(em->precision, 1, whitening, TRANSPOSED, whitening, AS_IS, 0);
    return true;
}

static void estimate_model(Em *em) {
    Tally tally = tally_at(em->total.data, em->shape);
    model_estimate(&em->model, tally, em->precision, em->options.shaped, em->corpus->length);
    if (em->options.timing > 0)
        model_estimate_times(&em->model, tally);
    if (em->options.ordered)
        model_impose_order(&em->model, em->rank);
}

/* Fills a recording's part of labels and path, and of the states' posterior unless it is NULL. */
static void read_off(Em *em, int first, Matrix posterior, int *labels, const Matrix *of_states) {
    int states = em->shape.states;
    for (int t = 0; t < posterior.rows; t++) {
        const float *row = matrix_row(posterior, t);
        float *sums = of_states ? matrix_row(*of_states, first + t) : em->sums;
        memset(sums, 0, states * sizeof(float));
        chain_add_stages(sums, states, posterior, t);
        int best = vector_argmax(sums, states), likeliest = best;
        for (int m = best + states; m < posterior.cols; m += states)
            likeliest = row[m] > row[likeliest] ? m : likeliest;
        labels[first + t] = best;
        em->path[first + t] = likeliest;
    }
}

static bool revisit(Em *em, int recording, float evidence, int *labels, const Matrix *of_states,
                    GError **error) {
    const Corpus *corpus = em->corpus;
    int first = corpus->first[recording];
    float *row = matrix_row(em->tallies, recording), weight = evidence / corpus->length;
    vector_add_scaled(em->total.data, -1, row, em->total.cols);
    memset(row, 0, em->tallies.cols * sizeof(float));
    estimate_model(em);

    Matrix scores = matrix_rows(em->posterior, 0, corpus_size(corpus, recording));
    model_score(&em->model, values_of(corpus, recording), weight, weight * em->options.timing,
                scores);
    double total = 0;
    if (!chain_posterior(model_chain(&em->model), scores, em->boundary + first,
                         tally_at(row, em->shape).moves.data, &total, error))
        return false;
    read_off(em, first, scores, labels, of_states);
    count_recording(em, recording, scores);
    return true;
}

bool em_run(const Corpus *corpus, EmOptions options, int *labels, EmOutput output, GError **error) {
    enum { ROUNDS_OF_A_PRECISION = 3 };
    g_auto(Em) em = {corpus, options, {options.states, options.stages, corpus->values.cols}};
    if (!em_alloc(&em, error) ||
        (output.posterior &&
         !matrix_alloc(output.posterior, corpus->values.rows, options.states, error)))
        return false;
    for (int i = 0; i < corpus->count; i++)
        start_recording(&em, i, labels);
    if (options.ordered && !rank_states(&em, error))
        return false;

    for (int round = 0; round < options.rounds; round++) {
        float evidence = options.first_evidence + (options.evidence - options.first_evidence) *
                                                      (float)(round + 1) / (float)options.rounds;
        if (round % ROUNDS_OF_A_PRECISION == 0 && !estimate_precision(&em, labels, error))
            return false;
        /* Backwards, since recordings that have labels to offer come first. */
        for (int i = corpus->count - 1; i >= 0; i--)
            if (!revisit(&em, i, evidence, labels, output.posterior, error))
                return false;
    }
    for (int t = 0; output.stages && t < corpus->values.rows; t++)
        output.stages[t] = em.path[t] / options.states;
    return true;
}
