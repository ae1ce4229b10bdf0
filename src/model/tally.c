#include "model/tally.h"

#include "math/linear.h"

void tally_add_relabelled(Tally sum, Tally tally, const int *becomes) {
    int labels = tally.durations.rows, new_labels = sum.durations.rows;
    for (int label = 0; label < labels; label++) {
        int to = becomes[label];
        for (int half = 0; half < 2; half++) {
            vector_add_scaled(matrix_row(sum.sums, half * new_labels + to), 1,
                              matrix_row(tally.sums, half * labels + label), sum.sums.cols);
            sum.cells[half * new_labels + to] += tally.cells[half * labels + label];
        }
        vector_add_scaled(matrix_row(sum.durations, to), 1, matrix_row(tally.durations, label),
                          sum.durations.cols);
        for (int next = 0; next < labels; next++)
            matrix_row(sum.transitions, to)[becomes[next]] +=
                matrix_row(tally.transitions, label)[next];
    }
    *sum.pauses += *tally.pauses;
}
