#include "features/row_feed.h"

#include "formats/tables/roles.h"

#include <errno.h>
#include <float.h>
#include <string.h>

enum { LONGEST_LINE = 8 << 20, READ_BYTES = 1 << 14, LONGEST_PAUSE = 3600 };

bool row_feed_open(RowFeed *feed, const char *source, bool follow, const Recipe *recipe, Job *job,
                   GError **error) {
    *feed = (RowFeed){.recipe = recipe,
                      g_string_new(""),
                      .row = g_new0(float, recipe->columns),
                      .clock = -1,
                      .stamp = NAN};
    return inflow_open(&feed->inflow, source, follow, job, error);
}

void row_feed_clear(RowFeed *feed) {
    inflow_clear(&feed->inflow);
    if (feed->text)
        g_string_free(g_steal_pointer(&feed->text), true);
    g_clear_pointer(&feed->picks, g_free);
    g_clear_pointer(&feed->row, g_free);
}

/* *line is NULL at the end. */
static bool read_line(RowFeed *feed, char **line, GError **error) {
    GString *text = feed->text;
    char *end = NULL, bytes[READ_BYTES];
    while (!(end = memchr(text->str + feed->used, '\n', text->len - feed->used))) {
        g_string_erase(text, 0, (gssize)feed->used);
        feed->used = 0;
        gssize count = inflow_read(&feed->inflow, bytes, sizeof bytes);
        if (count < 0)
            return fail(error, ERROR_IO, "%s: %s; check the disk", feed->inflow.name,
                        g_strerror(errno));
        if (!job_progress(feed->inflow.job, NULL, 0, 0, error))
            return false;
        if (memchr(bytes, 0, count) || text->len > LONGEST_LINE)
            return fail(error, ERROR_INPUT,
                        "%s is no text, and the procedure was learned from feature tables; a table "
                        "that is still coming must be CSV, with a row on each line",
                        feed->inflow.name);
        if (count == 0 && text->len == 0) {
            *line = NULL;
            return true;
        }
        g_string_append_len(text, count ? bytes : "\n", MAX(count, 1));
    }
    *end = 0;
    *line = text->str + feed->used;
    feed->used = end + 1 - text->str;
    feed->line++;
    return true;
}

static GStrv cells_new(char *line) {
    line += g_str_has_prefix(line, "\xEF\xBB\xBF") ? 3 : 0;
    const char *separator = strchr(line, '\t')  ? "\t"
                            : strchr(line, ';') ? ";"
                            : strchr(line, ',') ? ","
                                                : " ";
    GStrv cells = g_strsplit(line, separator, 0);
    int kept = 0;
    for (int i = 0; cells[i]; i++) {
        char *cell = g_steal_pointer(&cells[i]);
        if (*g_strstrip(g_strdelimit(cell, "\"", ' ')) || *separator != ' ')
            cells[kept++] = cell;
        else
            g_free(cell);
    }
    return cells;
}

static bool is_header(char *const *cells) {
    for (; *cells; cells++)
        if (cell_parse(*cells).kind == CELL_TEXT)
            return true;
    return false;
}

static void find_clock(RowFeed *feed, char *const *headings) {
    ColumnRole best = ROLE_FRAME;
    for (int cell = 0; headings[cell]; cell++) {
        ColumnUse use = heading_use(headings[cell], cell == 0);
        bool feature = false;
        for (int column = 0; column < feed->recipe->columns; column++)
            feature |= feed->picks[column] == cell;
        if (!feature && use.role < best && use.unit != UNIT_FRAMES) {
            best = use.role;
            feed->clock = cell;
            feed->unit = use.unit;
        }
    }
}

/* A clock that is set back, or far ahead, says nothing of that one row. */
static void read_time(RowFeed *feed, Cell cell) {
    double rise = cell.value - feed->stamp;
    if (feed->unit == UNIT_UNSTATED && rise > 0)
        feed->unit = time_unit_of_values(feed->stamp, rise);
    feed->seconds =
        cell.kind == CELL_NUMBER && rise > 0 ? rise * time_unit_seconds(feed->unit, 0) : rise;
    feed->seconds = feed->seconds >= 0 && feed->seconds < LONGEST_PAUSE ? feed->seconds : NAN;
    feed->stamp = cell.value;
}

static bool pair_columns(RowFeed *feed, char *const *cells, bool header, GError **error) {
    const Recipe *recipe = feed->recipe;
    bool by_name = header && recipe->headings;
    feed->cells = (int)g_strv_length((GStrv)cells);
    feed->picks = g_new(int, recipe->columns);
    for (int column = 0; column < recipe->columns; column++) {
        int *pick = &feed->picks[column];
        for (*pick = by_name ? 0 : column;
             by_name && cells[*pick] && !headings_equal(cells[*pick], recipe->headings[column]);)
            ++*pick;
        if (by_name && *pick == feed->cells)
            return fail(error, ERROR_INPUT,
                        "%s has no column '%s', which the procedure reads; add it, or leave out "
                        "the header and give just the %d features",
                        feed->inflow.name, recipe->headings[column], recipe->columns);
    }
    if (by_name)
        find_clock(feed, cells);
    return by_name || feed->cells == recipe->columns ||
           fail(error, ERROR_INPUT,
                "%s has %d columns but the procedure has %d; give just those, without a time",
                feed->inflow.name, feed->cells, recipe->columns);
}

static bool read_values(RowFeed *feed, char *const *cells, GError **error) {
    if ((int)g_strv_length((GStrv)cells) != feed->cells)
        return fail(error, ERROR_INPUT, "%s:%d has %u columns, and earlier lines %d; correct it",
                    feed->inflow.name, feed->line, g_strv_length((GStrv)cells), feed->cells);
    for (int column = 0; column < feed->recipe->columns; column++) {
        const char *cell = cells[feed->picks[column]];
        Cell read = cell_parse(cell);
        double value = read.value;
        if (read.kind == CELL_TEXT || fabs(value) > FLT_MAX)
            return fail(error, ERROR_INPUT, "%s:%d: '%.40s' is no finite number; correct it",
                        feed->inflow.name, feed->line, cell);
        feed->row[column] = isnan(value) ? feed->row[column] : (float)value;
    }
    read_time(feed, cell_parse(feed->clock >= 0 ? cells[feed->clock] : ""));
    return true;
}

bool row_feed_next(RowFeed *feed, bool *ended, GError **error) {
    for (char *line = NULL; read_line(feed, &line, error);) {
        if ((*ended = !line))
            return true;
        if (*line == '#' || !line[strspn(line, " \r\t")])
            continue;
        g_auto(GStrv) cells = cells_new(line);
        bool header = !feed->picks && is_header(cells);
        if (!feed->picks && !pair_columns(feed, cells, header, error))
            return false;
        if (!header)
            return read_values(feed, cells, error);
    }
    return false;
}
