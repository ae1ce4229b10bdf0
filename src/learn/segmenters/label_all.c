#include "learn/segmenters/label_all.h"

typedef struct {
    const Segmenter *segmenter;
    const SegmentProblem *problem;
    const Tensors *model;
    Labelling *labellings;
} Work;

static bool label_one(int index, void *data, GError **error) {
    const Work *work = data;
    const SegmentProblem *problem = work->problem;
    return work->segmenter->apply(work->model, problem->settings, problem->states,
                                  problem->features[index], &work->labellings[index], error);
}

bool label_all(const Segmenter *segmenter, const SegmentProblem *problem, const Tensors *model,
               Labelling *labellings, GError **error) {
    Work work = {segmenter, problem, model, labellings};
    return job_parallel(problem->job, "Segmenting", problem->count, label_one, &work, error);
}
