/* The default segmenter: a search for the first guess. docs/methods/steps.md explains it. */
#include "learn/hmm/discover.h"
#include "learn/hmm/study.h"

static const Setting hmm_settings[] = {
    {"hmm.order", SETTING_TEXT, "auto", "auto|fixed|free",
     "Whether recordings mostly keep one order of steps"},
    {"hmm.runs", SETTING_INT, "6", "N", "Searches for steps in any order, which then vote", 1,
     1000},
    {0},
};

enum { SEARCHED = 24 }; /* recordings; more take longer and find no better */

static bool fit(const SegmentProblem *problem, Tensors *tensors, Labelling *labellings,
                GError **error) {
    g_auto(Study) study = {0};
    if (!study_prepare(&study, problem, problem->states, SEARCHED, error))
        return false;
    g_autofree int *labels = corpus_labels_new(&study.corpus, error);
    bool shared = true;
    if (!labels || !discover_states(&study.corpus, problem, labels, &shared, error))
        return false;
    if (problem->nothing_shared)
        *problem->nothing_shared = !shared;
    /* Time is then the best guess left. The assessment will say so. */
    if (!shared)
        return equal_segmenter.fit(problem, tensors, labellings, error);
    for (int i = 0; i < study.count; i++) {
        Labelling *labelling = &labellings[study.order[i]];
        const float *place = study.cells[i].place;
        int last = corpus_size(&study.corpus, i) - 1;
        for (int row = 0; row < labelling->rows; row++)
            if (place[row] >= 0)
                labelling->step[row] = labels[study.corpus.first[i] + MIN((int)place[row], last)];
    }
    return true;
}

const Segmenter hmm_segmenter = {"hmm", hmm_settings, fit};
