#include "procedure/rules.h"

#include "learn/task_graph.h"
#include "procedure/step_model.h"
#include "review/trials.h"

Reference procedure_reference(const Procedure *procedure) {
    return (Reference){procedure->graph, procedure->recordings, procedure->segments,
                       procedure->edges_confirmed, procedure->model};
}

bool procedure_learn_graph(Procedure *procedure, GError **error) {
    g_autoptr(Segments) sound = reference_sound_segments_new(procedure_reference(procedure), error);
    return sound && task_graph_learn(procedure->graph, sound, error);
}

bool procedure_store_trials(Procedure *procedure, Job *job, GError **error) {
    if (!procedure_step_model_is_current(procedure) || tensors_find(procedure->model, TRIALS).data)
        return true;
    g_auto(StepModel) model = {0};
    g_auto(Matrix) trials = {0};
    if (!procedure_step_model(procedure, &model, job, error) ||
        !trials_run(&trials, procedure_reference(procedure), &model, job, error))
        return false;
    if (trials.rows > 0)
        tensors_take(procedure->model, TRIALS, &trials);
    return true;
}

bool procedure_trials(const Procedure *procedure, const StepModel *model, Matrix *trials, Job *job,
                      GError **error) {
    Matrix stored = tensors_find(procedure->model, TRIALS);
    return stored.data && procedure_step_model_is_current(procedure)
               ? matrix_copy(trials, stored, error)
               : trials_run(trials, procedure_reference(procedure), model, job, error);
}
