/* The default segmenter. docs/methods/steps.md explains it. */
#include "learn/hmm/decode.h"
#include "learn/hmm/discover.h"

static const Setting hmm_settings[] = {
    {"hmm.order", SETTING_TEXT, "auto", "auto|fixed|free",
     "Whether recordings mostly keep one order of steps"},
    {"hmm.runs", SETTING_INT, "6", "N", "Searches for steps in any order, which then vote", 1,
     1000},
    {0},
};

/* Recordings that the model is fitted to. Any others are segmented as new ones are. */
enum { STUDIED = 400 };

typedef struct {
    const SegmentProblem *problem;
    const Study *study;
    const StoredHmm *stored;
    Matrix posterior;
    Labelling *labellings;
} Labeller;

static bool label_one(int index, void *data, GError **error) {
    const Labeller *work = data;
    const Study *study = work->study;
    const SegmentProblem *problem = work->problem;
    int recording = study->order[index];
    Labelling *labelling = &work->labellings[recording];
    if (index < study->count)
        label_rows(matrix_rows(work->posterior, study->corpus.first[index],
                               corpus_size(&study->corpus, index)),
                   study->cells[index].place, problem->states, labelling);
    else if (!decode_recording(work->stored, problem->states, problem->features[recording],
                               labelling, error))
        return false;
    for (int row = 0; problem->known && row < problem->known[recording].rows; row++)
        if (problem->known[recording].step[row] != ROW_UNKNOWN) {
            labelling->step[row] = problem->known[recording].step[row];
            labelling->confidence[row] = 1;
        }
    return true;
}

static bool fit(const SegmentProblem *problem, Tensors *tensors, Labelling *labellings,
                GError **error) {
    g_auto(Study) study = {0};
    g_auto(Model) model = {0};
    g_auto(Matrix) posterior = {0};
    StoredHmm stored;
    if (!study_prepare(&study, problem, problem->states, STUDIED, error) ||
        !discover_states(&study, problem, &model, &posterior, error) ||
        !hmm_save(&study, &model, tensors, error) ||
        !hmm_load(&stored, tensors, problem->states, problem->features->cols, error))
        return false;
    Labeller work = {problem, &study, &stored, posterior, labellings};
    return job_parallel(problem->job, "Segmenting", problem->count, label_one, &work, error);
}

static bool apply(const Tensors *tensors, const Settings *settings G_GNUC_UNUSED, int states,
                  Matrix features, Labelling *labelling, GError **error) {
    StoredHmm stored;
    return hmm_load(&stored, tensors, states, features.cols, error) &&
           decode_recording(&stored, states, features, labelling, error);
}

const Segmenter hmm_segmenter = {"hmm", hmm_settings, true, fit, apply};
