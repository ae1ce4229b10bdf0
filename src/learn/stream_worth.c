#include "learn/stream_worth.h"

#include "base/labelling.h"
#include "learn/join.h"
#include "math/linear.h"
#include "math/pca.h"

typedef struct {
    Matrix sample;
    Matrix steps; /* one-hot, with background last */
    float *usual; /* the mean of those rows, which has been taken from them */
} Examples;

static void examples_clear(Examples *examples) {
    matrix_clear(&examples->sample);
    matrix_clear(&examples->steps);
    g_free(examples->usual);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examples, examples_clear)

static bool examples_take(Examples *examples, const GPtrArray *recordings, const Segments *segments,
                          const TaskGraph *graph, GError **error) {
    int count = MIN((int)recordings->len, JOIN_RECORDINGS), steps = task_graph_size(graph);
    int width = recordings_at(recordings, 0)->features.cols;
    if (!matrix_alloc(&examples->sample, count * JOIN_SLICES, width, error) ||
        !matrix_alloc(&examples->steps, count * JOIN_SLICES, steps + 1, error))
        return false;
    for (int i = 0; i < count; i++) {
        const Recording *recording =
            recordings_at(recordings, (int)((int64_t)i * recordings->len / count));
        g_auto(Labelling) labelling = {0};
        if (!labelling_from_segments(&labelling, recording, segments_of(segments, recording->name),
                                     graph, ROW_BACKGROUND, error))
            return false;
        slice_columns(matrix_rows(examples->sample, i * JOIN_SLICES, JOIN_SLICES),
                      recording->features, (Columns){0, width});
        for (int s = 0; s < JOIN_SLICES; s++) {
            int step = labelling.step[(int)((s + 0.5) * labelling.rows / JOIN_SLICES)];
            matrix_row(examples->steps, i * JOIN_SLICES + s)[step < 0 ? steps : step] = 1;
        }
    }
    examples->usual = g_new0(float, steps + 1);
    pca_centre(examples->steps, examples->usual);
    return true;
}

/* From those columns, or from all the others. */
static bool measure_accuracy(const Examples *examples, Columns columns, bool others,
                             double *accuracy, GError **error) {
    Matrix all = examples->sample, steps = examples->steps;
    g_auto(Matrix) sample = {0}, predicted = {0};
    if (!matrix_alloc(&sample, all.rows, others ? all.cols - columns.count : columns.count, error))
        return false;
    for (int t = 0; t < all.rows; t++)
        for (int c = 0, kept = 0; c < all.cols; c++)
            if ((c >= columns.first && c < columns.first + columns.count) != others)
                matrix_row(sample, t)[kept++] = matrix_row(all, t)[c];
    if (!predict_held_out(sample, steps, &predicted, error))
        return false;
    int right = 0;
    for (int t = 0; t < all.rows; t++) {
        vector_add_scaled(matrix_row(predicted, t), 1, examples->usual, steps.cols);
        right += matrix_row(steps, t)[vector_argmax(matrix_row(predicted, t), steps.cols)] > 0;
    }
    *accuracy = (double)right / all.rows;
    return true;
}

json_t *stream_worth_new(const Tensors *model, const json_t *streams, const GPtrArray *recordings,
                         const Segments *segments, const TaskGraph *graph, GError **error) {
    g_auto(Examples) examples = {0};
    g_autoptr(json_t) each = json_array();
    double together = 0, alone = 0, without = 0;
    if (!examples_take(&examples, recordings, segments, graph, error) ||
        !measure_accuracy(&examples, (Columns){0}, true, &together, error))
        return NULL;
    for (int s = 0; s < join_count(model); s++) {
        Columns columns = join_columns(model, s, examples.sample.cols);
        if (columns.count == 0 || columns.count == examples.sample.cols)
            continue;
        if (!measure_accuracy(&examples, columns, false, &alone, error) ||
            !measure_accuracy(&examples, columns, true, &without, error))
            return NULL;
        json_array_append_new(each, json_pack("{sO? so so so}", "name",
                                              json_object_get(json_array_get(streams, s), "name"),
                                              "weight", json_rounded(join_share(model, s), 3),
                                              "alone", json_rounded(alone, 3), "without",
                                              json_rounded(without, 3)));
    }
    return json_pack("{so sO}", "together", json_rounded(together, 3), "each", each);
}
