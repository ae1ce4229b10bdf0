#include "review/pauses.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "review/tune.h"

static const double SHORTEST_PAUSE = 0.5; /* seconds */
/* Pauses this many seconds apart are one: someone crossed the picture, or the video fades. */
static const double LONGEST_STIR = 1.25;
/* A row is still below this share of the change of a busy row. More also takes slow work. */
#define STILL T(Y_STILL, 0.3F)
static const double BUSY_QUANTILE = 0.8;

bool *idle_rows_new(const Recording *recording, GError **error) {
    Matrix rows = recording->features;
    int reach = (int)fmin(ceil(SHORTEST_PAUSE * recording->rate), rows.rows);
    int count = rows.rows - reach;
    g_autofree double *change = alloc_new(double, 2 * (size_t)count, error);
    bool *idle = change ? alloc_new(bool, rows.rows, error) : NULL;
    if (!idle || count == 0)
        return idle;
    double *sorted = change + count;
    for (int t = 0; t < count; t++)
        sorted[t] = change[t] = sqrtf(
            vector_squared_distance(matrix_row(rows, t), matrix_row(rows, t + reach), rows.cols));
    sort_doubles(sorted, count);
    double still = STILL * quantile_of_sorted(sorted, count, BUSY_QUANTILE);
    for (int t = 0; t < count; t++)
        for (int i = 0; change[t] <= still && i <= reach; i++)
            idle[t + i] = true;
    return idle;
}

/* The last idle row that is reached from a row by stepping over brief stirs. */
static int pause_edge(const Recording *recording, const bool *idle, int from, int way,
                      Span bounds) {
    int edge = from;
    for (int t = from + way; t >= bounds.first && t < bounds.end; t += way) {
        if (idle[t])
            edge = t;
        else if (abs(t - edge) > LONGEST_STIR * recording->rate)
            break;
    }
    return edge;
}

static Span pause_around(const bool *idle, int row, int rows) {
    Span pause = {row, row};
    while (pause.first > 0 && idle[pause.first - 1])
        pause.first--;
    while (pause.end < rows && idle[pause.end])
        pause.end++;
    return pause;
}

Span break_within(const Recording *recording, const bool *idle, Span zone, int guess) {
    int rows = recording->features.rows;
    Span longest = {guess, guess};
    for (int t = zone.first; t < zone.end; t++) {
        if (!idle[t])
            continue;
        Span pause = pause_around(idle, t, rows);
        if (pause.end - pause.first > longest.end - longest.first)
            longest = pause;
        t = pause.end;
    }
    if (longest.end == longest.first)
        return longest;
    return (Span){
        pause_around(idle, pause_edge(recording, idle, longest.first, -1, zone), rows).first,
        pause_around(idle, pause_edge(recording, idle, longest.end - 1, 1, zone), rows).end};
}

Span busy_span(const Recording *recording, const bool *idle) {
    int rows = recording->features.rows, first = pause_around(idle, 0, rows).end;
    return (Span){first, MAX(first, pause_around(idle, rows, rows).first)};
}
