#include "review/pauses.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "review/fades.h"

#include <string.h>

static const double SHORTEST_PAUSE = 0.5; /* seconds */
/* Pauses this many seconds apart are one: someone crossed the picture, or the video fades. */
static const double LONGEST_STIR = 1.25;
/* Changes are measured against that of a busy row. Still is up to this many times the camera's
 * noise, which the quietest rows show, within bounds that leave slow work alone. */
static const double BUSY_QUANTILE = 0.8, QUIET_QUANTILE = 0.05, ABOVE_NOISE = 1.7;
static const double LEAST_STILL = 0.15, MOST_STILL = 0.3;
/* A change this large is a cut or a fade, and shows no work either. */
static const double JUMP = 1.9;
/* Work has calm moments too, of up to this many seconds. */
static const double LONGEST_CALM = 2.5;
/* Most of other footage is this many times further from the middle than a usual busy row. */
static const double ELSEWHERE = 1.3, MOSTLY = 0.8;

/* How far the rows move within `reach` rows. */
typedef struct {
    const double *change;
    int count, reach;
} Changes;

static int longest_under(Changes changes, double limit) {
    int longest = 0;
    for (int t = 0, run = 0; t < changes.count; t++) {
        run = changes.change[t] <= limit ? run + 1 : 0;
        longest = MAX(longest, run + changes.reach);
    }
    return longest;
}

static bool mark_fades(Rest *idle, const Recording *recording, GError **error) {
    g_autoptr(GArray) fades = g_array_new(false, false, sizeof(Span));
    if (!fades_find(fades, recording, error))
        return false;
    for (guint i = 0; i < fades->len; i++) {
        Span fade = g_array_index(fades, Span, i);
        for (int t = fade.first; t < fade.end; t++)
            idle[t] = MAX(idle[t], t == (fade.first + fade.end) / 2 ? REST_JUMP : REST_STILL);
    }
    return true;
}

/* Gives each row's distance from the middle of the busy ones, and returns their median. */
static double distances_from_work(double *away, const Rest *idle, Matrix rows) {
    g_autofree float *middle = g_new0(float, rows.cols);
    double *sorted = away + rows.rows;
    int busy = 0;
    for (int t = 0; t < rows.rows; t++)
        busy += !idle[t];
    for (int t = 0; t < rows.rows; t++)
        if (!idle[t])
            vector_add_scaled(middle, 1.0F / (float)busy, matrix_row(rows, t), rows.cols);
    for (int t = 0, next = 0; t < rows.rows; t++) {
        away[t] = sqrtf(vector_squared_distance(matrix_row(rows, t), middle, rows.cols));
        if (!idle[t])
            sorted[next++] = away[t];
    }
    sort_doubles(sorted, busy);
    return busy ? quantile_of_sorted(sorted, busy, 0.5) : INFINITY;
}

/* What lies between two jumps and far from the work is other footage, or a hidden station. */
static bool mark_elsewhere(Rest *idle, Matrix rows, GError **error) {
    g_autofree double *away = alloc_new(double, 2 * (size_t)rows.rows, error);
    if (!away)
        return false;
    double limit = ELSEWHERE * distances_from_work(away, idle, rows);
    for (int first = 0, end = 0; first < rows.rows; first = ++end) {
        int beyond = 0;
        for (; end < rows.rows && idle[end] != REST_JUMP; end++)
            beyond += away[end] > limit;
        if (beyond > MOSTLY * (end - first))
            memset(idle + first, REST_STILL, end - first);
    }
    return true;
}

Rest *idle_rows_new(const Recording *recording, GError **error) {
    Matrix rows = recording->features;
    int reach = (int)fmin(ceil(SHORTEST_PAUSE * recording->rate), rows.rows);
    int count = rows.rows - reach;
    g_autofree double *change = alloc_new(double, 2 * (size_t)count, error);
    g_autofree Rest *idle = change ? alloc_new(Rest, rows.rows, error) : NULL;
    if (!idle || count == 0)
        return g_steal_pointer(&idle);
    if (!mark_fades(idle, recording, error))
        return NULL;
    double *sorted = change + count;
    for (int t = 0; t < count; t++)
        sorted[t] = change[t] = sqrtf(
            vector_squared_distance(matrix_row(rows, t), matrix_row(rows, t + reach), rows.cols));
    sort_doubles(sorted, count);
    double busy = quantile_of_sorted(sorted, count, BUSY_QUANTILE);
    double still = CLAMP(ABOVE_NOISE * quantile_of_sorted(sorted, count, QUIET_QUANTILE),
                         LEAST_STILL * busy, MOST_STILL * busy);
    for (int t = 0; t < count; t++)
        if (change[t] > JUMP * busy)
            idle[t + (reach + 1) / 2] = REST_JUMP;
    /* Where the pauses were edited out, the quietest rows are work, and say nothing of noise. */
    if (memchr(idle, REST_JUMP, rows.rows) &&
        longest_under((Changes){change, count, reach}, still) <= LONGEST_CALM * recording->rate)
        still = LEAST_STILL * busy;
    for (int t = 0; t < count; t++)
        for (int i = 0; change[t] <= still && i <= reach; i++)
            idle[t + i] = MAX(idle[t + i], REST_STILL);
    return mark_elsewhere(idle, rows, error) ? g_steal_pointer(&idle) : NULL;
}

/* The last idle row that is reached from a row by stepping over brief stirs. */
static int pause_edge(const Recording *recording, const Rest *idle, int from, int way,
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

static Span pause_around(const Rest *idle, int row, int rows) {
    Span pause = {row, row};
    while (pause.first > 0 && idle[pause.first - 1])
        pause.first--;
    while (pause.end < rows && idle[pause.end])
        pause.end++;
    return pause;
}

int rest_within(const Rest *idle, Span span) {
    int sum = 0;
    for (int row = span.first; row < span.end; row++)
        sum += idle[row];
    return sum;
}

Span break_within(const Recording *recording, const Rest *idle, Span zone, int guess) {
    int rows = recording->features.rows;
    Span longest = {guess, guess};
    int most = 0;
    for (int t = zone.first; t < zone.end; t++) {
        if (!idle[t])
            continue;
        Span pause = pause_around(idle, t, rows);
        int weight = rest_within(idle, pause);
        if (weight > most) {
            most = weight;
            longest = pause;
        }
        t = pause.end;
    }
    if (longest.end == longest.first)
        return longest;
    return (Span){
        pause_around(idle, pause_edge(recording, idle, longest.first, -1, zone), rows).first,
        pause_around(idle, pause_edge(recording, idle, longest.end - 1, 1, zone), rows).end};
}

Span busy_span(const Recording *recording, const Rest *idle) {
    int rows = recording->features.rows, first = pause_around(idle, 0, rows).end;
    return (Span){first, MAX(first, pause_around(idle, rows, rows).first)};
}
