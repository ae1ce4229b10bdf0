#include "learn/loops/folding.h"

#include "base/limits.h"
#include "learn/loops/recurrence.h"
#include "math/linear.h"

#include <math.h>
#include <string.h>

/* The share of the recordings that must repeat themselves, and two at least. */
static const double REPEATING[] = {[REPEATS_CLOSELY] = 1.0 / 3, [REPEATS_LOOSELY] = 0.5};

static const GArray *starts_of(const Folding *folding, int recording, guint index) {
    return folding->recurrences[recording]->pdata[index];
}

static int start_at(const GArray *starts, guint index) {
    return g_array_index(starts, int, index);
}

static int end_of(const GArray *starts) {
    return start_at(starts, starts->len - 1);
}

static bool is_folded_away(const Folding *folding, int recording, int row) {
    for (guint i = 0; i < folding->recurrences[recording]->len; i++) {
        const GArray *starts = starts_of(folding, recording, i);
        if (row >= start_at(starts, 1) && row < end_of(starts))
            return true;
    }
    return false;
}

typedef struct {
    Folding *folding;
    const SegmentProblem *problem;
    RepeatKind kind;
} Work;

static bool find_one(int index, void *data, GError **error) {
    const Work *work = data;
    g_clear_pointer(&work->folding->recurrences[index], g_ptr_array_unref);
    work->folding->recurrences[index] =
        constraints_any(constraints_at(work->problem->constraints, index))
            ? g_ptr_array_new()
            : recurrences_new(work->problem->features[index], work->kind, error);
    return work->folding->recurrences[index] != NULL;
}

static bool fold_one(Folding *folding, int recording, Matrix whole, GError **error) {
    Matrix *folded = &folding->features[recording];
    if (folding->recurrences[recording]->len == 0) {
        *folded = whole;
        return true;
    }
    if (!matrix_alloc(folded, whole.rows, whole.cols, error))
        return false;
    folded->rows = 0;
    for (int row = 0; row < whole.rows; row++)
        if (!is_folded_away(folding, recording, row))
            memcpy(matrix_row(*folded, folded->rows++), matrix_row(whole, row),
                   whole.cols * sizeof(float));
    return true;
}

/* As many as enough of the recordings have. */
static int count_loops(const Folding *folding, const SegmentProblem *problem, RepeatKind kind) {
    for (guint loops = 0;; loops++) {
        int untold = 0, having = 0;
        for (int i = 0; i < folding->count; i++) {
            untold += !constraints_any(constraints_at(problem->constraints, i));
            having += folding->recurrences[i]->len > loops;
        }
        if (having < 2 || having < REPEATING[kind] * untold)
            return (int)loops;
    }
}

static bool find_all(Folding *folding, const SegmentProblem *problem, RepeatKind kind,
                     GError **error) {
    return job_parallel(problem->job, NULL, problem->count, find_one,
                        &(Work){folding, problem, kind}, error);
}

/* *loops gets their number, and no recording keeps more recurrences than that. */
static bool find_loops(Folding *folding, const SegmentProblem *problem, int *loops,
                       GError **error) {
    for (RepeatKind kind = 0; kind <= REPEATS_LOOSELY && *loops == 0; kind++) {
        if (!find_all(folding, problem, kind, error))
            return false;
        *loops = count_loops(folding, problem, kind);
        if (*loops && kind == REPEATS_LOOSELY &&
            !find_all(folding, problem, REPEATS_FAINTLY, error))
            return false;
    }
    for (int i = 0; i < folding->count; i++)
        g_ptr_array_set_size(folding->recurrences[i],
                             MIN((int)folding->recurrences[i]->len, *loops));
    return true;
}

bool folding_find(Folding *folding, const SegmentProblem *problem, int least_rows, GError **error) {
    *folding = (Folding){problem->count, g_new0(GPtrArray *, problem->count), 0,
                         g_new0(Matrix, problem->count)};
    int loops = 0;
    if (!find_loops(folding, problem, &loops, error))
        return false;
    for (int i = 0; loops && i < problem->count; i++) {
        if (!fold_one(folding, i, problem->features[i], error))
            return false;
        if (folding->features[i].rows < least_rows)
            return true;
    }
    folding->loops = loops;
    return true;
}

void folding_clear(Folding *folding) {
    for (int i = 0; i < folding->count; i++) {
        if (folding->recurrences[i] && folding->recurrences[i]->len > 0)
            matrix_clear(&folding->features[i]);
        g_clear_pointer(&folding->recurrences[i], g_ptr_array_unref);
    }
    g_free(folding->recurrences);
    g_free(folding->features);
}

SegmentProblem folding_problem(const Folding *folding, SegmentProblem problem) {
    problem.features = folding->loops ? folding->features : problem.features;
    return problem;
}

void folding_shorten(const Folding *folding, Labelling *labellings) {
    for (int i = 0; folding->loops && i < folding->count; i++)
        labellings[i].rows = folding->features[i].rows;
}

/* One recording's repetitions of one loop. */
typedef struct {
    int recording, loop;
    const GArray *starts;
} Stretch;

