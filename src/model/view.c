#include "model/view.h"

#include "math/linear.h"
#include "math/pca.h"
#include "math/quantile.h"
#include "math/smooth.h"
#include "model/axes.h"

#include <math.h>
#include <string.h>

enum {
    AXES = 64,
    CONTEXT_AXES = 32, /* the leading ones, which also give their context */
    TREND_AXES = 16,   /* and their trends, near and wide */
    CELLS_IN_STEP = 16,
    MOST_SAMPLED = 64, /* recordings that the axes are fitted to */
    SLICES = 96,       /* of each of those */
    CHANGE_REACH = 3,  /* cells on either side of a boundary that are compared */
};
/* Smoothing, as a share of a step. */
static const float NEAR = 0.1F, WIDE = 0.4F;
/* A recording of this share of the usual length is whole. */
static const float WHOLE = 0.67F;
/* A cut's squared jump is above this many times the largest of those around it, plus this share of
 * the spread. Lower bars take fast work for cuts. */
static const float CUT_RATIO = 2, CUT_SPREAD = 0.5F;
/* The power of the change at a cell that gives the odds of a boundary there. */
static const float CHANGE_POWER = 1.5F;

void view_clear(View *view) {
    matrix_clear(&view->axes);
    matrix_clear(&view->scene);
}

int view_width(const View *view) {
    int axes = view->axes.rows;
    return axes + MIN(axes, CONTEXT_AXES) + 2 * MIN(axes, TREND_AXES);
}

float view_step_cells(const View *view, int steps) {
    return CLAMP(view->rows / (float)steps, 1, CELLS_IN_STEP);
}

static bool kept_rows(TaskRows footage, Matrix *kept, GError **error) {
    if (!matrix_alloc(kept, footage.features.rows, footage.features.cols, error))
        return false;
    kept->rows = 0;
    for (int row = 0; row < footage.features.rows; row++)
        if (!footage.left_out || !footage.left_out[row])
            memcpy(matrix_row(*kept, kept->rows++), matrix_row(footage.features, row),
                   kept->cols * sizeof(float));
    return true;
}

static float mean_square(Matrix rows) {
    return vector_dot(rows.data, rows.data, (int)matrix_size(rows)) / (float)matrix_size(rows);
}

/* Each recording is centred and has an equal say, so neither scenes nor one wild recording take
 * the axes. */
bool view_fit(View *view, const TaskRows *footage, int count, GError **error) {
    int columns = footage->features.cols, sampled = MIN(count, MOST_SAMPLED);
    g_auto(Matrix) sample = {0}, means = {0}, kept = {0}, along = {0};
    double spreads[MOST_SAMPLED], rows[MOST_SAMPLED];
    if (!matrix_alloc(&sample, SLICES * sampled, columns, error) ||
        !matrix_alloc(&means, sampled, columns, error))
        return false;
    for (int i = 0; i < sampled; i++) {
        Matrix slices = matrix_rows(sample, i * SLICES, SLICES);
        if (!kept_rows(footage[(int64_t)i * count / sampled], &kept, error))
            return false;
        pool_rows(slices, kept);
        pca_centre(slices, matrix_row(means, i));
        rows[i] = kept.rows;
        spreads[i] = mean_square(slices);
        for (size_t j = 0; j < matrix_size(slices); j++)
            slices.data[j] = spreads[i] > 1e-10 ? slices.data[j] / (float)sqrt(spreads[i]) : 0;
    }
    if (!axes_fit(sample, SLICES, AXES, &view->axes, error) ||
        !matrix_alloc(&view->scene, 1, view->axes.rows, error) ||
        !matrix_alloc(&along, sample.rows, view->axes.rows, error))
        return false;
    matrix_multiply(along, 1, sample, AS_IS, view->axes, TRANSPOSED, 0);
    for (int i = 0; i < sampled; i++)
        spreads[i] *= mean_square(matrix_rows(along, i * SLICES, SLICES));
    view->spread = (float)fmax(median_of(spreads, sampled), 1e-12);
    view->rows = (float)median_of(rows, sampled);
    along.rows = sampled;
    matrix_multiply(along, 1, means, AS_IS, view->axes, TRANSPOSED, 0);
    pca_centre(along, view->scene.data);
    view->scene_spread = mean_square(along);
    return true;
}

void cells_clear(Cells *cells) {
    matrix_clear(&cells->values);
    g_clear_pointer(&cells->spans, g_free);
    g_clear_pointer(&cells->boundary, g_free);
    g_clear_pointer(&cells->pinned, g_free);
}

