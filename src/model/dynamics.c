#include "model/dynamics.h"

#include <math.h>

/* What is believed of a segment before any is counted: its length, as a share of a step's time in
 * a recording, and the spread of its logarithm. The spread counts as a few segments. */
static const float USUAL_STEP = 0.75F, USUAL_PAUSE = 0.2F, USUAL_SPREAD = 0.7F, SPREAD_SEGMENTS = 3;
/* A span ends this many spreads above the middle; a longer segment takes several. */
static const float REACH = 3;

static Duration estimate_duration(const float *sums, float usual, float recordings) {
    float count = fmaxf(sums[0], 0), middle = (sums[1] + logf(usual)) / (count + 1);
    float squares = fmaxf(sums[2] - 2 * middle * sums[1] + count * middle * middle, 0);
    squares += SPREAD_SEGMENTS * USUAL_SPREAD * USUAL_SPREAD;
    return (Duration){middle, sqrtf(squares / (count + SPREAD_SEGMENTS)),
                      (count + 1) / (recordings + 1)};
}

/* Every step has been left once more than was counted, for anywhere. Background exists only where
 * some was counted. */
bool dynamics_estimate(Dynamics *dynamics, Tally tally, float length, GError **error) {
    int labels = tally.durations.rows, steps = dynamics->steps = labels - 1;
    if (!matrix_alloc(&dynamics->transitions, labels, labels, error))
        return false;
    float all = 0, recordings = 0;
    for (int from = 0; from < labels; from++) {
        const float *counts = matrix_row(tally.transitions, from);
        float *row = matrix_row(dynamics->transitions, from), total = 0;
        for (int to = 0; to < labels; to++)
            total += row[to] = fmaxf(counts[to], 0) + 1 / (float)labels;
        for (int to = 0; to < labels; to++)
            row[to] = logf(row[to] / total);
        all += total - 1;
        recordings = total - 1;
    }
    dynamics->durations = g_renew(Duration, dynamics->durations, labels);
    for (int label = 0; label < labels; label++) {
        dynamics->durations[label] =
            estimate_duration(matrix_row(tally.durations, label),
                              length * (label < steps ? USUAL_STEP : USUAL_PAUSE), recordings);
        dynamics->durations[label].counted = tally.cells[label] > 1e-2F;
    }
    dynamics->pause =
        dynamics->durations[steps].counted ? (fmaxf(*tally.pauses, 0) + 1) / (all + 2) : 0;
    return true;
}

void dynamics_clear(Dynamics *dynamics) {
    g_clear_pointer(&dynamics->durations, g_free);
    matrix_clear(&dynamics->transitions);
}

static int longest_span(Duration duration, int most) {
    return (int)fminf(expf(duration.middle + REACH * duration.spread) + 2, (float)most);
}

bool dynamics_duration_table(const Dynamics *dynamics, int most, Matrix *table, GError **error) {
    int longest = 1;
    for (int label = 0; label <= dynamics->steps; label++)
        longest = MAX(longest, longest_span(dynamics->durations[label], most));
    if (!matrix_alloc(table, dynamics->steps + 1, longest, error))
        return false;
    for (int label = 0; label < table->rows; label++) {
        Duration duration = dynamics->durations[label];
        float *row = matrix_row(*table, label),
              scale = logf(sqrtf(2 * (float)G_PI) * duration.spread);
        for (int d = 1, limit = longest_span(duration, most); d <= longest; d++) {
            float log = logf((float)d), z = (log - duration.middle) / duration.spread;
            row[d - 1] = d > limit ? -INFINITY : -z * z / 2 - log - scale;
        }
    }
    return true;
}