/* The stretches of the first recording that shows all loops stand for them, and each other belongs
 * to the one whose mean, less its recording's, points most its way. */
static void group_stretches(GArray *stretches, const Folding *folding, const Matrix *features) {
    Stretch *all = (Stretch *)stretches->data;
    int width = features->cols, example = 0;
    g_autofree float *values = g_new(float, (size_t)(stretches->len + 1) * width);
    Matrix means = {(int)stretches->len, width, values};
    float *scene = matrix_row(means, means.rows);
    for (int i = 0; i < means.rows; i++) {
        int first = start_at(all[i].starts, 0);
        matrix_mean_row(folding->features[all[i].recording], scene);
        matrix_mean_row(
            matrix_rows(features[all[i].recording], first, end_of(all[i].starts) - first),
            matrix_row(means, i));
        vector_add_scaled(matrix_row(means, i), -1, scene, width);
    }
    matrix_normalise_rows(means, 1);
    while ((int)folding->recurrences[all[example].recording]->len < folding->loops)
        example++;
    for (int i = 0; i < means.rows; i++)
        for (int loop = 1; loop < folding->loops; loop++)
            if (vector_dot(matrix_row(means, i), matrix_row(means, example + loop), width) >
                vector_dot(matrix_row(means, i), matrix_row(means, example + all[i].loop), width))
                all[i].loop = loop;
}

static GArray *stretches_new(const Folding *folding, const Matrix *features) {
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    for (int i = 0; i < folding->count; i++)
        for (guint j = 0; j < folding->recurrences[i]->len; j++)
            g_array_append_vals(stretches, &(Stretch){i, 0, starts_of(folding, i, j)}, 1);
    group_stretches(stretches, folding, features);
    return stretches;
}

static void lengthen(const Folding *folding, int recording, Labelling *labelling, int rows) {
    for (int row = rows - 1, kept = labelling->rows; row >= 0; row--)
        labelling->step[row] =
            is_folded_away(folding, recording, row) ? ROW_UNKNOWN : labelling->step[--kept];
    labelling->rows = rows;
}

/* Fills `chosen` with the loop's states in the order that they had, marks them as taken, and
 * returns their number. */
static int choose_states(const GArray *stretches, int loop, const Labelling *labellings, int states,
                         bool *taken, int *chosen) {
    /* Each state's rows within the loop, less those outside it. */
    double lead[LIMIT_STEPS] = {0}, inside = 0, all = 0;
    double rows[LIMIT_STEPS] = {0}, place[LIMIT_STEPS] = {0};
    for (guint i = 0; i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        const Labelling *labelling = &labellings[stretch.recording];
        for (int row = 0; stretch.loop == loop && row < labelling->rows; row++) {
            int state = labelling->step[row], first = start_at(stretch.starts, 0);
            bool within = row >= first && row < end_of(stretch.starts);
            if (state < 0)
                continue;
            lead[state] += within ? 1 : -1;
            if (within) {
                double share = (double)(row - first) / (start_at(stretch.starts, 1) - first);
                place[state] += (share - place[state]) / ++rows[state];
            }
            inside += within;
            all++;
        }
    }
    int count = 0, wanted = all > 0 ? MAX(2, (int)lround(states * inside / all)) : 0;
    for (; count < wanted; count++) {
        int best = -1;
        for (int state = 0; state < states; state++)
            best = !taken[state] && (best < 0 || lead[state] > lead[best]) ? state : best;
        if (best < 0)
            break;
        int at = count;
        for (; at > 0 && place[chosen[at - 1]] > place[best]; at--)
            chosen[at] = chosen[at - 1];
        taken[chosen[at] = best] = true;
    }
    return count;
}

static void split_repetitions(const GArray *starts, const int *states, int count, int *steps) {
    for (guint i = 0; count > 0 && i + 1 < starts->len; i++) {
        int first = start_at(starts, i), rows = start_at(starts, i + 1) - first;
        for (int row = 0; row < rows; row++)
            steps[first + row] = states[(int64_t)row * count / rows];
    }
}

void folding_restore(const Folding *folding, const SegmentProblem *problem, Labelling *labellings) {
    if (!folding->loops)
        return;
    for (int i = 0; i < folding->count; i++)
        lengthen(folding, i, &labellings[i], problem->features[i].rows);
    g_autoptr(GArray) stretches = stretches_new(folding, problem->features);
    bool taken[LIMIT_STEPS] = {false};
    int chosen[MOST_RECURRENCES][LIMIT_STEPS], counts[MOST_RECURRENCES];
    for (int loop = 0; loop < folding->loops; loop++)
        counts[loop] =
            choose_states(stretches, loop, labellings, problem->states, taken, chosen[loop]);
    for (Labelling *each = labellings; each < labellings + folding->count; each++)
        for (int row = 0; row < each->rows; row++)
            if (each->step[row] >= 0 && taken[each->step[row]])
                each->step[row] = ROW_UNKNOWN;
    for (guint i = 0; i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        split_repetitions(stretch.starts, chosen[stretch.loop], counts[stretch.loop],
                          labellings[stretch.recording].step);
    }
}
