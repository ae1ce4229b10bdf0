/* The busy rows of all recordings go round one ring of phases. A cycle starts at the phase where
 * the pauses gather, or where the recordings begin and end. */
#include "math/linear.h"
#include "math/pca.h"
#include "review/cycle_cuts.h"
#include "review/cycles.h"
#include "review/laps.h"
#include "review/motion.h"
#include "review/period.h"

#include <string.h>

enum { MOST_ROWS = 1 << 16, MOTION_COLUMNS = 32, STARTS_TRIED = 3 };
static const float MOTION = 0.5F;
/* Laps that are less alike than this are no repetitions. */
static const float LEAST_SCORE = 0.3F;
/* A row this far below the mean likeness shows no phase: the station is empty, or hidden. */
static const float UNLIKE = 0.1F;
static const double LEAST_UNLIKE = 1.5; /* seconds; less is just an odd moment of the work */
static const double WHOLE_PAUSE = 2;    /* seconds of a pause that is one vote for the origin */
static const double EDGE_VOTE = 0.3;    /* of a recording's two ends, beside a pause in every lap */
static const double ZONE = 0.12; /* of a lap, on either side of the origin, to seek a break in */
static const double LEAST_LAP = 0.7; /* of the phases, for a lap at a recording's end to count */

typedef struct {
    const GPtrArray *recordings;
    GPtrArray *idle; /* for each recording, of Rest */
    GPtrArray *turn; /* for each recording, of int: each row's turn on the ring */
    int stride;      /* every so-many-th row is used */
    Matrix rows;
    bool *starts;
    Laps laps;
} Shift;

