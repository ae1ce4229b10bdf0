/* From rows with times to moments: in order, one for all tracks, and no two at the same time. */
#include "formats/tables/grid.h"

#include <math.h>
#include <stdlib.h>

/* A fall of this many intervals is a clock that starts again, not a row that came late. */
static const double RESTART = 10;
/* An interval this much longer than the median has lost a row; and this long is worth a warning. */
static const double LOST_ROW = 1.5, GAP = 5;

typedef struct {
    double time;
    int row;
} Stamp;

static int compare_stamps(const void *left, const void *right) {
    const Stamp *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->row - b->row;
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool has_features(const Grid *grid, int row) {
    for (int i = 0; i < grid->layout.width; i++)
        if (grid->uses[i].role == ROLE_FEATURE && !isnan(matrix_row(grid->cells, row)[i]))
            return true;
    return false;
}

/* A row without a time shares the one above, as the rows of one packet do. */
static int take_stamps(const Grid *grid, Stamp *stamps) {
    const double *times = grid->columns[grid->clock].exact;
    int count = 0, timeless = 0;
    for (int i = 0; i < grid->cells.rows; i++) {
        bool lacks = isnan(times[i]);
        if (lacks && has_features(grid, i) && timeless++ == 0)
            grid_warn(grid,
                      ":%d: this row has no time; such a row shares that of the row above, and at "
                      "the top it is passed over",
                      grid->lines[i]);
        if (lacks && (count == 0 || !has_features(grid, i)))
            continue;
        stamps[count] = (Stamp){lacks ? stamps[count - 1].time : times[i], i};
        count++;
    }
    return count;
}

static double mean_of(const double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

/* The mean of the rises that have lost no row, since times are often rounded. Where rows come in
 * bursts it is the mean of nearly all. rises is room for count numbers. */
static double usual_interval(const Stamp *stamps, int count, double *rises) {
    int found = 0;
    for (int i = 1; i < count; i++)
        if (stamps[i].time > stamps[i - 1].time)
            rises[found++] = stamps[i].time - stamps[i - 1].time;
    if (found == 0)
        return 1;
    qsort(rises, found, sizeof *rises, compare_doubles);
    int usual = (found + 1) / 2;
    for (double median = rises[usual - 1]; usual < found && rises[usual] <= LOST_ROW * median;)
        usual++;
    double mean = mean_of(rises, usual), broad = mean_of(rises, MAX(usual, found - found / 20 - 3));
    return broad > RESTART * mean ? broad : mean;
}

static float track_of(const Grid *grid, int column, Stamp stamp) {
    return matrix_row(grid->cells, stamp.row)[column];
}

/* The column of text or ids that tells apart nearly all rows of equal time, or -1. */
static int find_key(const Grid *grid, const Stamp *sorted, int count) {
    for (int column = 0; column < grid->layout.width; column++) {
        const GPtrArray *words = grid->columns[column].words;
        if (!words || words->len < 2 || words->len > MOST_TRACKS || 2 * (int)words->len > count + 1)
            continue;
        int ties = 0, told = 0, turns = 0;
        for (int i = 1; i < count; i++) {
            bool tie = sorted[i].time == sorted[i - 1].time;
            bool turn = track_of(grid, column, sorted[i]) != track_of(grid, column, sorted[i - 1]);
            ties += tie;
            told += tie && turn;
            turns += turn;
        }
        /* Sensors that share a file take turns, each at times of its own. */
        bool named = heading_names_tracks(grid->layout.columns[column].heading);
        if ((ties > (named ? 0 : count / 4) && 10 * told >= 9 * ties) ||
            (named && turns > count / 4))
            return column;
    }
    return -1;
}

typedef struct {
    int count;
    int deepest_row;
    double deepest;
} Falls;

static Falls falls_of(const Stamp *stamps, int count) {
    Falls falls = {0};
    for (int i = 1; i < count; i++) {
        double fall = stamps[i - 1].time - stamps[i].time;
        falls.count += fall > 0;
        if (fall > falls.deepest)
            falls = (Falls){falls.count, stamps[i].row, fall};
    }
    return falls;
}

static bool check_order(const Grid *grid, Falls falls, int count, int ties, double interval,
                        GError **error) {
    bool tracks = grid->key >= 0 && heading_names_tracks(grid->layout.columns[grid->key].heading);
    if (falls.count == 0 || tracks)
        return true;
    g_autofree char *label = column_label_new(&grid->layout, grid->clock);
    if ((4 * falls.count < count && falls.deepest > RESTART * interval) || 4 * ties > count)
        return fail(error, ERROR_INPUT,
                    "%s:%d: %s goes back here, as if another recording began; give each recording "
                    "a file of its own, or pass over that column with --columns skip=%d",
                    grid->path, grid->lines[falls.deepest_row], label, grid->clock + 1);
    grid_warn(grid, ":%d: rows are out of order; sorting them by %s",
              grid->lines[falls.deepest_row], label);
    return true;
}

/* A coarse clock gives several rows one time; they share the tick evenly. */
static void spread_ties(Stamp *stamps, int count, double tick) {
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && stamps[end].time == stamps[first].time)
            end++;
        double span =
            end < count ? fmin(stamps[end].time - stamps[first].time, LOST_ROW * tick) : tick;
        for (int i = first + 1; i < end; i++)
            stamps[i].time += span * (i - first) / (end - first);
    }
}

