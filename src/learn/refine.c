/* The least-squares change point: rows first to end are divided at the t that maximises
 * |sum of the centred rows before t|^2 n / ((t - first) (end - t)), the squares that two means
 * explain. */
#include "learn/refine.h"

#include "base/labelling.h"
#include "learn/join.h"

/* A stream whose two means explain less of its squares does not show this boundary. */
static const double EXPLAINED = 0.5;

typedef struct {
    int first, end;
} Span;

/* The best row within `allowed`, or -1. */
static int change_point(Matrix features, const bool *fast, Span both, Span allowed) {
    g_autofree double *mean = g_new0(double, 2 * (size_t)features.cols);
    double *sum = mean + features.cols, count = both.end - both.first, squares = 0, most = 0;
    int best = -1;
    for (int t = both.first; t < both.end; t++)
        for (int c = 0; c < features.cols; c++)
            mean[c] += matrix_row(features, t)[c] / count;
    for (int t = both.first + 1; t <= both.end; t++) {
        double length = 0;
        for (int c = 0; c < features.cols; c++) {
            double away = fast[c] ? matrix_row(features, t - 1)[c] - mean[c] : 0;
            sum[c] += away;
            squares += away * away;
            length += sum[c] * sum[c];
        }
        if (t < allowed.first || t >= allowed.end)
            continue;
        double explained = length * count / (t - both.first) / (both.end - t);
        if (explained > most) {
            most = explained;
            best = t;
        }
    }
    return most >= EXPLAINED * squares ? best : -1;
}

/* Where a boundary may go without passing a row of which the user spoke. */
static Span free_around(const Constraints *constraints, int boundary, Span allowed) {
    for (int t = allowed.first - 1; constraints && t < MIN(allowed.end, constraints->given.rows);
         t++)
        if (constraints->given.step[t] != ROW_UNKNOWN)
            allowed = t < boundary ? (Span){t + 1, allowed.end} : (Span){allowed.first, t + 1};
    for (guint i = 0; constraints && constraints->marks && i < constraints->marks->len; i++) {
        int row = g_array_index(constraints->marks, Mark, i).row;
        if (row < boundary)
            allowed.first = MAX(allowed.first, row + 1);
        else
            allowed.end = MIN(allowed.end, row + 1);
    }
    return allowed;
}

void refine_boundaries(Labelling *labelling, const Tensors *model, Matrix features,
                       const Constraints *constraints) {
    g_autofree bool *fast = join_fast_columns_new(model, features.cols);
    /* Each is judged between its neighbours as they were, so that no move draws the next along. */
    int before = 0, placed = 0, boundary = labelling_run_end(labelling, 0);
    while (fast && boundary < labelling->rows) {
        int after = labelling_run_end(labelling, boundary);
        Span halfway = {MAX(placed, (before + boundary) / 2) + 1, (boundary + after + 1) / 2};
        int best = change_point(features, fast, (Span){before, after},
                                free_around(constraints, boundary, halfway));
        placed = best < 0 ? boundary : best;
        for (int t = MIN(placed, boundary), from = placed < boundary ? boundary : boundary - 1;
             t < MAX(placed, boundary); t++) {
            labelling->step[t] = labelling->step[from];
            labelling->confidence[t] = labelling->confidence[from];
        }
        before = boundary;
        boundary = after;
    }
}
