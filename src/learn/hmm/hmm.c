/* The default segmenter: a search for the first guess. docs/methods/steps.md explains it. */
#include "learn/hmm/in_order.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/search.h"
#include "learn/hmm/study.h"

static const Setting hmm_settings[] = {
    {"hmm.order", SETTING_TEXT, "auto", "auto|fixed|free",
     "Whether recordings mostly keep one order of steps"},
    {"hmm.runs", SETTING_INT, "6", "N", "Searches for steps in any order, which then vote", 1,
     1000},
    {0},
};

enum { SEARCHED = 24 }; /* recordings; more take longer and find no better */

static void label_rows(const Study *study, const int *labels, Labelling *labellings) {
    for (int i = 0; i < study->count; i++) {
        Labelling *labelling = &labellings[study->order[i]];
        const float *place = study->cells[i].place;
        int last = corpus_size(&study->corpus, i) - 1;
        for (int row = 0; row < labelling->rows; row++)
            if (place[row] >= 0)
                labelling->step[row] = labels[study->corpus.first[i] + MIN((int)place[row], last)];
    }
}

/* Labels the rows only if it finds them IN_ORDER. */
static bool find_in_order(const SegmentProblem *problem, bool fixed, Labelling *labellings,
                          Finding *finding, GError **error) {
    int states = problem->states;
    g_auto(Study) study = {0};
    if (!study_prepare(&study, problem, states, SEARCHED, (Matrix){0}, error))
        return false;
    const Corpus *corpus = &study.corpus;
    g_autofree int *labels = corpus_labels_new(corpus, error);
    OrderMerit merit = {0};
    bool holds = fixed;
    double share = 0;
    if (!labels || !search_in_order(corpus, states, problem->job, labels, &merit, error) ||
        (!fixed && !order_holds(corpus, states, labels, &holds, error)) ||
        !held_out_share(corpus, corpus->values, labels, states, &share, error))
        return false;
    *finding = !holds ? IN_ANY_ORDER : share > SHARE_OF_NOTHING ? IN_ORDER : NOTHING_SHARED;
    if (*finding != IN_ORDER)
        return true;
    if (!fixed && !swap_states(corpus, labels, states, error))
        return false;
    label_rows(&study, labels, labellings);
    return true;
}

static bool find_in_any_order(const SegmentProblem *problem, Labelling *labellings,
                              GError **error) {
    g_auto(Study) study = {0};
    if (!study_prepare(&study, problem, problem->states, SEARCHED, problem->axes, error))
        return false;
    g_autofree int *labels = corpus_labels_new(&study.corpus, error);
    if (!labels || !search_any_order(&study.corpus, problem->states,
                                     settings_int(problem->settings, "hmm.runs"),
                                     (uint64_t)settings_int(problem->settings, "seed"),
                                     problem->job, labels, error))
        return false;
    label_rows(&study, labels, labellings);
    return true;
}

static bool fit(const SegmentProblem *problem, Tensors *tensors, Labelling *labellings,
                GError **error) {
    const char *order = settings_text(problem->settings, "hmm.order");
    Finding finding = IN_ANY_ORDER;
    if (!g_str_equal(order, "free") &&
        !find_in_order(problem, g_str_equal(order, "fixed"), labellings, &finding, error))
        return false;
    if (problem->finding)
        *problem->finding = finding;
    /* Time is then the best guess left. The assessment will say so. */
    if (finding == NOTHING_SHARED)
        return equal_segmenter.fit(problem, tensors, labellings, error);
    return finding == IN_ORDER || find_in_any_order(problem, labellings, error);
}

const Segmenter hmm_segmenter = {"hmm", hmm_settings, fit};
