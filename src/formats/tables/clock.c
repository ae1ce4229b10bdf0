/* Which column gives a table's times, in what unit, and from when they count. */
#include "formats/tables/grid.h"

#include "base/limits.h"

#include <math.h>

enum { DAY = 86400, HOUR = 3600 };
/* Seconds since 1970, from 1990 to 2100. */
static const double EARLIEST_EPOCH = 6.3e8, LATEST_EPOCH = 4.1e9;
/* Whole numbers that rise by this much in a row are seldom seconds; and by this much, never. */
static const double DOUBTFUL_RISE = 4, IMPOSSIBLE_RISE = 3600;

typedef struct {
    int known, rises, falls;
    double least, least_rise;
    bool whole;
} Course;

static Course course_of(const Grid *grid, int column) {
    Course course = {.least = INFINITY, .least_rise = INFINITY, .whole = true};
    double before = NAN;
    for (int i = 0; i < grid->cells.rows; i++) {
        double value = grid->columns[column].exact[i];
        if (isnan(value))
            continue;
        course.known++;
        course.rises += value > before;
        course.falls += value < before;
        course.least = fmin(course.least, value);
        course.least_rise = fmin(course.least_rise, value != before ? fabs(value - before) : NAN);
        course.whole &= value == floor(value);
        before = value;
    }
    return course;
}

/* A column that only might be the time is a feature, unless it keeps rising. */
static bool settle_doubt(Grid *grid, int column, Course course) {
    ColumnRole *role = &grid->uses[column].role;
    const TableColumn *named = &grid->layout.columns[column];
    bool rising = course.rises > 0 && 50 * course.falls <= course.rises;
    if (*role == ROLE_TIME_IF_RISING && !rising)
        *role = named->kind == CELL_NUMBER ? ROLE_FEATURE : ROLE_TEXT;
    if (*role == ROLE_INDEX && !(course.whole && course.rises == course.known - 1))
        *role = ROLE_ID;
    if (*role <= ROLE_TIME && course.known == 0 && named->kind == CELL_TEXT) {
        g_autofree char *label = column_label_new(&grid->layout, column);
        grid_warn(grid,
                  ": %s holds no times that can be read, so the rows are taken to be evenly "
                  "spaced; write seconds, hh:mm:ss or ISO 8601",
                  label);
    }
    return *role <= ROLE_INDEX && course.rises + course.falls > 0;
}

static void carry_over_midnight(double *times, int rows) {
    double days = 0, before = NAN;
    for (int i = 0; i < rows; i++) {
        days += before > DAY - HOUR && before < DAY && times[i] < HOUR ? DAY : 0;
        before = isnan(times[i]) ? before : times[i];
        times[i] += days;
    }
}

static bool is_of_calendar(double seconds) {
    return seconds > EARLIEST_EPOCH && seconds < LATEST_EPOCH;
}

TimeUnit time_unit_of_values(double least, double least_rise) {
    static const TimeUnit units[] = {UNIT_SECONDS, UNIT_MILLISECONDS, UNIT_MICROSECONDS,
                                     UNIT_NANOSECONDS};
    TimeUnit unit = UNIT_SECONDS;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double seconds = time_unit_seconds(units[i], 0), rise = least_rise * seconds;
        if (is_of_calendar(least * seconds) && rise < IMPOSSIBLE_RISE)
            return units[i];
        if (least_rise >= IMPOSSIBLE_RISE && rise * 1000 >= 1)
            unit = units[i];
    }
    return unit;
}

static TimeUnit unstated_unit(const Grid *grid, Course course) {
    TimeUnit unit = time_unit_of_values(course.least, course.least_rise);
    if (course.whole && course.least_rise >= DOUBTFUL_RISE &&
        !is_of_calendar(course.least * time_unit_seconds(unit, 0))) {
        const char *name = grid->layout.columns[grid->clock].name;
        g_autofree char *number = g_strdup_printf("%d", grid->clock + 1);
        grid_warn(grid,
                  ": the time has no unit and rises by %g or more in a row; taking it for %s. Say "
                  "which with --columns 'time=%s:ms' (or s, us, ns, frames)",
                  course.least_rise, time_unit_name(unit), *name ? name : number);
    }
    return unit;
}

/* A file's own times hold, unless they are of a calendar or a clock on the wall. */
static double origin_of(const Grid *grid, double least, double scale) {
    CellKind kind = grid->layout.columns[grid->clock].kind;
    ColumnUse use = grid->uses[grid->clock];
    bool own = kind == CELL_CLOCK ? least < HOUR
                                  : kind != CELL_DATE && least * scale < LIMIT_SECONDS / 2.0;
    if (use.role == ROLE_INDEX || !own || least < 0 || (use.unit == UNIT_FRAMES && least == 1))
        return least;
    return 0;
}

/* As ROS stamps its messages. */
static void add_nanoseconds(const Grid *grid, double *times) {
    int column = grid->clock + 1;
    if (column == grid->layout.width || grid->uses[column].role != ROLE_NANOSECONDS)
        return;
    double least = INFINITY;
    for (int i = 0; i < grid->cells.rows; i++) {
        double part = grid->columns[column].exact[i];
        times[i] += isnan(part) ? 0 : fabs(part) / 1e9;
        least = fmin(least, times[i]);
    }
    for (int i = 0; grid->from_first_row && i < grid->cells.rows; i++)
        times[i] -= least;
}

void grid_choose_clock(Grid *grid) {
    Course best = {0};
    grid->clock = -1;
    for (int i = 0; i < grid->layout.width; i++) {
        if (!role_may_give_times(grid->uses[i].role))
            continue;
        if (grid->layout.columns[i].kind != CELL_NUMBER)
            carry_over_midnight(grid->columns[i].exact, grid->cells.rows);
        Course course = course_of(grid, i);
        if (!settle_doubt(grid, i, course))
            continue;
        ColumnRole role = grid->uses[i].role;
        ColumnRole rival = grid->clock < 0 ? ROLE_FEATURE : grid->uses[grid->clock].role;
        if (role < rival || (role == rival && course.rises > best.rises)) {
            grid->clock = i;
            best = course;
        }
    }
    if (grid->clock < 0)
        return;
    TimeUnit *unit = &grid->uses[grid->clock].unit;
    if (grid->layout.columns[grid->clock].kind > CELL_NUMBER)
        *unit = UNIT_CLOCK;
    else if (*unit == UNIT_UNSTATED)
        *unit = unstated_unit(grid, best);
    double scale = time_unit_seconds(*unit, 1), origin = origin_of(grid, best.least, scale);
    double *times = grid->columns[grid->clock].exact;
    for (int i = 0; i < grid->cells.rows; i++)
        times[i] = (times[i] - origin) * scale;
    grid->from_first_row = origin != 0;
    if (*unit == UNIT_SECONDS && best.whole)
        add_nanoseconds(grid, times);
}
