#include "learn/hmm/chance.h"

#include "learn/hmm/pieces.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/search.h"

enum { RECORDINGS = 24, MOST_STATES = 10, COPIES = 3 };

typedef struct {
    Pieces pieces;
    int states;
    uint64_t seed;
    double shares[1 + COPIES]; /* the original's first */
} Trial;

static void trial_clear(Trial *trial) {
    pieces_clear(&trial->pieces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static bool search_copy(int copy, void *data, GError **error) {
    Trial *trial = data;
    Corpus corpus = trial->pieces.corpus;
    Random random = random_seeded(trial->seed, (uint64_t)copy);
    g_auto(Matrix) values = {0};
    g_autofree int *labels = corpus_labels_new(&corpus, error);
    if (!labels || !matrix_copy(&values, corpus.values, error))
        return false;
    corpus.values = values;
    for (int i = 0; copy > 0 && i < corpus.count; i++)
        for (int look = 0; look < corpus.looks; look++)
            if (random_below(&random, 2))
                pieces_mirror(&corpus, i, look);
    return start_pieces(&corpus, trial->states, labels, error) &&
           search_pieces(&corpus, trial->states, 1, &random, labels, error) &&
           held_out_share(&corpus, values, labels, trial->states, &trial->shares[copy], error);
}

/* The greatest share of Gaussian noise with these variances that so many states can explain: its
 * rate-distortion bound. Each axis is left with the lesser of its variance and one level. */
static double share_of_noise(const double *variances, int axes, int states) {
    double total = 1e-30, left = 0, low = 0, high = 0;
    for (int a = 0; a < axes; a++) {
        total += variances[a];
        high = fmax(high, variances[a]);
    }
    for (int halving = 0; halving < 50; halving++) {
        double level = (low + high) / 2, rate = 0;
        left = 0;
        for (int a = 0; a < axes; a++) {
            rate += variances[a] > level ? log(variances[a] / level) / 2 : 0;
            left += fmin(variances[a], level);
        }
        *(rate > log(states) ? &low : &high) = level;
    }
    return 1 - left / total;
}

/* The odds of that bound over those of what the labels explain of held-out recordings. */
static bool compare_with_bound(const Corpus *corpus, const int *labels, int states, double *ratio,
                               GError **error) {
    g_auto(Matrix) own = {0};
    g_autofree double *variances = g_new0(double, corpus->looks);
    double found = 0;
    if (!matrix_alloc(&own, corpus->values.rows, corpus->looks, error))
        return false;
    for (int t = 0; t < own.rows; t++)
        for (int a = 0; a < own.cols; a++)
            variances[a] += pow(matrix_row(own, t)[a] = matrix_row(corpus->values, t)[a], 2);
    if (!held_out_share(corpus, own, labels, states, &found, error))
        return false;
    *ratio =
        exp(share_log_odds(share_of_noise(variances, own.cols, states)) - share_log_odds(found));
    return true;
}

bool measure_chance(const Corpus *corpus, const int *labels, int states, uint64_t seed, Job *job,
                    double *share, GError **error) {
    Corpus head = corpus_head(corpus, RECORDINGS);
    g_auto(Trial) trial = {.states = CLAMP(states, 2, MOST_STATES), .seed = seed};
    double bounded = 1;
    if (!compare_with_bound(&head, labels, states, &bounded, error) ||
        !pieces_cut(&trial.pieces, &head, 2, error) ||
        !job_parallel(job, NULL, 1 + COPIES, search_copy, &trial, error))
        return false;
    double mean = 0, most = 0, original = trial.shares[0];
    for (int copy = 1; copy <= COPIES; copy++) {
        mean += trial.shares[copy] / COPIES;
        most = fmax(most, trial.shares[copy]);
    }
    /* A few copies give a rough figure, so it is taken on the high side. */
    double copies = fmax((mean + most) / 2, 0) + SHARE_OF_NOTHING / 2;
    *share = fmin(original > copies ? copies / original : 1, bounded);
    return true;
}
