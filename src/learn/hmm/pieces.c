#include "learn/hmm/pieces.h"

#include "math/linear.h"
#include "math/vectorise.h"

#include <math.h>
#include <string.h>

enum { LONGEST_STEPS = 4, HALVINGS = 10, CONTEXT_LOOKS = 16 };
/* Of the neighbours' means in a piece's values; they tell apart actions that look alike. */
static const float CONTEXT_WEIGHT = 0.5F;

void pieces_clear(Pieces *pieces) {
    corpus_release(&pieces->corpus);
    g_clear_pointer(&pieces->piece_of, g_free);
}

/* gains[t][n - 1] gets the squared length that its mean takes from the n cells that end with t. */
ALSO_FOR_AVX2 static void fill_gains(Matrix gains, Matrix values, Matrix sum) {
    for (int t = 0; t < values.rows; t++) {
        memset(sum.data, 0, sum.cols * sizeof(float));
        for (int n = 1; n <= MIN(gains.cols, t + 1); n++) {
            const float *row = matrix_row(values, t + 1 - n);
            float square = 0;
#pragma omp simd reduction(+ : square)
            for (int c = 0; c < sum.cols; c++) {
                sum.data[c] += row[c];
                square += sum.data[c] * sum.data[c];
            }
            matrix_row(gains, t)[n - 1] = square / (float)n;
        }
    }
}

/* The best cut when each piece has a price. size[t] gets the length of the piece that ends with
 * cell t. Returns the number of pieces. */
static int cut_at_price(Matrix gains, double price, double *best, int *size) {
    for (int t = 0; t < gains.rows; t++) {
        const float *gain = matrix_row(gains, t);
        double top = -INFINITY;
        for (int n = 1; n <= MIN(gains.cols, t + 1); n++)
            if (best[t + 1 - n] + gain[n - 1] > top) {
                top = best[t + 1 - n] + gain[n - 1];
                size[t] = n;
            }
        best[t + 1] = top - price;
    }
    int count = 0;
    for (int t = gains.rows - 1; t >= 0; t -= size[t])
        count++;
    return count;
}

/* Numbers the pieces of one recording from 0, finding the price that gives about `wanted`. */
static bool cut_recording(const Corpus *source, int recording, double wanted, int *piece_of,
                          int *count, GError **error) {
    int cells = corpus_size(source, recording);
    g_auto(Matrix) gains = {0}, sum = {0};
    g_autofree double *best = alloc_new(double, cells + 1, error);
    g_autofree int *size = best ? alloc_new(int, cells, error) : NULL;
    if (!size || !matrix_alloc(&gains, cells, (int)(LONGEST_STEPS * source->length), error) ||
        !matrix_alloc(&sum, 1, source->looks, error))
        return false;
    fill_gains(gains, matrix_rows(source->values, source->first[recording], cells), sum);
    /* Looks have a mean square near 1, which bounds what a cut can gain. */
    double high = 4 * source->length * (double)source->looks, low = 1e-4 * high;
    for (int i = 0; i < HALVINGS; i++) {
        double price = sqrt(low * high);
        *count = cut_at_price(gains, price, best, size);
        if (fabs(*count - wanted) <= 0.5)
            break;
        *(*count > wanted ? &low : &high) = price;
    }
    for (int t = cells - 1, piece = *count - 1; t >= 0; piece--)
        for (int n = size[t]; n > 0; n--)
            piece_of[t--] = piece;
    return true;
}

static void describe(Pieces *pieces, const Corpus *source, int recording, int context) {
    Matrix values = pieces->corpus.values;
    int first = pieces->corpus.first[recording], end = pieces->corpus.first[recording + 1];
    int looks = source->looks, length = values.cols - 1;
    for (int t = source->first[recording]; t < source->first[recording + 1]; t++) {
        pieces->piece_of[t] += first;
        float *row = matrix_row(values, pieces->piece_of[t]);
        vector_add_scaled(row, 1, matrix_row(source->values, t), looks);
        row[length]++;
    }
    float usual = 0;
    for (int p = first; p < end; p++) {
        float *row = matrix_row(values, p);
        for (int c = 0; c < looks; c++)
            row[c] /= row[length];
        row[length] = logf(row[length]);
        usual += row[length] / (float)(end - first);
    }
    for (int p = first; p < end; p++) {
        float *row = matrix_row(values, p);
        row[length] -= usual;
        if (p > first)
            vector_add_scaled(row + looks, CONTEXT_WEIGHT, row - values.cols, context);
        if (p < end - 1)
            vector_add_scaled(row + looks + context, CONTEXT_WEIGHT, row + values.cols, context);
    }
}

bool pieces_cut(Pieces *pieces, const Corpus *source, float per_step, GError **error) {
    int context = MIN(source->looks, CONTEXT_LOOKS);
    double mean_cells = (double)source->values.rows / source->count;
    g_autofree int *sizes = alloc_new(int, source->count, error);
    pieces->piece_of = sizes ? corpus_labels_new(source, error) : NULL;
    if (!pieces->piece_of)
        return false;
    for (int i = 0; i < source->count; i++) {
        /* A longer recording is partly a slower one, and partly one with more in it. */
        double wanted = per_step * sqrt(corpus_size(source, i) * mean_cells) / source->length;
        if (!cut_recording(source, i, wanted, pieces->piece_of + source->first[i], &sizes[i],
                           error))
            return false;
    }
    if (!corpus_alloc(&pieces->corpus, sizes, source->count, source->looks + 2 * context + 1,
                      error))
        return false;
    pieces->corpus.looks = source->looks;
    pieces->corpus.length = per_step;
    for (int i = 0; i < source->count; i++)
        describe(pieces, source, i, context);
    return true;
}

void pieces_label_source(const Pieces *pieces, const Corpus *source, const int *of_pieces,
                         int *labels) {
    for (int t = 0; t < source->values.rows; t++)
        labels[t] = of_pieces[pieces->piece_of[t]];
}

void pieces_mirror(const Corpus *pieces, int recording, int look) {
    int context = MIN(pieces->looks, CONTEXT_LOOKS);
    for (int p = pieces->first[recording]; p < pieces->first[recording + 1]; p++) {
        float *row = matrix_row(pieces->values, p);
        row[look] = -row[look];
        for (int side = 0; look < context && side < 2; side++)
            row[pieces->looks + side * context + look] *= -1;
    }
}
