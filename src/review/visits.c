#include "review/visits.h"

GArray *visits_of_labelling(const Labelling *labelling) {
    GArray *visits = g_array_new(false, false, sizeof(Visit));
    for (int row = 0; row < labelling->rows; row++) {
        Visit visit = {labelling->step[row], row, row + 1, labelling->confidence[row]};
        Visit *last = visits->len ? &g_array_index(visits, Visit, visits->len - 1) : NULL;
        if (last && last->step == visit.step) {
            last->end = visit.end;
            last->confidence = MAX(last->confidence, visit.confidence);
        } else if (visit.step >= 0) {
            g_array_append_val(visits, visit);
        }
    }
    return visits;
}

GArray *visits_decode(const StepModel *model, Matrix features, Inference inference,
                      GError **error) {
    g_auto(Decoding) decoding = {0};
    g_auto(Labelling) labelling = {0};
    if (!labelling_alloc(&labelling, features.rows, error) ||
        !decode(&decoding, model, features, NULL, inference, error))
        return NULL;
    decoding_label(&decoding, model, NULL, &labelling);
    return visits_of_labelling(&labelling);
}
