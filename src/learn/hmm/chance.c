#include "learn/hmm/chance.h"

#include "learn/hmm/pieces.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/search.h"

enum { RECORDINGS = 24, MOST_STATES = 10, COPIES = 3, EQUAL_COPIES = 40 };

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

/* What equal parts explain of held-out recordings, beyond the most that they do of mirrored copies.
 * It mirrors `own`. */
static bool share_of_equal_parts(const Corpus *corpus, Matrix own, int states, Random *random,
                                 double *share, GError **error) {
    g_autofree int *labels = corpus_labels_new(corpus, error);
    if (!labels)
        return false;
    corpus_split_equally(corpus, states, labels);
    double most = 0, copy = 0;
    bool done = held_out_share(corpus, own, labels, states, share, error);
    for (int tried = 0; done && tried < EQUAL_COPIES; tried++) {
        for (int i = 0; i < corpus->count; i++)
            for (int a = 0; a < own.cols; a++)
                for (int t = corpus->first[i], mirror = random_below(random, 2);
                     mirror && t < corpus->first[i + 1]; t++)
                    matrix_row(own, t)[a] *= -1;
        done = held_out_share(corpus, own, labels, states, &copy, error);
        most = fmax(most, copy);
    }
    *share -= most;
    return done;
}

/* The most that can be chance of what the labels explain of held-out recordings. Noise gives no
 * more than its bound; and equal parts were not chosen to fit, so what they explain is no chance.
 */
static bool bound_chance(const Corpus *corpus, const int *labels, int states, Random random,
                         double *most, GError **error) {
    g_auto(Matrix) own = {0};
    g_autofree double *variances = g_new0(double, corpus->looks);
    double found = 0, equal = 0;
    if (!matrix_alloc(&own, corpus->values.rows, corpus->looks, error))
        return false;
    for (int t = 0; t < own.rows; t++)
        for (int a = 0; a < own.cols; a++)
            variances[a] += pow(matrix_row(own, t)[a] = matrix_row(corpus->values, t)[a], 2);
    if (!held_out_share(corpus, own, labels, states, &found, error) ||
        !share_of_equal_parts(corpus, own, states, &random, &equal, error))
        return false;
    *most =
        exp(share_log_odds(share_of_noise(variances, own.cols, states)) - share_log_odds(found));
    if (equal > 0 && found > 0)
        *most = fmin(*most, fmax(0, 1 - equal / found));
    return true;
}

bool measure_chance(const Corpus *corpus, const int *labels, int states, uint64_t seed, Job *job,
                    double *share, GError **error) {
    Corpus head = corpus_head(corpus, RECORDINGS);
    g_auto(Trial) trial = {.states = CLAMP(states, 2, MOST_STATES), .seed = seed};
    double bounded = 1;
    if (!bound_chance(&head, labels, states, random_seeded(seed, 0), &bounded, error) ||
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