static void shift_clear(Shift *shift) {
    g_ptr_array_unref(shift->idle);
    g_ptr_array_unref(shift->turn);
    matrix_clear(&shift->rows);
    g_free(shift->starts);
    laps_clear(&shift->laps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shift, shift_clear)

static bool is_used(const Shift *shift, int recording, int row) {
    return row % shift->stride == 0 && !((const Rest *)shift->idle->pdata[recording])[row];
}

static bool find_pauses(Shift *shift, GError **error) {
    int64_t total = 0;
    for (int r = 0; r < (int)shift->recordings->len; r++) {
        const Recording *recording = recordings_at(shift->recordings, r);
        Rest *idle = idle_rows_new(recording, error);
        if (!idle)
            return false;
        g_ptr_array_add(shift->idle, idle);
        total += recording->features.rows;
    }
    shift->stride = (int)(total / MOST_ROWS + 1);
    return true;
}

/* Takes out the scene: the mean of a whole recording, or once the period is known, of the rows
 * around, since light and parts change over a shift. */
static bool centre(Matrix rows, int period, GError **error) {
    g_auto(Matrix) scene = {0};
    if (!matrix_alloc(&scene, period ? rows.rows : 1, rows.cols, error))
        return false;
    if (period == 0) {
        pca_centre(rows, scene.data);
        return true;
    }
    int window = MIN(period, rows.rows);
    matrix_mean_row(matrix_rows(rows, 0, window), scene.data);
    for (int t = 1; t < rows.rows; t++) {
        float *mean =
            memcpy(matrix_row(scene, t), matrix_row(scene, t - 1), rows.cols * sizeof *mean);
        int leaving = t - 1 - window / 2;
        if (leaving < 0 || leaving + window >= rows.rows)
            continue;
        vector_add_scaled(mean, -1.0F / (float)window, matrix_row(rows, leaving), rows.cols);
        vector_add_scaled(mean, 1.0F / (float)window, matrix_row(rows, leaving + window),
                          rows.cols);
    }
    for (int t = 0; t < rows.rows; t++)
        vector_add_scaled(matrix_row(rows, t), -1, matrix_row(scene, t), rows.cols);
    return true;
}

static bool gather_rows(Shift *shift, int period, GError **error) {
    int count = 0, cols = recordings_at(shift->recordings, 0)->features.cols;
    for (int r = 0; r < (int)shift->recordings->len; r++)
        for (int t = 0; t < recordings_at(shift->recordings, r)->features.rows; t++)
            count += is_used(shift, r, t);
    g_auto(Matrix) looks = {0}, motion = {0};
    g_free(shift->starts);
    shift->starts = alloc_new(bool, count + 1, error);
    if (!shift->starts || !matrix_alloc(&looks, count, cols, error) ||
        !matrix_alloc(&motion, count, MIN(cols, MOTION_COLUMNS), error))
        return false;
    for (int r = 0, first = 0, end = 0; r < (int)shift->recordings->len; r++, first = end) {
        Matrix features = recordings_at(shift->recordings, r)->features;
        for (int t = 0; t < features.rows; t++)
            if (is_used(shift, r, t))
                memcpy(matrix_row(looks, end++), matrix_row(features, t), cols * sizeof(float));
        if (end == first)
            continue;
        shift->starts[first] = true;
        Matrix own = matrix_rows(looks, first, end - first);
        if (!motion_directions(matrix_rows(motion, first, end - first), own, error) ||
            !centre(own, period, error))
            return false;
    }
    matrix_normalise_rows(looks, 1);
    if (!matrix_join(&shift->rows, looks, motion, MOTION, error))
        return false;
    matrix_normalise_rows(shift->rows, 1);
    return true;
}

typedef struct {
    const Shift *shift;
    int periods[MOST_PERIODS];
    Laps tries[MOST_PERIODS * STARTS_TRIED];
} Search;

static bool try_ring(int index, void *data, GError **error) {
    Search *search = data;
    Matrix rows = search->shift->rows;
    int period = search->periods[index / STARTS_TRIED];
    int from = (rows.rows - period) * (index % STARTS_TRIED) / STARTS_TRIED;
    return laps_fit(&search->tries[index], rows, search->shift->starts, period, from, error);
}

/* Keeps the best ring for any of the periods, if one is good enough, and returns its period. */
static int best_ring(Shift *shift, Search *search, int periods, Job *job, GError **error) {
    int count = periods * STARTS_TRIED, period = 0;
    bool done = job_parallel(job, "Finding cycles", count, try_ring, search, error);
    laps_clear(&shift->laps);
    shift->laps.score = LEAST_SCORE;
    for (int i = 0; i < count; i++) {
        if (done && search->tries[i].score > shift->laps.score) {
            laps_clear(&shift->laps);
            shift->laps = search->tries[i];
            period = search->periods[i / STARTS_TRIED];
        } else {
            laps_clear(&search->tries[i]);
        }
    }
    return done ? period : -1;
}

static bool find_ring(Shift *shift, Job *job, GError **error) {
    Search rough = {shift};
    int periods =
        gather_rows(shift, 0, error) ? periods_find(shift->rows, rough.periods, error) : -1;
    int period = periods < 0 ? -1 : best_ring(shift, &rough, periods, job, error);
    Search fine = {shift, {period}};
    return period == 0 || (period > 0 && gather_rows(shift, period, error) &&
                           best_ring(shift, &fine, 1, job, error) >= 0);
}

/* Rows that were left out take the turn of the last that was used. */
static bool spread_turns(Shift *shift, GError **error) {
    const Laps *laps = &shift->laps;
    for (int r = 0, next = 0; r < (int)shift->recordings->len; r++) {
        int rows = recordings_at(shift->recordings, r)->features.rows;
        int *turn = alloc_new(int, rows, error), used = MIN(next, shift->rows.rows - 1);
        Rest *idle = shift->idle->pdata[r];
        if (!turn)
            return false;
        g_ptr_array_add(shift->turn, turn);
        int least =
            (int)CLAMP(ceil(LEAST_UNLIKE * recordings_at(shift->recordings, r)->rate), 1, rows);
        for (int t = 0, unlike = 0; t < rows; t++) {
            used = is_used(shift, r, t) ? next++ : used;
            turn[t] = laps->turn[used];
            unlike = !idle[t] && laps->likeness[used] < UNLIKE * laps->score ? unlike + 1 : 0;
            if (unlike >= least)
                memset(idle + t + 1 - least, REST_STILL, least);
        }
    }
    return true;
}

static void vote(double *votes, int phases, int turn, double weight) {
    votes[turn % phases] += weight;
    votes[(turn + 1) % phases] += weight / 2;
    votes[(turn + phases - 1) % phases] += weight / 2;
}

static int choose_origin(const Shift *shift) {
    int phases = shift->laps.phases, files = (int)shift->recordings->len, origin = 0;
    double laps = (double)(shift->laps.turn[shift->rows.rows - 1] - shift->laps.turn[0]) / phases;
    g_autofree double *votes = g_new0(double, phases);
    for (int r = 0; r < files; r++) {
        const Recording *recording = recordings_at(shift->recordings, r);
        const Rest *idle = shift->idle->pdata[r];
        const int *turn = shift->turn->pdata[r];
        int rows = recording->features.rows;
        /* A whole number of laps is seldom chance. */
        bool whole = (turn[rows - 1] + 3 - turn[0]) % phases <= 4;
        vote(votes, phases, turn[0], EDGE_VOTE * (1 + whole) / files);
        vote(votes, phases, turn[rows - 1] + 1, EDGE_VOTE * (1 + whole) / files);
        for (int t = 0, paused = 0; t < rows; t++) {
            paused = idle[t] ? paused + idle[t] : 0;
            if (paused && t + 1 < rows && !idle[t + 1])
                vote(votes, phases, turn[t + 1],
                     fmin(log2(1 + paused / recording->rate / WHOLE_PAUSE), 3) / fmax(laps, 1));
        }
    }
    for (int phase = 0; phase < phases; phase++)
        origin = votes[phase] > votes[origin] ? phase : origin;
    return origin;
}

static int first_row_at(const int *turn, int rows, int wanted) {
    int low = 0;
    for (int high = rows; low < high;) {
        int middle = (low + high) / 2;
        if (turn[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An odd cycle may pass the origin well before or after its break, if that is a clear one. */
static Span break_near(const Recording *recording, const Rest *idle, const int *turn, int at,
                       int reach) {
    int rows = recording->features.rows, guess = first_row_at(turn, rows, at);
    Span zone = {first_row_at(turn, rows, at - reach), first_row_at(turn, rows, at + reach)};
    Span near = break_within(recording, idle, zone, guess);
    int further = (near.end > near.first ? 2 : 3) * reach;
    Span wide = {first_row_at(turn, rows, at - further), first_row_at(turn, rows, at + further)};
    Span far = break_within(recording, idle, wide, guess);
    int clear = 2 * rest_within(idle, near) + (int)(WHOLE_PAUSE * recording->rate);
    return rest_within(idle, far) >= clear ? far : near;
}

static GArray *spans_new(const Shift *shift, int r, int origin) {
    const Recording *recording = recordings_at(shift->recordings, r);
    const Rest *idle = shift->idle->pdata[r];
    const int *turn = shift->turn->pdata[r];
    int rows = recording->features.rows, phases = shift->laps.phases;
    int reach = (int)ceil(ZONE * phases), least = (int)(LEAST_LAP * phases);
    GArray *spans = g_array_new(false, false, sizeof(Span));
    Span busy = busy_span(recording, idle);
    int from = turn[0] - (turn[0] - origin + phases) % phases;
    for (int start = busy.first; from <= turn[rows - 1]; from += phases) {
        int next = from + phases;
        Span gap = break_near(recording, idle, turn, next, reach);
        /* What is too near an end of the recording to be a lap's own stays with its neighbour. */
        if (next + reach > turn[rows - 1] && gap.end == gap.first)
            gap = (Span){rows, rows};
        if (next - reach < turn[0] && gap.end == gap.first)
            gap = (Span){0, 0};
        Span span = {start, MIN(gap.first, busy.end)};
        if (MIN(next, turn[rows - 1] + 1) - MAX(from, turn[0]) >= least)
            g_array_append_val(spans, span);
        start = MAX(start, gap.end);
    }
    return spans;
}

GPtrArray *cycles_discover(const GPtrArray *recordings, Job *job, GError **error) {
    g_auto(Shift) shift = {recordings, g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free)};
    if (!find_pauses(&shift, error) || !find_ring(&shift, job, error) ||
        (shift.laps.turn && !spread_turns(&shift, error)))
        return NULL;
    g_autoptr(GPtrArray) cycles = recordings_new();
    int origin = shift.laps.turn ? choose_origin(&shift) : -1;
    for (int r = 0; origin >= 0 && r < (int)recordings->len; r++) {
        g_autoptr(GArray) spans = spans_new(&shift, r, origin);
        if (!cycles_append(cycles, recordings_at(recordings, r), spans, job, error))
            return NULL;
    }
    return cycles_need_some(cycles, recordings, error) ? g_steal_pointer(&cycles) : NULL;
}
