#include "plan/familiar.h"

#include "math/linear.h"
#include "math/quantile.h"

#include <math.h>
#include <string.h>

static const char ROWS[] = "familiar.rows", REACH[] = "familiar.reach";
enum { MOST_ROWS = 1024, ROWS_OF_AN_ACTION = 16 };
/* The reach is this many times the distance that this share of held-out rows keep within. */
static const double USUAL_SHARE = 0.99, MARGIN = 1.15;
/* And at most this many times a row's usual length. Wide features are reduced along axes that fit
 * the training recordings, which sets those further apart than new ones of their kind lie. */
static const double MOST_LENGTHS = 1.27;

/* To the nearest of the rows, leaving out those of one owner; owners may be NULL. */
static float distance_to(Matrix rows, const float *row, const int *owners, int left_out) {
    float least = INFINITY;
    for (int i = 0; i < rows.rows; i++)
        if (!owners || owners[i] != left_out)
            least = fminf(least, vector_squared_distance(row, matrix_row(rows, i), rows.cols));
    return sqrtf(least);
}

/* Rows spread evenly over the actions. With one recording, each action stands for one. */
static void sample_rows(const Demonstrations *shown, Matrix rows, int *owners) {
    for (int i = 0; i < rows.rows; i++) {
        double place = (i + 0.5) * shown->count / rows.rows;
        const Action *action = &shown->actions[(int)place];
        double time = action->start + (place - floor(place)) * (action->end - action->start);
        Matrix all = action->source->features;
        memcpy(matrix_row(rows, i), matrix_row(all, recording_row(action->source, time)),
               rows.cols * sizeof(float));
        owners[i] = shown->recordings > 1 ? action->recording : (int)place;
    }
}

bool familiar_fit(const Demonstrations *shown, Tensors *tensors, GError **error) {
    g_auto(Matrix) rows = {0};
    int count = (int)MIN(MOST_ROWS, (int64_t)ROWS_OF_AN_ACTION * shown->count),
        owners[MOST_ROWS] = {0};
    if (!matrix_alloc(&rows, count, shown->width, error))
        return false;
    sample_rows(shown, rows, owners);
    double distances[MOST_ROWS];
    for (int i = 0; i < count; i++)
        distances[i] = distance_to(rows, matrix_row(rows, i), owners, owners[i]);
    sort_doubles(distances, count);
    float reach = (float)fmin(MOST_LENGTHS * sqrtf(matrix_mean_square_length(rows)),
                              MARGIN * quantile_of_sorted(distances, count, USUAL_SHARE));
    tensors_take(tensors, ROWS, &rows);
    return tensors_put_copy(tensors, REACH, (Matrix){1, 1, &reach}, error);
}

bool familiar_judge(const Tensors *tensors, Observation observation, bool *strange,
                    GError **error) {
    Matrix rows, reach;
    if (!tensors_need(tensors, ROWS, -1, observation.rows.cols, &rows, error) ||
        !tensors_need(tensors, REACH, 1, 1, &reach, error))
        return false;
    int far = 0;
    for (int i = 0; i < observation.rows.rows; i++)
        far += distance_to(rows, matrix_row(observation.rows, i), NULL, 0) > reach.data[0];
    *strange = 2 * far > observation.rows.rows;
    return true;
}
