#include "review/strange.h"

/* The share of the usual likeness below which a row speaks for being strange. */
static const float STRANGE = 0.45F;
/* A stretch is over once this much of a step has spoken against it. */
static const float RECOVERY = 0.1F;

/* Page's cumulative sum: a stretch runs from where the sum leaves 0 to where it peaks. */
GArray *strange_stretches_new(const Decoding *decoding, const StepModel *model, int rows) {
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    const RowSpan *span = decoding->cells.spans, *last = span + decoding->cells.values.rows - 1;
    bool foreign = decoding_is_foreign(decoding, model, NULL);
    float sum = 0, step_rows = model->view.rows / (float)model->steps;
    Stretch stretch = {0};
    for (int row = 0; row < rows; row++) {
        span += span < last && row >= span->end;
        float likeness = foreign || row < span->first || row >= span->end
                             ? STRANGE - 1
                             : decoding->likeness[span - decoding->cells.spans] /
                                   fmaxf(model->usual.likeness, 1e-3F);
        sum += (STRANGE - likeness) / step_rows;
        if (sum > stretch.weight) {
            stretch.weight = sum;
            stretch.end = row + 1;
        }
        if (sum > 0 && sum > stretch.weight - RECOVERY && row + 1 < rows)
            continue;
        if (stretch.weight > 0)
            g_array_append_val(stretches, stretch);
        stretch = (Stretch){.first = row + 1};
        sum = 0;
    }
    return stretches;
}
