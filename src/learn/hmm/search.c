#include "learn/hmm/search.h"

#include "learn/hmm/em.h"
#include "learn/hmm/pieces.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/vote.h"
#include "math/linear.h"

#include <string.h>

/* See EmOptions. */
static const float EVIDENCE = 2, SHRINK = 0.3F;

static bool settle(const Corpus *pieces, int states, int rounds, int *labels, GError **error) {
    EmOptions options = {
        states,          1, .rounds = rounds, .first_evidence = EVIDENCE, .evidence = EVIDENCE,
        .shrink = SHRINK};
    return em_run(pieces, options, labels, (EmOutput){0}, error);
}

/* offsets gets each piece less the mean of its state. */
static bool centre_on_states(const Corpus *pieces, const int *labels, int states, Matrix offsets,
                             GError **error) {
    int width = offsets.cols;
    g_auto(Matrix) sums = {0};
    if (!matrix_alloc(&sums, states, width + 1, error))
        return false;
    for (int t = 0; t < offsets.rows; t++) {
        vector_add_scaled(matrix_row(sums, labels[t]), 1, matrix_row(pieces->values, t), width);
        matrix_row(sums, labels[t])[width]++;
    }
    for (int t = 0; t < offsets.rows; t++) {
        const float *sum = matrix_row(sums, labels[t]);
        vector_add_scaled(matrix_row(offsets, t), -1 / sum[width], sum, width);
    }
    return true;
}

/* Splits state k into k and k + states, across a random direction in which it is wide. */
static bool split_states(const Corpus *pieces, int states, Random *random, int *labels,
                         GError **error) {
    enum { POWER_STEPS = 2 };
    g_auto(Matrix) offsets = {0}, directions = {0}, along = {0};
    if (!matrix_copy(&offsets, pieces->values, error) ||
        !centre_on_states(pieces, labels, states, offsets, error) ||
        !matrix_alloc(&along, 1, offsets.rows, error))
        return false;
    for (int t = 0; t < offsets.rows; t++)
        along.data[t] = (float)random_normal(random);
    for (int step = 0; step < POWER_STEPS; step++) {
        if (!matrix_alloc(&directions, states, offsets.cols, error))
            return false;
        for (int t = 0; t < offsets.rows; t++)
            vector_add_scaled(matrix_row(directions, labels[t]), along.data[t],
                              matrix_row(offsets, t), offsets.cols);
        for (int t = 0; t < offsets.rows; t++)
            along.data[t] =
                vector_dot(matrix_row(directions, labels[t]), matrix_row(offsets, t), offsets.cols);
    }
    for (int t = 0; t < offsets.rows; t++)
        labels[t] += along.data[t] > 0 ? states : 0;
    return true;
}

static bool halve_states(const Corpus *pieces, int states, int rounds, int *labels,
                         GError **error) {
    return settle(pieces, 2 * states, rounds, labels, error) &&
           merge_states(pieces, labels, 2 * states, states, error) &&
           settle(pieces, states, 2, labels, error);
}

bool start_pieces(const Corpus *pieces, int states, int *labels, GError **error) {
    corpus_split_equally(pieces, 2 * states, labels);
    return halve_states(pieces, states, 5, labels, error);
}

bool search_pieces(const Corpus *pieces, int states, int cycles, Random *random, int *labels,
                   GError **error) {
    for (int cycle = 0; cycle < cycles; cycle++)
        if (!split_states(pieces, states, random, labels, error) ||
            !halve_states(pieces, states, 2, labels, error))
            return false;
    return true;
}

/* A run votes after its first cycles, and after each further one. */
enum { GRAINS = 3, VOTES_OF_A_RUN = 3, FIRST_CYCLES = 3 };
/* Runs take turns at these, so that their faults differ. */
static const float PIECES_OF_A_STEP[GRAINS] = {1.4F, 1.7F, 2};

typedef struct {
    const Corpus *corpus;
    int states;
    uint64_t seed;
    Pieces pieces[GRAINS];
    int *votes; /* labellings of the corpus, VOTES_OF_A_RUN for each run */
} Search;

static void search_clear(Search *search) {
    for (int i = 0; i < GRAINS; i++)
        pieces_clear(&search->pieces[i]);
    g_free(search->votes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool cut_one(int grain, void *data, GError **error) {
    Search *search = data;
    return pieces_cut(&search->pieces[grain], search->corpus, PIECES_OF_A_STEP[grain], error);
}

static bool run_one(int run, void *data, GError **error) {
    const Search *search = data;
    const Pieces *pieces = &search->pieces[run % GRAINS];
    int cells = search->corpus->values.rows, states = search->states;
    Random random = random_seeded(search->seed, (uint64_t)run + 1);
    g_autofree int *labels = corpus_labels_new(&pieces->corpus, error);
    if (!labels || !start_pieces(&pieces->corpus, states, labels, error))
        return false;
    for (int vote = 0; vote < VOTES_OF_A_RUN; vote++) {
        if (!search_pieces(&pieces->corpus, states, vote ? 1 : FIRST_CYCLES, &random, labels,
                           error))
            return false;
        int *out = search->votes + (size_t)(run * VOTES_OF_A_RUN + vote) * cells;
        pieces_label_source(pieces, search->corpus, labels, out);
    }
    return true;
}

bool search_any_order(const Corpus *corpus, int states, int runs, uint64_t seed, Job *job,
                      int *labels, GError **error) {
    int votes = runs * VOTES_OF_A_RUN, cells = corpus->values.rows;
    g_auto(Search) search = {corpus, states, seed};
    search.votes = alloc_new(int, (size_t)votes *cells, error);
    return search.votes && job_parallel(job, NULL, MIN(GRAINS, runs), cut_one, &search, error) &&
           job_parallel(job, "Finding steps", runs, run_one, &search, error) &&
           vote_on_labels(search.votes, votes, cells, states, labels, error);
}
