#include "learn/hmm/cells.h"

#include "math/linear.h"
#include "math/pca.h"
#include "math/quantile.h"
#include "math/smooth.h"

#include <math.h>
#include <string.h>

enum {
    LOOKS = 48,         /* more let a state fit more of one recording's quirks */
    TRENDS = 16,        /* the looks whose change over time is a value too */
    SLICES_IN_CELL = 3, /* rows are first averaged into slices, which bounds all later work */
    GIVEN_AXES = 32,
    SAMPLE_SLICES = 8192,
    NOVELTY_REACH = 2, /* cells on each side of an edge that are compared */
};
static const float LEAST_LENGTH = 4, MOST_LENGTH = 16;
/* The share of cells that is spaced by change; the rest is spaced by time. More helps where
 * stillness and action alternate, and hurts where some steps are simply livelier than others. */
static const double BY_CHANGE = 0.8;
/* Smoothing, as a share of a step. */
static const float LOOKS_BLUR = 0.06F, TREND_BLUR = 0.1F;
/* How much a recording's own spread sets its scale. The usual spread sets the rest, so that a
 * still recording does not have its noise blown up. */
static const float OWN_SPREAD = 0.7F;

void search_view_clear(SearchView *view) {
    matrix_clear(&view->axes);
}

int search_view_width(const SearchView *view) {
    return view->axes.rows + MIN(view->axes.rows, TRENDS);
}

static int kept_rows(TaskRows footage) {
    int kept = footage.features.rows;
    for (int row = 0; footage.left_out && row < footage.features.rows; row++)
        kept -= footage.left_out[row];
    return kept;
}

/* The means of at most `most` equal shares of the kept rows. */
static bool slice(TaskRows footage, double most, Matrix *slices, GError **error) {
    int kept = kept_rows(footage), count = (int)fmin(kept, fmax(most, 1)), row = 0;
    if (!matrix_alloc(slices, count, footage.features.cols, error))
        return false;
    for (int64_t i = 0; i < count; i++) {
        int size = (int)((i + 1) * kept / count - i * kept / count);
        for (int taken = 0; taken < size; row++) {
            if (footage.left_out && footage.left_out[row])
                continue;
            vector_add_scaled(matrix_row(*slices, (int)i), 1 / (float)size,
                              matrix_row(footage.features, row), slices->cols);
            taken++;
        }
    }
    return true;
}

static float mean_square(Matrix rows) {
    double sum = 0;
    for (int i = 0; i < rows.rows; i++)
        sum += vector_dot(matrix_row(rows, i), matrix_row(rows, i), rows.cols);
    return (float)(sum / (double)matrix_size(rows));
}

/* Each recording is centred and has an equal say, so neither scenes nor one wild recording
 * take the axes. */
static bool fit_axes(SearchView *view, const TaskRows *footage, int count, GError **error) {
    int columns = footage->features.cols, share = CLAMP(SAMPLE_SLICES / count, 8, 512), used = 0;
    g_auto(Matrix) sample = {0}, slices = {0}, mean = {0};
    if (!matrix_alloc(&sample, share * count, columns, error) ||
        !matrix_alloc(&mean, 1, columns, error))
        return false;
    for (int i = 0; i < count; i++) {
        if (!slice(footage[i], share, &slices, error))
            return false;
        pca_centre(slices, mean.data);
        double spread = mean_square(slices);
        float scale = spread > 1e-20 ? (float)(1 / sqrt(spread * slices.rows)) : 0;
        vector_add_scaled(matrix_row(sample, used), scale, slices.data, (int)matrix_size(slices));
        used += slices.rows;
    }
    return pca_axes(matrix_rows(sample, 0, used), LOOKS, &view->axes, NULL, error);
}

/* The slices along the view's axes, centred. */
static bool project(const SearchView *view, Matrix slices, Matrix *looks, GError **error) {
    g_auto(Matrix) mean = {0};
    if (!matrix_alloc(looks, slices.rows, view->axes.rows, error) ||
        !matrix_alloc(&mean, 1, looks->cols, error))
        return false;
    matrix_multiply(*looks, 1, slices, AS_IS, view->axes, TRANSPOSED, 0);
    pca_centre(*looks, mean.data);
    return true;
}

bool search_view_fit(SearchView *view, const TaskRows *footage, int count, int states, Matrix axes,
                     GError **error) {
    g_autofree double *values = alloc_new(double, count, error);
    if (!values ||
        !(axes.data
              ? matrix_copy(&view->axes, matrix_rows(axes, 0, MIN(axes.rows, GIVEN_AXES)), error)
              : fit_axes(view, footage, count, error)))
        return false;
    for (int i = 0; i < count; i++) {
        g_auto(Matrix) slices = {0}, along = {0};
        if (!slice(footage[i], CLAMP(SAMPLE_SLICES / count, 8, 512), &slices, error) ||
            !project(view, slices, &along, error))
            return false;
        values[i] = mean_square(along);
    }
    view->spread = (float)median_of(values, count);
    for (int i = 0; i < count; i++)
        values[i] = kept_rows(footage[i]);
    float step_rows = (float)median_of(values, count) / (float)states;
    view->length = CLAMP(step_rows, LEAST_LENGTH, MOST_LENGTH);
    view->stride = fmaxf(step_rows, 1) / view->length;
    return true;
}

void search_cells_clear(SearchCells *cells) {
    matrix_clear(&cells->values);
    g_clear_pointer(&cells->novelty, g_free);
    g_clear_pointer(&cells->place, g_free);
}

