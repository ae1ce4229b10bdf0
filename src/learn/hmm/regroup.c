#include "learn/hmm/regroup.h"

#include "math/linear.h"
#include "math/vectorise.h"

#include <math.h>
#include <string.h>

static const float SHRINK = 0.5F;
static const float MEAN_PRIOR = 0.1F; /* steps' worth of cells at zero */
/* What a state earns for each recording that has it. So two states that turn up in different
 * recordings, like two people's ways to do one step, join before two that recordings have both of.
 */
static const float PRESENCE = 30;
/* What a swap must gain, as a share of the squared length of the two states' own means. */
static const double CLEAR_SWAP = 0.04;
/* How much a cut of a row of states prefers equal parts, as a share of the gain. */
static const double EVEN_CUTS = 0.5;

/* A row of sums is one state: for all recordings together and then for each, the sum of its
 * cells' values and their number. So joining two states adds two rows. */
typedef struct {
    Matrix sums;
    int count, width;
    float prior;
    float presence; /* added to a state's gain for each recording that has it */
} Groups;

static void groups_clear(Groups *groups) {
    matrix_clear(&groups->sums);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

/* There is a spare row after the states'. */
static bool groups_of(Groups *groups, const Corpus *corpus, Matrix white, const int *labels,
                      int states, GError **error) {
    int width = white.cols;
    *groups =
        (Groups){.count = corpus->count, .width = width, .prior = MEAN_PRIOR * corpus->length};
    if (!matrix_alloc(&groups->sums, states + 1, (corpus->count + 1) * (width + 1), error))
        return false;
    for (int i = 0; i < corpus->count; i++)
        for (int t = corpus->first[i]; t < corpus->first[i + 1]; t++) {
            if (labels[t] == NO_STATE)
                continue;
            float *all = matrix_row(groups->sums, labels[t]), *own = all + (i + 1) * (width + 1);
            vector_add_scaled(all, 1, matrix_row(white, t), width);
            vector_add_scaled(own, 1, matrix_row(white, t), width);
            all[width]++;
            own[width]++;
        }
    return true;
}

/* The gain of the state a + b. */
ALSO_FOR_AVX2 static double gain_of(const Groups *groups, const float *a, const float *b) {
    int width = groups->width;
    double total = 0;
    for (int i = 0, at = width + 1; i < groups->count; i++, at += width + 1) {
        float cells = a[at + width] + b[at + width], along = 0, square = 0;
        if (cells == 0)
            continue;
#pragma omp simd reduction(+ : along, square)
        for (int c = 0; c < width; c++) {
            float own = a[at + c] + b[at + c], others = a[c] + b[c] - own;
            along += own * others;
            square += others * others;
        }
        double scale = 1 / (a[width] + b[width] - cells + groups->prior);
        double gain = scale * (2 * along - cells * scale * square);
        total += gain + groups->presence;
    }
    return total;
}

static const float *no_state(const Groups *groups) {
    return matrix_row(groups->sums, groups->sums.rows - 1);
}

/* Whitening keeps one strong axis from deciding. But the scatter of very few recordings is mostly
 * their own, and taking it out leaves them pointing away from each other. */
bool whiten_for_comparing(const Corpus *corpus, Matrix *white, GError **error) {
    enum { FEW_RECORDINGS = 4 };
    return corpus_whiten(corpus, NULL, 0, corpus->count > FEW_RECORDINGS ? 0.8F : 1, white, error);
}

bool held_out_share(const Corpus *corpus, Matrix white, const int *labels, int states,
                    double *share, GError **error) {
    g_auto(Groups) groups = {0};
    if (!groups_of(&groups, corpus, white, labels, states, error))
        return false;
    double gain = 0, squares = 1e-20;
    for (int k = 0; k < states; k++)
        gain += gain_of(&groups, matrix_row(groups.sums, k), no_state(&groups));
    for (int t = 0; t < corpus->values.rows; t++)
        squares += vector_dot(matrix_row(white, t), matrix_row(white, t), white.cols);
    *share = gain / squares;
    return true;
}

static bool white_groups(Groups *groups, const Corpus *corpus, const int *labels, int states,
                         GError **error) {
    g_auto(Matrix) white = {0};
    return corpus_whiten(corpus, labels, states, SHRINK, &white, error) &&
           groups_of(groups, corpus, white, labels, states, error);
}

static void relabel(const Corpus *corpus, int *labels, const int *becomes) {
    for (int t = 0; t < corpus->values.rows; t++)
        labels[t] = labels[t] == NO_STATE ? NO_STATE : becomes[labels[t]];
}

/* joint[a][b] is the gain of a and b together; on the diagonal, of one alone. */
static void fill_joint(const Groups *groups, Matrix joint, int a, int others) {
    for (int b = 0; b < others; b++)
        matrix_row(joint, a)[b] = matrix_row(joint, b)[a] =
            (float)gain_of(groups, matrix_row(groups->sums, a),
                           a == b ? no_state(groups) : matrix_row(groups->sums, b));
}

static void cheapest_pair(Matrix joint, int states, int *low, int *high) {
    float least = INFINITY;
    for (int a = 1; a < states; a++)
        for (int b = 0; b < a; b++) {
            const float *row = matrix_row(joint, a);
            float loss = row[a] + matrix_row(joint, b)[b] - row[b];
            if (loss < least) {
                least = loss;
                *low = b;
                *high = a;
            }
        }
}

bool merge_states(const Corpus *corpus, int *labels, int from, int to, GError **error) {
    g_auto(Groups) groups = {0};
    g_auto(Matrix) joint = {0};
    g_autofree int *becomes = alloc_new(int, from, error);
    if (!becomes || !white_groups(&groups, corpus, labels, from, error) ||
        !matrix_alloc(&joint, from, from, error))
        return false;
    groups.presence = PRESENCE;
    for (int k = 0; k < from; k++) {
        becomes[k] = k;
        fill_joint(&groups, joint, k, k + 1);
    }
    Matrix sums = groups.sums;
    for (int last = from - 1; last >= to; last--) {
        int low = 0, high = 1;
        cheapest_pair(joint, last + 1, &low, &high);
        vector_add_scaled(matrix_row(sums, low), 1, matrix_row(sums, high), sums.cols);
        /* The last state takes the number that is now free. */
        memmove(matrix_row(sums, high), matrix_row(sums, last), sums.cols * sizeof(float));
        for (int k = 0; k < last; k++)
            matrix_row(joint, high)[k] = matrix_row(joint, k)[high] =
                matrix_row(joint, last)[k == high ? last : k];
        for (int k = 0; k < from; k++)
            becomes[k] = becomes[k] == high ? low : becomes[k] == last ? high : becomes[k];
        fill_joint(&groups, joint, low, last);
    }
    relabel(corpus, labels, becomes);
    return true;
}

/* gains[a][n - 1] gets the gain of the n states from a on, as one. */
static bool fill_runs(const Groups *groups, double evenness, Matrix gains, GError **error) {
    g_auto(Matrix) run = {0};
    for (int a = 0; a < gains.rows; a++) {
        if (!matrix_alloc(&run, 1, groups->sums.cols, error))
            return false;
        for (int n = 0; n < gains.cols && a + n < gains.rows; n++) {
            vector_add_scaled(run.data, 1, matrix_row(groups->sums, a + n), run.cols);
            matrix_row(gains, a)[n] = (float)gain_of(groups, run.data, no_state(groups)) +
                                      (float)evenness * logf(run.data[groups->width] + 1);
        }
    }
    return true;
}

bool merge_neighbours(const Corpus *corpus, int *labels, int from, int to, GError **error) {
    enum { LONGEST = 4 }; /* times the mean run */
    g_auto(Groups) groups = {0};
    g_auto(Matrix) gains = {0}, best = {0};
    g_autofree int *becomes = alloc_new(int, from, error);
    g_autofree int *size = becomes ? alloc_new(int, (size_t)(to + 1) * (from + 1), error) : NULL;
    if (!size || !white_groups(&groups, corpus, labels, from, error) ||
        !matrix_alloc(&gains, from, LONGEST * from / to, error) ||
        !matrix_alloc(&best, to + 1, from + 1, error))
        return false;
    double total = 0;
    for (int k = 0; k < from; k++)
        total += fabs(gain_of(&groups, matrix_row(groups.sums, k), no_state(&groups)));
    if (!fill_runs(&groups, EVEN_CUTS * total / to, gains, error))
        return false;
    /* best[k][end] is the most that k runs gain from the states before end. */
    for (size_t i = 1; i < matrix_size(best); i++)
        best.data[i] = -INFINITY;
    for (int k = 1; k <= to; k++)
        for (int end = k; end <= from; end++)
            for (int n = 1; n <= MIN(end, gains.cols); n++) {
                float gain = matrix_row(best, k - 1)[end - n] + matrix_row(gains, end - n)[n - 1];
                if (gain > matrix_row(best, k)[end]) {
                    matrix_row(best, k)[end] = gain;
                    size[k * best.cols + end] = n;
                }
            }
    for (int k = to, end = from; k > 0; k--)
        for (int n = size[k * best.cols + end]; n > 0; n--)
            becomes[--end] = k - 1;
    relabel(corpus, labels, becomes);
    return true;
}

/* What one recording's cells of state `own` gain from the other recordings' mean of `theirs`. */
static double gain_from(const Groups *groups, int recording, int own, int theirs) {
    int width = groups->width, at = (recording + 1) * (width + 1);
    const float *cells = matrix_row(groups->sums, own) + at,
                *all = matrix_row(groups->sums, theirs);
    double scale = 1 / (all[width] - all[at + width] + groups->prior), gain = 0;
    for (int c = 0; c < width; c++) {
        double mean = scale * (all[c] - all[at + c]);
        gain += mean * (2 * cells[c] - cells[width] * mean);
    }
    return gain;
}

static bool swap_is_clear(const Groups *groups, int recording, int a, int b) {
    int width = groups->width, at = (recording + 1) * (width + 1);
    const float *first = matrix_row(groups->sums, a) + at,
                *second = matrix_row(groups->sums, b) + at;
    if (first[width] == 0 || second[width] == 0)
        return false;
    double own = vector_dot(first, first, width) / first[width] +
                 vector_dot(second, second, width) / second[width];
    double gain_a = gain_from(groups, recording, a, b) - gain_from(groups, recording, a, a);
    double gain_b = gain_from(groups, recording, b, a) - gain_from(groups, recording, b, b);
    return gain_a > 0 && gain_b > 0 && gain_a + gain_b > CLEAR_SWAP * own;
}

static void swap_in_recording(const Groups *groups, const Corpus *corpus, int recording, int a,
                              int b, int *labels) {
    int at = (recording + 1) * (groups->width + 1);
    float *first = matrix_row(groups->sums, a), *second = matrix_row(groups->sums, b);
    for (int c = 0; c <= groups->width; c++) {
        float moved = second[at + c] - first[at + c], kept = first[at + c];
        first[c] += moved;
        second[c] -= moved;
        first[at + c] = second[at + c];
        second[at + c] = kept;
    }
    for (int t = corpus->first[recording]; t < corpus->first[recording + 1]; t++)
        labels[t] = labels[t] == a ? b : labels[t] == b ? a : labels[t];
}

bool swap_states(const Corpus *corpus, int *labels, int states, GError **error) {
    enum { PASSES = 3, FARTHEST = 4 };
    g_auto(Groups) groups = {0};
    g_auto(Matrix) white = {0};
    if (!whiten_for_comparing(corpus, &white, error) ||
        !groups_of(&groups, corpus, white, labels, states, error))
        return false;
    for (int turn = 0; turn < PASSES * corpus->count; turn++)
        for (int a = 0; a < states; a++)
            for (int b = a + 1; b < states && b <= a + FARTHEST; b++)
                if (swap_is_clear(&groups, turn % corpus->count, a, b))
                    swap_in_recording(&groups, corpus, turn % corpus->count, a, b, labels);
    return true;
}
