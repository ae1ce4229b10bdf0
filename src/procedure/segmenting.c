#include "procedure/segmenting.h"

#include "base/labelling.h"
#include "learn/learn.h"
#include "learn/loops/lone.h"
#include "learn/refine.h"
#include "model/decode.h"
#include "procedure/step_model.h"

static void states_to_steps(Labelling *labelling, const GArray *step_of_state) {
    for (int row = 0; row < labelling->rows; row++)
        if (labelling->step[row] >= 0)
            labelling->step[row] = g_array_index(step_of_state, int, labelling->step[row]);
}

typedef struct {
    const Procedure *procedure;
    const Settings *settings;
    const GPtrArray *recordings;
    const Constraints *constraints;
    Job *job;
    const StepModel *model; /* NULL when the method has a segmenter of its own */
    Labelling *labellings;
} Segmenting;

static bool segment_by_method(const Segmenting *work, int index, GError **error) {
    const Procedure *procedure = work->procedure;
    if (!learn_apply(procedure->model, work->settings, (int)procedure->step_of_state->len,
                     recordings_at(work->recordings, index)->features, &work->labellings[index],
                     error))
        return false;
    states_to_steps(&work->labellings[index], procedure->step_of_state);
    return true;
}

static bool segment_one(int index, void *data, GError **error) {
    const Segmenting *work = data;
    const Recording *recording = recordings_at(work->recordings, index);
    if (work->model ? decode_recording(&work->labellings[index], work->model, recording,
                                       constraints_at(work->constraints, index), usual_inference(),
                                       work->job, error)
                    : segment_by_method(work, index, error)) {
        refine_boundaries(&work->labellings[index], work->procedure->model, recording->features,
                          constraints_at(work->constraints, index));
        return true;
    }
    g_prefix_error(error, "%s: ", recording->path);
    return false;
}

Segments *procedure_segment_with(const Procedure *procedure, const StepModel *model,
                                 const GPtrArray *recordings, const Constraints *constraints,
                                 Job *job, GError **error) {
    g_autoptr(Settings) settings = learn_settings_from_json(procedure->settings, error);
    if (!settings)
        return NULL;
    int count = (int)recordings->len;
    g_autofree Labelling *labellings = alloc_new(Labelling, count, error);
    if (!labellings)
        return NULL;
    Segmenting work = {procedure,   settings, recordings,
                       constraints, job,      learn_uses_step_model(settings) ? model : NULL,
                       labellings};
    g_autoptr(Segments) segments = segments_new();
    bool done = job_parallel(job, "Segmenting", count, segment_one, &work, error);
    for (int i = 0; i < count; i++) {
        done = done && labelling_to_segments(&labellings[i], recordings_at(recordings, i),
                                             procedure->graph, segments, error);
        labelling_clear(&labellings[i]);
    }
    done =
        done && lone_loops_cut(segments, recordings, procedure->graph, procedure->segments, error);
    return done ? g_steal_pointer(&segments) : NULL;
}

Segments *procedure_segment(const Procedure *procedure, const GPtrArray *recordings,
                            const Constraints *constraints, Job *job, GError **error) {
    if (!procedure_need_model(procedure, error))
        return NULL;
    g_auto(StepModel) model = {0};
    g_autoptr(Settings) settings = learn_settings_from_json(procedure->settings, error);
    bool by_model = settings && learn_uses_step_model(settings);
    if (!settings || (by_model && !procedure_step_model(procedure, &model, job, error)))
        return NULL;
    return procedure_segment_with(procedure, by_model ? &model : NULL, recordings, constraints, job,
                                  error);
}