/* The mean of a whole recording is its scene. That of a part is also the steps that it happens to
 * show, so it is trusted only as far as scenes are known to differ. */
static bool remove_scene(Matrix rows, const View *view, int steps, GError **error) {
    g_auto(Matrix) mean = {0};
    if (!matrix_alloc(&mean, 1, rows.cols, error))
        return false;
    pca_centre(rows, mean.data);
    float shown = fmaxf((float)steps * (float)rows.rows / view->rows, 1);
    float of_steps = view->spread * fmaxf(1 / shown - 1 / (WHOLE * (float)steps), 0);
    float kept = rows.rows == 1 ? 1 : of_steps / (of_steps + view->scene_spread + 1e-20F);
    vector_add_scaled(mean.data, -1, view->scene.data, rows.cols);
    for (int t = 0; kept > 0 && t < rows.rows; t++)
        vector_add_scaled(matrix_row(rows, t), kept, mean.data, rows.cols);
    return true;
}

typedef enum { GOES_ON, NEW_CELL, NEW_SHOT } RowStart;

/* A cut is a jump far beyond those around it, and as large as steps differ by. */
static bool is_cut(const float *jumps, int count, int row, float spread) {
    float around = 0;
    for (int t = MAX(row - 2, 1); t <= MIN(row + 2, count - 1); t++)
        around = t == row ? around : fmaxf(around, jumps[t]);
    return jumps[row] > CUT_RATIO * around + CUT_SPREAD * spread;
}

/* Says which rows start one of about `count` cells. They are spaced half by time and half by
 * change, so that a pause takes few and a swing many. */
static bool space_cells(Matrix rows, int count, float spread, RowStart *starts, GError **error) {
    g_autofree float *change = alloc_new(float, 2 * (size_t)rows.rows, error);
    if (!change)
        return false;
    float *jumps = change + rows.rows;
    for (int t = 1; t < rows.rows; t++)
        jumps[t] =
            vector_squared_distance(matrix_row(rows, t - 1), matrix_row(rows, t), rows.cols) /
            (float)rows.cols;
    for (int t = 0; t < rows.rows; t++)
        starts[t] = t == 0 || is_cut(jumps, rows.rows, t, spread) ? NEW_SHOT : GOES_ON;
    int reach = MAX(1, rows.rows / count / 2);
    double total = 1e-30, at = 0;
    for (int t = 1; t < rows.rows; t++) {
        int from = t, to = t;
        while (from > t - reach && starts[from] != NEW_SHOT)
            from--;
        while (to + 1 < MIN(t + reach, rows.rows) && starts[to + 1] != NEW_SHOT)
            to++;
        total += change[t] =
            sqrtf(1e-20F +
                  vector_squared_distance(matrix_row(rows, from), matrix_row(rows, to), rows.cols));
    }
    for (int t = 1, cell = 0; t < rows.rows; t++) {
        at += count * (change[t] / total + 1.0 / rows.rows) / 2;
        if (starts[t] == GOES_ON && ((int)at > cell || count >= rows.rows))
            starts[t] = NEW_CELL;
        cell = (int)at;
    }
    return true;
}

/* Fills the spans and the pins, and returns the number of cells. */
static int divide_rows(Cells *cells, TaskRows footage, const Constraints *constraints, int steps,
                       const RowStart *starts) {
    const GArray *marks = constraints ? constraints->marks : NULL;
    const int *given = constraints && constraints->given.rows ? constraints->given.step : NULL;
    int cell = -1, kept = 0, before = NO_LABEL;
    for (int row = 0, mark = 0; row < footage.features.rows; row++) {
        int segment = given ? label_of_step(given[row], steps) : NO_LABEL, label = segment;
        for (; marks && mark < (int)marks->len && g_array_index(marks, Mark, mark).row <= row;
             mark++)
            if (segment == NO_LABEL)
                label = label_of_step(g_array_index(marks, Mark, mark).step, steps);
        if (footage.left_out && footage.left_out[row])
            continue;
        if (starts[kept++] != GOES_ON || segment != before || cells->spans[cell].end != row ||
            (label != NO_LABEL && cells->pinned[cell] != NO_LABEL &&
             label != cells->pinned[cell])) {
            cells->spans[++cell].first = row;
            cells->pinned[cell] = NO_LABEL;
        }
        cells->spans[cell].end = row + 1;
        if (label != NO_LABEL)
            cells->pinned[cell] = label;
        before = segment;
    }
    return cell + 1;
}

/* Cells are brought to one length, so that a faint recording counts like a vivid one; only those
 * that are next to nothing stay short. */
