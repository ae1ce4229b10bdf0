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

bool measure_luck(const Corpus *corpus, int states, uint64_t seed, Job *job, double *luck,
                  GError **error) {
    Corpus head = corpus_head(corpus, RECORDINGS);
    g_auto(Trial) trial = {.states = CLAMP(states, 2, MOST_STATES), .seed = seed};
    if (!pieces_cut(&trial.pieces, &head, 2, error) ||
        !job_parallel(job, NULL, 1 + COPIES, search_copy, &trial, error))
        return false;
    double mean = 0, most = 0, original = trial.shares[0];
    for (int copy = 1; copy <= COPIES; copy++) {
        mean += trial.shares[copy] / COPIES;
        most = fmax(most, trial.shares[copy]);
    }
    /* A few copies give a rough figure, so it is taken on the high side. */
    double copies = fmax((mean + most) / 2, 0) + SHARE_OF_NOTHING / 2;
    *luck = original > copies ? copies / original : 1;
    return true;
}
