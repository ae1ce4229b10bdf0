#include "model/places.h"

void located_clear(Located *located) {
    g_clear_pointer(&located->labels, g_free);
    g_clear_pointer(&located->places, g_free);
}

bool locate_rows(Located *located, const StepModel *model, Matrix features,
                 const Labelling *labelling, GError **error) {
    g_auto(Cells) cells = {0};
    Constraints segmented = {*labelling};
    located->features = features;
    if (!(located->labels = alloc_new(int, features.rows, error)) ||
        !(located->places = alloc_new(float, features.rows, error)) ||
        !cells_of(&cells, &model->view, model->steps, (TaskRows){features}, &segmented, error))
        return false;
    for (int first = 0, end = 0; first < cells.values.rows; first = end) {
        while (end < cells.values.rows && cells.pinned[end] == cells.pinned[first])
            end++;
        for (int t = first; t < end; t++)
            for (int row = cells.spans[t].first; row < cells.spans[t].end; row++) {
                float within = ((float)(row - cells.spans[t].first) + 0.5F) /
                               (float)(cells.spans[t].end - cells.spans[t].first);
                located->labels[row] = cells.pinned[t];
                located->places[row] = 2 * ((float)(t - first) + within) / (float)(end - first) - 1;
            }
    }
    return true;
}
