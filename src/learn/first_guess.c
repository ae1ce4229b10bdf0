#include "learn/first_guess.h"

#include "base/limits.h"
#include "math/hungarian.h"
#include "math/linear.h"
#include "model/view.h"

/* The share of a found state's votes that makes it a step's. */
static const float CLEAR = 0.4F;
/* Beside a recording that is labelled nearly whole, a found state is an unnamed step only if the
 * user's segments hold less than this share of its usual part. */
static const double NEARLY_WHOLE = 0.8, RARE = 0.3;

int first_guess_states(const SegmentProblem *problem) {
    bool background = false;
    for (int i = 0; problem->constraints && i < problem->count; i++) {
        const Constraints *each = &problem->constraints[i];
        for (int row = 0; row < each->given.rows; row++)
            background |= each->given.step[row] == ROW_BACKGROUND;
        for (guint m = 0; each->marks && m < each->marks->len; m++)
            background |= g_array_index(each->marks, Mark, m).step == ROW_BACKGROUND;
    }
    return MIN(problem->states + background, LIMIT_STEPS);
}

typedef struct {
    int found, named;
    Matrix votes;              /* found x (named + 1), in rows; background is last */
    double rows[LIMIT_STEPS];  /* of each found state */
    double given[LIMIT_STEPS]; /* those of them in the user's segments */
    bool whole_example;
    bool taken[LIMIT_STEPS];
    int becomes[LIMIT_STEPS];
} Naming;

static void vote(Naming *naming, int state, int step, float rows) {
    if (state >= 0 && step != ROW_UNKNOWN)
        matrix_row(naming->votes, state)[label_of_step(step, naming->named)] += rows;
}

/* A mark counts as a part of a step, and a transcript as its equal split. */
static void count_votes(Naming *naming, const Labelling *found, const Constraints *word) {
    int given = 0;
    for (int row = 0; row < found->rows; row++) {
        int state = found->step[row];
        int step = word && word->given.rows ? word->given.step[row] : ROW_UNKNOWN;
        given += step != ROW_UNKNOWN;
        if (state < 0)
            continue;
        naming->rows[state]++;
        naming->given[state] += step != ROW_UNKNOWN;
        if (step == ROW_UNKNOWN && word && word->transcript && word->transcript->len)
            step = g_array_index(word->transcript, int,
                                 (int64_t)row * word->transcript->len / found->rows);
        vote(naming, state, step, 1);
    }
    for (guint m = 0; word && word->marks && m < word->marks->len; m++) {
        Mark mark = g_array_index(word->marks, Mark, m);
        vote(naming, found->step[mark.row], mark.step,
             (float)found->rows / (float)naming->found / 2);
    }
    naming->whole_example |= given >= NEARLY_WHOLE * found->rows;
}

/* Each label with votes takes one found state, so that the rest are free. */
static bool follow_votes(Naming *naming, GError **error) {
    Matrix votes = naming->votes;
    g_autofree double *cost = g_new(double, matrix_size(votes));
    int label_of[LIMIT_STEPS];
    for (size_t i = 0; i < matrix_size(votes); i++)
        cost[i] = -votes.data[i];
    if (!hungarian_solve(cost, votes.rows, votes.cols, label_of, error))
        return false;
    for (int state = 0; state < naming->found; state++) {
        const float *row = matrix_row(votes, state);
        int best = vector_argmax(row, votes.cols);
        float total = 0;
        for (int label = 0; label < votes.cols; label++)
            total += row[label];
        naming->taken[state] = label_of[state] >= 0 && row[label_of[state]] > 0;
        naming->becomes[state] = row[best] <= CLEAR * total ? ROW_UNKNOWN
                                 : best < naming->named     ? best
                                                            : ROW_BACKGROUND;
    }
    return true;
}

/* The outline's steps of which nothing else was said take the free states nearest to their places.
 * by_time has the found states in their usual order. */
static bool follow_outline(Naming *naming, const Knowledge *knowledge, int count,
                           const int *by_time, GError **error) {
    int listed = (int)knowledge->outline->len, rank_of[LIMIT_STEPS];
    g_autofree double *cost = g_new0(double, (size_t)listed * naming->found);
    g_autofree bool *taught = g_new(bool, listed);
    for (int i = 0; i < listed; i++) {
        taught[i] = constraints_name_step(knowledge->constraints, count,
                                          g_array_index(knowledge->outline, int, i));
        for (int rank = 0; !taught[i] && rank < naming->found; rank++) {
            double apart = (i + 0.5) / listed - (rank + 0.5) / naming->found;
            cost[i * naming->found + rank] = apart * apart + naming->taken[by_time[rank]];
        }
    }
    if (!hungarian_solve(cost, listed, naming->found, rank_of, error))
        return false;
    for (int i = 0; i < listed; i++)
        if (!taught[i] && rank_of[i] >= 0) {
            naming->taken[by_time[rank_of[i]]] = true;
            naming->becomes[by_time[rank_of[i]]] = g_array_index(knowledge->outline, int, i);
        }
    return true;
}

static void add_unnamed(Naming *naming, int states) {
    double rows = 0, given = 0;
    for (int state = 0; state < naming->found; state++) {
        rows += naming->rows[state];
        given += naming->given[state];
    }
    for (int state = 0, next = naming->named; state < naming->found && next < states; state++)
        if (!naming->taken[state] &&
            (!naming->whole_example ||
             naming->given[state] * rows <= RARE * naming->rows[state] * given))
            naming->becomes[state] = next++;
}

bool first_guess_name(Learned *learned, int found, Knowledge knowledge, GError **error) {
    g_auto(Matrix) votes = {0};
    if (!matrix_alloc(&votes, found, knowledge.named + 1, error))
        return false;
    g_autofree Naming *naming = g_new0(Naming, 1);
    naming->found = found;
    naming->named = knowledge.named;
    naming->votes = votes;
    for (int i = 0; i < learned->count; i++)
        count_votes(naming, &learned->labellings[i], constraints_at(knowledge.constraints, i));
    int by_time[LIMIT_STEPS];
    states_by_mean_time(learned->labellings, learned->count, found, by_time);
    if (!follow_votes(naming, error) ||
        (knowledge.outline && !follow_outline(naming, &knowledge, learned->count, by_time, error)))
        return false;
    add_unnamed(naming, learned->states);
    for (Labelling *each = learned->labellings; each < learned->labellings + learned->count; each++)
        for (int row = 0; row < each->rows; row++)
            each->step[row] = each->step[row] >= 0 ? naming->becomes[each->step[row]] : ROW_UNKNOWN;
    return true;
}

bool first_guess_by_time(Learned *learned, Knowledge knowledge) {
    const Labelling *example = NULL;
    int told = 0, given = 0;
    for (int i = 0; i < learned->count; i++)
        if (constraints_any(constraints_at(knowledge.constraints, i))) {
            example = &knowledge.constraints[i].given;
            told++;
        }
    for (int row = 0; example && row < example->rows; row++)
        given += example->step[row] != ROW_UNKNOWN;
    if (told > 1 || (example && (given == 0 || given < NEARLY_WHOLE * example->rows)))
        return false;
    for (Labelling *each = learned->labellings;
         example && each < learned->labellings + learned->count; each++)
        for (int row = 0; row < each->rows; row++) {
            int step = example->step[(int)((row + 0.5) * example->rows / each->rows)];
            each->step[row] = step == ROW_UNKNOWN ? ROW_BACKGROUND : step;
        }
    return true;
}
