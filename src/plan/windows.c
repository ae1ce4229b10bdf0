#include "plan/windows.h"

#include <math.h>

/* Sightings that each step shares out among all steps, so that any may follow it. */
static const float UNSEEN_PAIRS = 2;

GArray *windows_new(const Demonstrations *shown, int shortest, int longest) {
    GArray *windows = g_array_new(false, false, sizeof(Window));
    for (int first = 0; first < shown->count; first++) {
        int most = MIN(longest, shown->actions[first].remaining);
        for (Window window = {first, shortest}; window.horizon <= most; window.horizon++)
            g_array_append_val(windows, window);
    }
    return windows;
}

bool demonstrations_means(const Demonstrations *shown, Matrix *means, GError **error) {
    if (!matrix_alloc(means, 2 * shown->count, shown->width, error))
        return false;
    for (int state = 0; state < means->rows; state++)
        observation_mean(demonstrations_observation(shown, state), matrix_row(*means, state));
    return true;
}

int demonstrations_longest(const Demonstrations *shown) {
    int longest = 0;
    for (int i = 0; i < shown->count; i++)
        longest = MAX(longest, shown->actions[i].remaining);
    return longest;
}

bool demonstrations_lead(const Demonstrations *shown, int first, int last) {
    bool begun = false;
    for (const Action *action = shown->actions; action < shown->actions + shown->count; action++) {
        begun |= action->step == first;
        if (begun && action->step == last)
            return true;
        begun &= action->remaining > 1;
    }
    return false;
}

int demonstrations_task_of(const Demonstrations *shown, const int *steps, int count) {
    static const double NEVER = 1e-3; /* stands for a count of 0 */
    if (shown->tasks < 2)
        return 0;
    g_autofree int *counts = g_new0(int, (size_t)shown->tasks *count);
    for (const Action *action = shown->actions; action < shown->actions + shown->count; action++)
        for (int t = 0; t < count; t++)
            counts[action->task * count + t] += action->step == steps[t];
    int best = 0;
    double most = -INFINITY;
    for (int task = 0; task < shown->tasks; task++) {
        double score = 0;
        for (int t = 0; t < count; t++)
            score += log(counts[task * count + t] + NEVER);
        best = score > most ? task : best;
        most = fmax(most, score);
    }
    return best;
}

bool demonstrations_pairs(const Demonstrations *shown, int reach, Matrix *counts, GError **error) {
    if (!matrix_alloc(counts, shown->steps, shown->steps, error))
        return false;
    for (const Action *action = shown->actions; action < shown->actions + shown->count; action++)
        for (int lag = 1; lag <= reach && lag < action->remaining; lag++)
            matrix_row(*counts, action->step)[action[lag].step] += 1 / (float)lag;
    return true;
}

bool demonstrations_successors(const Demonstrations *shown, Matrix *chances, GError **error) {
    if (!demonstrations_pairs(shown, 1, chances, error))
        return false;
    for (int a = 0; a < shown->steps; a++) {
        float *row = matrix_row(*chances, a), total = 0;
        for (int b = 0; b < shown->steps; b++)
            total += row[b] += UNSEEN_PAIRS / (float)shown->steps;
        for (int b = 0; b < shown->steps; b++)
            row[b] /= total;
    }
    return true;
}
