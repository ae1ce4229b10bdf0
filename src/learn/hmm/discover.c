#include "learn/hmm/discover.h"

#include "learn/hmm/em.h"
#include "learn/hmm/in_order.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/search.h"

#include <string.h>

enum {
    STAGES = 4,
    ROUNDS = 4,
};
static const float TIMING = 0.25F;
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

static bool search_both_ways(Corpus corpus, const SegmentProblem *problem, int states, int *labels,
                             Finding *finding, GError **error) {
    const char *order = settings_text(problem->settings, "hmm.order");
    g_autofree int *any_order = corpus_labels_new(&corpus, error);
    bool ordered = !g_str_equal(order, "free"), fixed = g_str_equal(order, "fixed"), holds = fixed;
    OrderMerit merit = {0};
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
    return *finding != IN_ORDER || fixed || swap_states(&corpus, labels, states, error);
}

bool discover_states(const Corpus *corpus, const SegmentProblem *problem, int *labels, bool *shared,
                     GError **error) {
    Finding finding = IN_ORDER;
    if (!search_both_ways(*corpus, problem, problem->states, labels, &finding, error))
        return false;
    *shared = finding != NOTHING_SHARED;
    EmOptions options = {
        problem->states,
        STAGES,
        .shaped = true,
        .rounds = ROUNDS,
        .first_evidence = FINAL_EVIDENCE,
        .evidence = FINAL_EVIDENCE,
        .timing = finding == IN_ORDER ? TIMING : 0,
        .shrink = CLAMP(SHRINK_RECORDINGS / (float)corpus->count, LEAST_SHRINK, MOST_SHRINK)};
    return !*shared || em_run(corpus, options, labels, (EmOutput){0}, error);
}
