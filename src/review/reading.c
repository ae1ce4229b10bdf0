#include "review/reading.h"

enum { MOST_DEMONSTRATIONS = 96 };

bool step_model_fit(StepModel *model, Reference reference, GArray **examples, GError **error) {
    if (!rules_make(&model->rules, reference, error))
        return false;
    g_autoptr(GArray) fitted = evidence_examples_new(&model->rules, MOST_DEMONSTRATIONS, error);
    if (!fitted || !evidence_fit(&model->looks, &model->rules, (Example *)fitted->data,
                                 (int)fitted->len, error))
        return false;
    if (examples)
        *examples = g_steal_pointer(&fitted);
    return true;
}

void step_model_clear(StepModel *model) {
    rules_clear(&model->rules);
    looks_clear(&model->looks);
}

GArray *step_model_read(const StepModel *model, const Recording *recording, bool cyclic,
                        GError **error) {
    g_auto(Matrix) rows = {0};
    g_auto(Evidence) evidence = {0};
    if (!evidence_rows(&model->rules, recording, &rows, error) ||
        !evidence_measure(&evidence, &model->looks, &model->rules, rows,
                          (EvidenceOptions){.cyclic = cyclic}, error))
        return NULL;
    VisitOptions options = {USUAL_DOUBT, evidence.tempo, cyclic};
    GArray *visits = visits_read(evidence.scores, &model->rules, options, NULL, error);
    for (guint i = 0; visits && i < visits->len; i++) {
        Visit *visit = &g_array_index(visits, Visit, i);
        visit->first = (int)((int64_t)visit->first * recording->features.rows / rows.rows);
        visit->end = (int)((int64_t)visit->end * recording->features.rows / rows.rows);
    }
    return visits;
}
