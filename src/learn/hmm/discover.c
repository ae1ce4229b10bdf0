#include "learn/hmm/discover.h"

#include "learn/hmm/em.h"
#include "learn/hmm/in_order.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/search.h"
#include "learn/hmm/vote.h"

#include <string.h>

enum {
    SEARCHED = 24, /* recordings; more take longer and find no better */
    STAGES = 4,
    ROUNDS = 4,
};
/* See EmOptions. The first rounds after labels are brought in rest on few cells, so they are more
 * careful. */
static const float TIMING = 0.25F, TIMING_ALONE = 2;
static const float LABELLED_EVIDENCE = 2, LABELLED_SHRINK = 0.9F;
/* A found state is a step that the user has not named only if their cells hold less than this
 * share of its usual part. Otherwise it is a piece of one that they have. */
static const double RARE = 0.3;
/* Few recordings show little of the scatter, so the shrink is this over their number. */
static const float SHRINK_RECORDINGS = 2.5F, LEAST_SHRINK = 0.2F, MOST_SHRINK = 0.6F;
/* The search in any order has the coarser boundaries, so it wins even when a little behind. */
static const double HANDICAP = 0.9;

/* Whether labels in one order predict held-out recordings as well as labels in any order. */
static bool order_is_enough(const Corpus *corpus, const int *in_order, const int *any_order,
                            int states, bool *enough, GError **error) {
    g_auto(Matrix) white = {0};
    double ordered = 0, unordered = 0;
    if (!whiten_for_comparing(corpus, &white, error) ||
        !held_out_share(corpus, white, in_order, states, &ordered, error) ||
        !held_out_share(corpus, white, any_order, states, &unordered, error))
        return false;
    *enough = unordered < fmax(HANDICAP * ordered, SHARE_OF_NOTHING);
    return true;
}

/* What the search made of the recordings. */
typedef enum { IN_ANY_ORDER, IN_ORDER, NOTHING_SHARED } Finding;

/* Fills the labels of the corpus, whose known cells it does not look at. */
static bool search_both_ways(Corpus corpus, const SegmentProblem *problem, int states, int *labels,
                             Finding *finding, GError **error) {
    const char *order = settings_text(problem->settings, "hmm.order");
    g_autofree int *unknown = corpus_labels_new(&corpus, error);
    g_autofree int *any_order = unknown ? corpus_labels_new(&corpus, error) : NULL;
    bool ordered = !g_str_equal(order, "free"), fixed = g_str_equal(order, "fixed"), holds = fixed;
    OrderMerit merit = {0};
    corpus.known = unknown;
    if (!any_order ||
        (ordered && !search_in_order(&corpus, states, problem->job, labels, &merit, error)) ||
        (ordered && !fixed && !order_holds(&corpus, states, labels, &holds, error)))
        return false;
    if (!holds &&
        (!search_any_order(&corpus, states, settings_int(problem->settings, "hmm.runs"),
                           (uint64_t)settings_int(problem->settings, "seed"), problem->job,
                           any_order, error) ||
         (ordered && !order_is_enough(&corpus, labels, any_order, states, &ordered, error))))
        return false;
    double share = 1;
    if (ordered && !held_out_share(&corpus, corpus.values, labels, states, &share, error))
        return false;
    *finding = !ordered ? IN_ANY_ORDER : share > SHARE_OF_NOTHING ? IN_ORDER : NOTHING_SHARED;
    if (*finding == IN_ANY_ORDER)
        memcpy(labels, any_order, corpus.values.rows * sizeof *labels);
    /* Where looks predict nothing, time is the best guess left. The assessment will say so. */
    for (int t = 0; *finding == NOTHING_SHARED && t < corpus.values.rows; t++)
        labels[t] = MIN((int)(corpus.time[t] * (float)states), states - 1);
    return *finding != IN_ORDER || fixed || swap_states(&corpus, labels, states, error);
}

/* The first recording that the user has labelled nearly all of, or -1. */
static int whole_example(const Corpus *corpus) {
    for (int i = 0; i < corpus->count; i++) {
        int known = 0;
        for (int t = corpus->first[i]; t < corpus->first[i + 1]; t++)
            known += corpus->known[t] != NO_STATE;
        if (known >= 0.8 * corpus_size(corpus, i))
            return i;
    }
    return -1;
}

