#include "learn/hmm/in_order.h"

#include "learn/hmm/em.h"
#include "learn/hmm/regroup.h"

#include <math.h>
#include <string.h>

/* Equal splits to start from: of the cells, of the time, and between the two. Fewer are quicker,
 * and more often all end badly. */
enum { STARTS = 5, TRIES = 3 * STARTS, STAGES = 3 };
/* See EmOptions. */
static const float FIRST_EVIDENCE = 1, EVIDENCE = 7, TIMING = 0.25F, SHRINK = 0.3F;
/* Prediction alone would join two steps that look alike in order to cut a varied one in two.
 * Against that stand boundaries at sharp changes, and steps of like size. */
static const double SHARPNESS_WEIGHT = 0.5, EVENNESS_WEIGHT = 2.3;
/* Order holds when at most this share of moves goes elsewhere than to the next state. Scripted
 * tasks have a tenth or less, and free cooking over half. */
static const double MOST_STRAYS = 0.35;

static EmOptions in_order(int states, bool shaped, int rounds, bool from_split) {
    return (EmOptions){states,
                       STAGES,
                       .shaped = shaped,
                       .ordered = true,
                       .rounds = rounds,
                       .first_evidence = from_split ? FIRST_EVIDENCE : EVIDENCE,
                       .evidence = EVIDENCE,
                       .timing = TIMING,
                       .shrink = SHRINK};
}

typedef struct {
    const Corpus *corpus;
    int states;
    int *tries; /* labellings, end to end */
} Search;

static void split_between(const Corpus *corpus, int states, double by_time, int *labels) {
    for (int i = 0; i < corpus->count; i++)
        for (int t = corpus->first[i]; t < corpus->first[i + 1]; t++) {
            double by_cells = (t - corpus->first[i] + 0.5) / corpus_size(corpus, i);
            labels[t] = MIN(states - 1,
                            (int)(states * (by_time * corpus->time[t] + (1 - by_time) * by_cells)));
        }
}

/* Three tries. In the first a state has one mean, so that it cannot straddle two actions. For the
 * others its stages align the recordings finely, and the row of all stages is cut afresh. */
static bool try_from(int start, void *data, GError **error) {
    const Search *search = data;
    const Corpus *corpus = search->corpus;
    size_t cells = (size_t)corpus->values.rows;
    int states = search->states, *labels = search->tries + 3 * start * cells;
    g_autofree int *stages = corpus_labels_new(corpus, error);
    split_between(corpus, states, (double)start / (STARTS - 1), labels);
    if (!stages || !em_run(corpus, in_order(states, false, 6, true), labels, (EmOutput){0}, error))
        return false;
    for (int again = 0; again < 2; again++) {
        labels = memcpy(labels + cells, labels, cells * sizeof *labels);
        EmOptions fine = in_order(states, true, 3, true);
        if (!em_run(corpus, fine, labels, (EmOutput){stages}, error))
            return false;
        for (size_t t = 0; t < cells; t++)
            labels[t] = labels[t] * fine.stages + stages[t];
        if (!merge_neighbours(corpus, labels, states * fine.stages, states, error) ||
            !em_run(corpus, in_order(states, true, 2, false), labels, (EmOutput){0}, error))
            return false;
    }
    return true;
}

/* The mean log novelty where states change. */
static double sharpness(const Corpus *corpus, const int *labels) {
    double sum = 0;
    int changes = 0;
    for (int i = 0; i < corpus->count; i++)
        for (int t = corpus->first[i] + 1; t < corpus->first[i + 1]; t++)
            if (labels[t] != labels[t - 1]) {
                sum += logf(corpus->novelty[t]);
                changes++;
            }
    return sum / MAX(changes, 1);
}

/* The mean log of each state's size over the mean size: 0 when all are alike, and less when not.
 * Sizes are in time or in cells, whichever is more even. */
static bool measure_evenness(const Corpus *corpus, const int *labels, int states, double *evenness,
                             GError **error) {
    g_autofree double *cells = alloc_new(double, 2 * states, error);
    if (!cells)
        return false;
    double *time = cells + states, in_cells = 0, in_time = 0;
    for (int i = 0; i < corpus->count; i++)
        for (int t = corpus->first[i]; t < corpus->first[i + 1]; t++) {
            cells[labels[t]] += 1.0 / corpus_size(corpus, i);
            time[labels[t]] += corpus->time[t] - (t > corpus->first[i] ? corpus->time[t - 1] : 0);
        }
    for (int k = 0; k < states; k++) {
        in_cells += log(cells[k] * states / corpus->count + 0.01) / states;
        in_time += log(time[k] * states / corpus->count + 0.01) / states;
    }
    *evenness = fmax(in_cells, in_time);
    return true;
}

double order_merit_overall(OrderMerit merit) {
    return share_log_odds(merit.share) + SHARPNESS_WEIGHT * merit.sharpness +
           EVENNESS_WEIGHT * merit.evenness;
}

bool search_in_order(const Corpus *corpus, int states, Job *job, int *labels, OrderMerit *merit,
                     GError **error) {
    size_t cells = (size_t)corpus->values.rows;
    g_auto(Matrix) white = {0};
    g_autofree int *tries = alloc_new(int, TRIES *cells, error);
    Search search = {corpus, states, tries};
    if (!tries || !job_parallel(job, NULL, STARTS, try_from, &search, error) ||
        !whiten_for_comparing(corpus, &white, error))
        return false;
    for (const int *each = tries; each < tries + TRIES * cells; each += cells) {
        OrderMerit found = {.sharpness = sharpness(corpus, each)};
        if (!held_out_share(corpus, white, each, states, &found.share, error) ||
            !measure_evenness(corpus, each, states, &found.evenness, error))
            return false;
        if (each == tries || order_merit_overall(found) > order_merit_overall(*merit)) {
            *merit = found;
            memcpy(labels, each, cells * sizeof *labels);
        }
    }
    return true;
}

bool order_holds(const Corpus *corpus, int states, const int *labels, bool *holds, GError **error) {
    g_autofree int *freed = corpus_labels_new(corpus, error);
    if (!freed)
        return false;
    memcpy(freed, labels, corpus->values.rows * sizeof *freed);
    EmOptions options = in_order(states, false, 3, false);
    options.ordered = false;
    options.timing = 0;
    if (!em_run(corpus, options, freed, (EmOutput){0}, error))
        return false;
    int moves = 0, strays = 0;
    for (int i = 0; i < corpus->count; i++)
        for (int t = corpus->first[i] + 1; t < corpus->first[i + 1]; t++) {
            moves += freed[t] != freed[t - 1];
            strays += freed[t] != freed[t - 1] && freed[t] != freed[t - 1] + 1;
        }
    *holds = strays <= MOST_STRAYS * moves;
    return true;
}