static bool settle_ties(const Grid *grid, Stamp *stamps, int count, int ties, double tick,
                        GError **error) {
    if (ties == 0 || grid->key >= 0)
        return true;
    g_autofree char *label = column_label_new(&grid->layout, grid->clock);
    if (4 * ties > count && grid->uses[grid->clock].unit == UNIT_FRAMES)
        return fail(error, ERROR_INPUT,
                    "%s has several rows for one %s, and no column that tells them apart; keep one "
                    "row for each frame, or add a column 'track'",
                    grid->path, label);
    if (4 * ties > count) {
        grid_warn(grid, ": %d rows repeat the %s before them; spreading them evenly", ties, label);
        spread_ties(stamps, count, tick);
    }
    return true;
}

static void mention_gaps(const Grid *grid, const Stamp *stamps, int count, double interval) {
    int gaps = 0, longest = 1;
    for (int i = 1; i < count; i++) {
        double rise = stamps[i].time - stamps[i - 1].time;
        gaps += rise > GAP * interval;
        longest = rise > stamps[longest].time - stamps[longest - 1].time ? i : longest;
    }
    if (gaps > 0)
        grid_warn(grid, ":%d: a gap of %g %s ends here%s; the row before it stands for that time",
                  grid->lines[stamps[longest].row],
                  stamps[longest].time - stamps[longest - 1].time - interval,
                  grid->uses[grid->clock].unit == UNIT_FRAMES ? "frames" : "s",
                  gaps > 1 ? ", the longest of several" : "");
}

static bool place_by_clock(Grid *grid, TextTable *table, GError **error) {
    g_autofree Stamp *stamps = alloc_new(Stamp, grid->cells.rows, error);
    double *times = table->times = stamps ? alloc_new(double, grid->cells.rows, error) : NULL;
    if (!times)
        return false;
    int count = take_stamps(grid, stamps), ties = 0;
    Falls falls = falls_of(stamps, count);
    if (falls.count > 0)
        qsort(stamps, count, sizeof *stamps, compare_stamps);
    for (int i = 1; i < count; i++)
        ties += stamps[i].time == stamps[i - 1].time;
    grid->key = find_key(grid, stamps, count);
    double tick = usual_interval(stamps, count, times);
    if (!check_order(grid, falls, count, ties, tick, error) ||
        !settle_ties(grid, stamps, count, ties, tick, error))
        return false;
    table->interval = ties > 0 ? usual_interval(stamps, count, times) : tick;
    table->counts_frames = grid->uses[grid->clock].unit == UNIT_FRAMES;
    mention_gaps(grid, stamps, count, table->interval);
    for (int i = 0; i < count; i++) {
        if (i == 0 || stamps[i].time > stamps[i - 1].time)
            times[grid->moments++] = stamps[i].time;
        grid->moment[stamps[i].row] = grid->moments - 1;
    }
    return true;
}

bool grid_place_rows(Grid *grid, TextTable *table, GError **error) {
    grid->key = -1;
    grid->moment = alloc_new(int, grid->cells.rows, error);
    if (!grid->moment)
        return false;
    for (int i = 0; i < grid->cells.rows; i++)
        grid->moment[i] = grid->clock < 0 ? grid->moments++ : -1;
    return grid->clock < 0 || place_by_clock(grid, table, error);
}