/* Gives each unlabelled cell the state that an example has at the same share of its time. */
static void follow_example(const Corpus *corpus, int example, int *labels) {
    for (int i = 0; i < corpus->count; i++)
        for (int t = corpus->first[i], at = corpus->first[example]; t < corpus->first[i + 1]; t++) {
            while (at + 1 < corpus->first[example + 1] && corpus->time[at] < corpus->time[t])
                at++;
            labels[t] = corpus->known[corpus->known[t] != NO_STATE ? t : at];
        }
}

/* Renumbers the found labels to agree with the user's, and puts the user's in their place. Given
 * a whole example, a named state starts from the user's cells alone, unless the states were found
 * in one order and mostly agree with them: those already span all scenes, and one example does not.
 */
static bool bring_in_known(const Corpus *corpus, int states, bool ordered, int *labels,
                           GError **error) {
    int cells = corpus->values.rows;
    g_autofree int *becomes = alloc_new(int, 3 * (size_t)states, error);
    g_autofree bool *named = becomes ? alloc_new(bool, states, error) : NULL;
    if (!named || !match_states(labels, corpus->known, cells, states, becomes, error))
        return false;
    int *seen = becomes + states, *size = seen + states, agreement = 0, known = 0, found = 0;
    for (int t = 0; t < cells; t++) {
        bool given = corpus->known[t] != NO_STATE;
        if (given)
            named[corpus->known[t]] = true;
        if (labels[t] == NO_STATE)
            continue;
        labels[t] = becomes[labels[t]];
        size[labels[t]]++;
        seen[labels[t]] += given;
        found++;
        known += given;
        agreement += !given ? 0 : labels[t] == corpus->known[t] ? 1 : -1;
    }
    bool afresh = whole_example(corpus) >= 0 && (!ordered || agreement < 0);
    for (int t = 0; t < cells; t++) {
        int state = labels[t];
        bool covered = state != NO_STATE &&
                       (named[state] || (double)seen[state] * found > RARE * size[state] * known);
        labels[t] = corpus->known[t] != NO_STATE ? corpus->known[t]
                    : afresh && covered          ? NO_STATE
                                                 : state;
    }
    return true;
}

bool discover_states(const Study *study, const SegmentProblem *problem, Model *model,
                     Matrix *posterior, GError **error) {
    const Corpus *corpus = &study->corpus;
    Corpus head = corpus_head(corpus, SEARCHED);
    int states = problem->states + study->background, known = 0;
    for (int t = 0; t < corpus->values.rows; t++)
        known += corpus->known[t] != NO_STATE;
    g_autofree int *labels = corpus_labels_new(corpus, error);
    Finding finding = IN_ORDER;
    if (!labels || !search_both_ways(head, problem, states, labels, &finding, error))
        return false;
    bool ordered = finding != IN_ANY_ORDER;
    int example = finding == NOTHING_SHARED ? whole_example(corpus) : -1;
    if (example >= 0)
        follow_example(corpus, example, labels);
    else if (known && !bring_in_known(corpus, states, ordered, labels, error))
        return false;
    EmOptions options = {
        states,
        STAGES,
        .shaped = true,
        .background = study->background,
        .no_new = known > 0,
        .rounds = ROUNDS,
        .first_evidence = FINAL_EVIDENCE,
        .evidence = FINAL_EVIDENCE,
        .timing = ordered ? TIMING : 0,
        .shrink = CLAMP(SHRINK_RECORDINGS / (float)corpus->count, LEAST_SHRINK, MOST_SHRINK)};
    if (finding == NOTHING_SHARED) {
        options.ordered = true;
        options.timing = TIMING_ALONE;
        options.rounds = 1;
    }
    if (known && finding != NOTHING_SHARED) {
        EmOptions first = options;
        first.ordered = ordered;
        first.shaped = false;
        first.rounds = 2 * ROUNDS;
        first.first_evidence = LABELLED_EVIDENCE;
        first.shrink = LABELLED_SHRINK;
        if (!em_run(corpus, first, labels, (EmOutput){0}, error))
            return false;
    }
    return em_run(corpus, options, labels, (EmOutput){.posterior = posterior, .model = model},
                  error);
}