static void pool_cells(Matrix pooled, Matrix rows, const RowSpan *spans, float spread) {
    for (int t = 0, kept = 0; t < pooled.rows; t++) {
        Matrix cell = matrix_rows(pooled, t, 1);
        matrix_mean_row(matrix_rows(rows, kept, spans[t].end - spans[t].first), cell.data);
        kept += spans[t].end - spans[t].first;
        float scale = 1 / sqrtf(mean_square(cell) + spread / 4);
        for (int c = 0; c < cell.cols; c++)
            cell.data[c] *= scale;
    }
}

static const float *clamped_row(Matrix rows, int row) {
    return matrix_row(rows, CLAMP(row, 0, rows.rows - 1));
}

static void measure_change(Matrix pooled, float *boundary) {
    double total = 0;
    for (int t = 0; t < pooled.rows; t++) {
        for (int c = 0; c < pooled.cols; c++) {
            float jump = 0;
            for (int i = 0; i < CHANGE_REACH; i++)
                jump += clamped_row(pooled, t + i)[c] - clamped_row(pooled, t - 1 - i)[c];
            boundary[t] += jump * jump;
        }
        total += boundary[t];
    }
    for (int t = 0; t < pooled.rows; t++)
        boundary[t] =
            total > 0 ? CHANGE_POWER * logf(0.05F + (float)(boundary[t] / total * pooled.rows)) : 0;
}

static bool add_context(Matrix values, Matrix pooled, float length, GError **error) {
    g_auto(Matrix) near = {0}, wide = {0};
    if (!matrix_alloc(&near, pooled.rows, pooled.cols, error) ||
        !matrix_alloc(&wide, pooled.rows, pooled.cols, error))
        return false;
    smooth_rows(near, pooled, NEAR * length);
    smooth_rows(wide, pooled, WIDE * length);
    int contexts = MIN(pooled.cols, CONTEXT_AXES), trends = MIN(pooled.cols, TREND_AXES);
    int reach = (int)ceilf(WIDE * length);
    for (int t = 0; t < values.rows; t++) {
        float *out = matrix_row(values, t), *trend = out + pooled.cols + contexts;
        memcpy(out, matrix_row(pooled, t), pooled.cols * sizeof(float));
        memcpy(out + pooled.cols, matrix_row(wide, t), contexts * sizeof(float));
        for (int c = 0; c < trends; c++) {
            trend[c] = NEAR * length * (clamped_row(near, t + 1)[c] - clamped_row(near, t - 1)[c]);
            trend[trends + c] =
                (clamped_row(wide, t + reach)[c] - clamped_row(wide, t - reach)[c]) / 2;
        }
    }
    return true;
}

bool cells_of(Cells *cells, const View *view, int steps, TaskRows footage,
              const Constraints *constraints, GError **error) {
    g_auto(Matrix) along = {0}, rows = {0}, pooled = {0};
    int all = footage.features.rows;
    g_autofree RowStart *starts = alloc_new(RowStart, all, error);
    if (!starts || !matrix_alloc(&along, all, view->axes.rows, error) ||
        !(cells->pinned = alloc_new(int, all, error)) ||
        !(cells->spans = alloc_new(RowSpan, all, error)))
        return false;
    matrix_multiply(along, 1, footage.features, AS_IS, view->axes, TRANSPOSED, 0);
    if (!kept_rows((TaskRows){along, footage.left_out}, &rows, error) ||
        !remove_scene(rows, view, steps, error))
        return false;
    float length = view_step_cells(view, steps);
    int listed = constraints && constraints->transcript ? (int)constraints->transcript->len : 0;
    int wanted = (int)fminf((float)rows.rows / view->rows * (float)steps * length + 1, (float)all);
    if (!space_cells(rows, MAX(wanted, MAX(1, 4 * listed)), view->spread, starts, error))
        return false;
    int count = divide_rows(cells, footage, constraints, steps, starts);
    if (!matrix_alloc(&pooled, count, rows.cols, error) ||
        !matrix_alloc(&cells->values, count, view_width(view), error) ||
        !(cells->boundary = alloc_new(float, count, error)))
        return false;
    pool_cells(pooled, rows, cells->spans, view->spread);
    measure_change(pooled, cells->boundary);
    /* Context does not reach across a cut. */
    for (int first = 0, end = 0, kept = 0; first < count; first = end) {
        do
            kept += cells->spans[end].end - cells->spans[end].first;
        while (++end < count && starts[kept] != NEW_SHOT);
        if (!add_context(matrix_rows(cells->values, first, end - first),
                         matrix_rows(pooled, first, end - first), length, error))
            return false;
    }
    return true;
}
