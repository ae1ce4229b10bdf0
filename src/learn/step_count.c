/* Each number of steps is scored by the log odds of the share of held-out recordings that its
 * steps predict, less a price for each step. */
#include "learn/step_count.h"

#include "base/limits.h"
#include "learn/hmm/in_order.h"
#include "learn/hmm/pieces.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/search.h"
#include "learn/hmm/study.h"

#include <math.h>

enum {
    RECORDINGS = 16, /* that are tried */
    RESOLUTION = 12, /* cells are those of this many steps, so that all scores compare */
    FEWEST = 2,
    CHOICES = 31, /* numbers of steps, from the fewest up */
    PROBE = 8,    /* the order is tested with this many steps, and with RESOLUTION */
    PATIENCE = 3, /* worse scores in a row that end the search */
};

/* The price of a step. In a fixed order any slice of time predicts a little, so it is higher. */
static const double PRICE_IN_ORDER = 0.17, PRICE_IN_ANY_ORDER = 0.022;
/* There the first few steps are also cheaper, by this times the log of their number, so that
 * without evidence the choice is five. */
static const double DISCOUNT_IN_ORDER = 0.8;
/* With this share predicted, the odds may yet rise steeply, so the search goes on. */
static const double PROMISING = 0.3;
/* A lead in score of this much over the rivals gives a clarity of 63%. */
static const double CLEAR_LEAD = 0.25;

typedef struct {
    int fewest, count;
    double scores[CHOICES];
} Scores;

static int best_of(const Scores *scores) {
    int best = 0;
    for (int i = 1; i < scores->count; i++)
        best = scores->scores[i] > scores->scores[best] ? i : best;
    return best;
}

static bool score_in_order(const Corpus *corpus, Job *job, int *labels, Scores *scores,
                           GError **error) {
    int most = scores->count;
    for (scores->count = 0; scores->count < most;) {
        int states = scores->fewest + scores->count;
        OrderMerit merit;
        if (!search_in_order(corpus, states, job, labels, &merit, error))
            return false;
        double evidence = merit.share > 0 ? order_merit_overall(merit) : share_log_odds(0);
        scores->scores[scores->count++] =
            evidence + DISCOUNT_IN_ORDER * log(states) - PRICE_IN_ORDER * states;
        double best = scores->scores[best_of(scores)];
        bool hope = merit.share > PROMISING && merit.share < 0.8 &&
                    scores->scores[scores->count - 1] > best - 0.5;
        if (states >= PROBE && scores->count - 1 - best_of(scores) >= PATIENCE && !hope)
            break;
    }
    return true;
}

/* Starts with the most steps, and joins two at a time. *top_share is the largest share seen. */
static bool score_in_any_order(const Corpus *corpus, uint64_t seed, Job *job, int *labels,
                               Scores *scores, double *top_share, GError **error) {
    g_auto(Pieces) pieces = {0};
    g_auto(Matrix) white = {0};
    if (!pieces_cut(&pieces, corpus, 2.5F, error) ||
        !corpus_whiten(corpus, NULL, 0, 0.5F, &white, error))
        return false;
    g_autofree int *of_pieces = corpus_labels_new(&pieces.corpus, error);
    int most = scores->fewest + scores->count - 1;
    Random random = random_seeded(seed, 0);
    if (!of_pieces || !start_pieces(&pieces.corpus, most, of_pieces, error))
        return false;
    for (int states = most; states >= scores->fewest; states--) {
        double share = 0;
        if ((states < most &&
             !merge_states(&pieces.corpus, of_pieces, states + 1, states, error)) ||
            !search_pieces(&pieces.corpus, states, 1, &random, of_pieces, error))
            return false;
        pieces_label_source(&pieces, corpus, of_pieces, labels);
        if (!held_out_share(corpus, white, labels, states, &share, error) ||
            !job_progress(job, "Counting steps", most - states + 1, scores->count, error))
            return false;
        scores->scores[states - scores->fewest] =
            share_log_odds(share) - PRICE_IN_ANY_ORDER * states;
        *top_share = fmax(*top_share, share);
    }
    return true;
}

static bool probe_order(const Corpus *corpus, int states, Job *job, int *labels, bool *holds,
                        GError **error) {
    OrderMerit merit;
    return search_in_order(corpus, states, job, labels, &merit, error) &&
           order_holds(corpus, states, labels, holds, error);
}

/* Scores are given as odds against the chosen number, so the best is 1. */
static json_t *choice_new(const Scores *scores) {
    int best = best_of(scores);
    double rival = -INFINITY;
    json_t *candidates = json_array();
    for (int i = 0; i < scores->count; i++) {
        double lead = scores->scores[i] - scores->scores[best];
        rival = i == best ? rival : fmax(rival, lead);
        json_array_append_new(candidates, json_pack("{si sf}", "steps", scores->fewest + i, "score",
                                                    round(1000 * exp(lead)) / 1000));
    }
    return json_pack("{si sf so}", "chosen", scores->fewest + best, "clarity",
                     round(1000 * (1 - exp(rival / CLEAR_LEAD))) / 1000, "candidates", candidates);
}

bool step_count_choose(const SegmentProblem *problem, int *states, json_t **choice,
                       GError **error) {
    SegmentProblem unlabelled = *problem;
    unlabelled.constraints = NULL;
    g_auto(Study) study = {0};
    if (!study_prepare(&study, &unlabelled, MAX(RESOLUTION, problem->states), RECORDINGS,
                       (Matrix){0}, error))
        return false;
    const Corpus *corpus = &study.corpus;
    int shortest = G_MAXINT, fewest = MAX(FEWEST, problem->states);
    for (int i = 0; i < problem->count; i++)
        shortest = MIN(shortest, problem->features[i].rows);
    Scores scores = {fewest, CLAMP(MIN(shortest, LIMIT_STEPS) - fewest + 1, 1, CHOICES)};

    g_autofree int *labels = corpus_labels_new(corpus, error);
    bool holds = false;
    double share = 0;
    if (!labels || !probe_order(corpus, PROBE, problem->job, labels, &holds, error) ||
        (!holds && !probe_order(corpus, RESOLUTION, problem->job, labels, &holds, error)))
        return false;
    if (!holds && !score_in_any_order(corpus, (uint64_t)settings_int(problem->settings, "seed"),
                                      problem->job, labels, &scores, &share, error))
        return false;
    if (share < SHARE_OF_NOTHING && !score_in_order(corpus, problem->job, labels, &scores, error))
        return false;
    *states = fewest + best_of(&scores);
    *choice = choice_new(&scores);
    return true;
}