static void scale_to_spread(const SearchView *view, Matrix looks) {
    float spread = OWN_SPREAD * mean_square(looks) + (1 - OWN_SPREAD) * view->spread;
    float scale = spread > 1e-20F ? 1 / sqrtf(spread) : 0;
    for (size_t i = 0; i < matrix_size(looks); i++)
        looks.data[i] *= scale;
}

/* edges gets where each slice starts, and where the last one ends, counted in cells. */
static bool space_by_change(Matrix looks, int cells, float length, double *edges, GError **error) {
    g_auto(Matrix) smooth = {0};
    if (!matrix_alloc(&smooth, looks.rows, looks.cols, error))
        return false;
    smooth_rows(smooth, looks, LOOKS_BLUR * length * (float)looks.rows / (float)cells);
    for (int i = 0; i < looks.rows; i++)
        edges[i + 1] = edges[i] + sqrtf(vector_squared_distance(
                                      matrix_row(smooth, MAX(i - 1, 0)),
                                      matrix_row(smooth, MIN(i + 1, looks.rows - 1)), looks.cols));
    double change = edges[looks.rows], share = change > 0 ? BY_CHANGE : 0;
    for (int i = 1; i <= looks.rows; i++)
        edges[i] = cells * (share * edges[i] / fmax(change, 1e-30) + (1 - share) * i / looks.rows);
    return true;
}

/* Each cell becomes the mean over time of the slices that lie in it, in whole or in part. */
static void pool_between(Matrix pooled, Matrix looks, const double *edges) {
    for (int cell = 0, first = 0; cell < pooled.rows; cell++) {
        while (first < looks.rows - 1 && edges[first + 1] <= cell)
            first++;
        float *out = matrix_row(pooled, cell), total = 0;
        for (int i = first; i < looks.rows && edges[i] < cell + 1; i++) {
            float part = (float)((fmin(edges[i + 1], cell + 1) - fmax(edges[i], cell)) /
                                 (edges[i + 1] - edges[i]));
            vector_add_scaled(out, part, matrix_row(looks, i), looks.cols);
            total += part;
        }
        for (int c = 0; c < pooled.cols; c++)
            out[c] /= total;
    }
}

static const float *clamped_row(Matrix rows, int row) {
    return matrix_row(rows, CLAMP(row, 0, rows.rows - 1));
}

static void measure_novelty(Matrix pooled, float *novelty) {
    double total = 0;
    for (int t = 0; t < pooled.rows; t++) {
        for (int c = 0; c < pooled.cols; c++) {
            float jump = 0;
            for (int i = 0; i < NOVELTY_REACH; i++)
                jump += clamped_row(pooled, t + i)[c] - clamped_row(pooled, t - 1 - i)[c];
            novelty[t] += jump * jump;
        }
        total += novelty[t];
    }
    for (int t = 0; t < pooled.rows; t++)
        novelty[t] = total > 0 ? 0.05F + (float)(novelty[t] / total * pooled.rows) : 1;
}

static bool fill_values(Matrix values, Matrix pooled, float length, GError **error) {
    g_auto(Matrix) smooth = {0};
    if (!matrix_alloc(&smooth, pooled.rows, pooled.cols, error))
        return false;
    smooth_rows(smooth, pooled, LOOKS_BLUR * length);
    for (int t = 0; t < values.rows; t++)
        memcpy(matrix_row(values, t), matrix_row(smooth, t), pooled.cols * sizeof(float));
    smooth_rows(smooth, pooled, TREND_BLUR * length);
    for (int t = 0; t < values.rows; t++)
        for (int c = 0; c < values.cols - pooled.cols; c++)
            matrix_row(values, t)[pooled.cols + c] =
                TREND_BLUR * length *
                (clamped_row(smooth, t + 1)[c] - clamped_row(smooth, t - 1)[c]);
    return true;
}

static void place_rows(float *place, TaskRows footage, const double *edges, int slices) {
    int kept = kept_rows(footage);
    for (int row = 0, seen = 0; row < footage.features.rows; row++) {
        if (footage.left_out && footage.left_out[row]) {
            place[row] = -1;
            continue;
        }
        double at = (seen++ + 0.5) * slices / kept;
        int i = (int)at;
        place[row] = (float)(edges[i] + (at - i) * (edges[i + 1] - edges[i]));
    }
}

bool search_cells_of(SearchCells *cells, const SearchView *view, TaskRows footage, GError **error) {
    int count = MAX(1, (int)lroundf((float)kept_rows(footage) / view->stride));
    g_auto(Matrix) slices = {0}, looks = {0}, pooled = {0};
    if (!slice(footage, (double)SLICES_IN_CELL * count, &slices, error) ||
        !project(view, slices, &looks, error))
        return false;
    scale_to_spread(view, looks);
    g_autofree double *edges = alloc_new(double, looks.rows + 1, error);
    cells->novelty = edges ? alloc_new(float, count, error) : NULL;
    cells->place = cells->novelty ? alloc_new(float, footage.features.rows, error) : NULL;
    if (!cells->place || !space_by_change(looks, count, view->length, edges, error) ||
        !matrix_alloc(&pooled, count, looks.cols, error) ||
        !matrix_alloc(&cells->values, count, search_view_width(view), error))
        return false;
    pool_between(pooled, looks, edges);
    measure_novelty(pooled, cells->novelty);
    place_rows(cells->place, footage, edges, looks.rows);
    return fill_values(cells->values, pooled, view->length, error);
}
