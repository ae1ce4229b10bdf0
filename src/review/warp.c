#include "review/warp.h"

#include "math/linear.h"

#include <math.h>

bool warp_rows(Matrix a, Matrix b, float bend, double *partner, GError **error) {
    enum { BOTH, A_ALONE, B_ALONE };
    g_auto(Matrix) total = {0};
    g_autofree char *moves = alloc_new(char, (size_t)a.rows *b.rows, error);
    if (!moves || !matrix_alloc(&total, a.rows, b.rows, error))
        return false;
    matrix_multiply(total, 1, a, AS_IS, b, TRANSPOSED, 0);
    for (int i = 0; i < a.rows; i++) {
        float *row = matrix_row(total, i), *above = matrix_row(total, MAX(i - 1, 0));
        for (int j = 0; j < b.rows; j++) {
            float cost = 1 - row[j];
            float by[] = {[BOTH] = i && j ? above[j - 1] + cost : INFINITY,
                          [A_ALONE] = i ? above[j] + bend : INFINITY,
                          [B_ALONE] = j ? row[j - 1] + bend : INFINITY};
            int move = by[A_ALONE] < by[BOTH] ? A_ALONE : BOTH;
            move = by[B_ALONE] < by[move] ? B_ALONE : move;
            moves[(size_t)i * b.rows + j] = (char)move;
            row[j] = cost + (i || j ? by[move] : 0);
        }
    }
    for (int i = a.rows - 1, j = b.rows - 1; i >= 0; i--) {
        const char *row = moves + (size_t)i * b.rows;
        int last = j;
        while (j > 0 && (i == 0 || row[j] == B_ALONE))
            j--;
        partner[i] = (j + last) / 2.0;
        j -= j > 0 && row[j] == BOTH;
    }
    return true;
}
