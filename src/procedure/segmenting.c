#include "procedure/segmenting.h"

#include "base/labelling.h"
#include "learn/learn.h"

static void states_to_steps(Labelling *labelling, const GArray *step_of_state) {
    for (int row = 0; row < labelling->rows; row++)
        if (labelling->step[row] >= 0)
            labelling->step[row] = g_array_index(step_of_state, int, labelling->step[row]);
}

typedef struct {
    const Procedure *procedure;
    const Settings *settings;
    const GPtrArray *recordings;
    Labelling *labellings;
} Segmenting;

static bool segment_one(int index, void *data, GError **error) {
    const Segmenting *work = data;
    const Procedure *procedure = work->procedure;
    const Recording *recording = recordings_at(work->recordings, index);
    if (!learn_apply(procedure->model, work->settings, (int)procedure->step_of_state->len,
                     recording->features, &work->labellings[index], error)) {
        g_prefix_error(error, "%s: ", recording->path);
        return false;
    }
    states_to_steps(&work->labellings[index], procedure->step_of_state);
    return true;
}

Segments *procedure_segment(const Procedure *procedure, const GPtrArray *recordings,
                            const Constraints *constraints G_GNUC_UNUSED, Job *job,
                            GError **error) {
    if (!procedure_need_model(procedure, error))
        return NULL;
    g_autoptr(Settings) settings = learn_settings_from_json(procedure->settings, error);
    int count = (int)recordings->len;
    g_autofree Labelling *labellings = settings ? alloc_new(Labelling, count, error) : NULL;
    if (!labellings)
        return NULL;
    Segmenting work = {procedure, settings, recordings, labellings};
    g_autoptr(Segments) segments = segments_new();
    bool done = job_parallel(job, "Segmenting", count, segment_one, &work, error);
    for (int i = 0; i < count; i++) {
        done = done && labelling_to_segments(&labellings[i], recordings_at(recordings, i),
                                             procedure->graph, segments, error);
        labelling_clear(&labellings[i]);
    }
    return done ? g_steal_pointer(&segments) : NULL;
}
