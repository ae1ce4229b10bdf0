/* The stages in order, and the features that they leave. */
#include "formats/tables/grid.h"

#include "base/files.h"
#include "formats/table_shape.h"

#include <math.h>

enum { MOST_LISTED = 6 };

void text_table_clear(TextTable *table) {
    matrix_clear(&table->values);
    g_strfreev(table->names);
    g_strfreev(table->empty);
    g_free(table->times);
    g_free(table->roles);
    g_clear_pointer(&table->warnings, g_ptr_array_unref);
    *table = (TextTable){0};
}

static bool lay_out(Grid *grid, const char *text, TextTableOptions options, GError **error) {
    if (!table_layout_find(&grid->layout, text))
        return fail(error, ERROR_INPUT, "%s has no rows of numbers; write one row for each sample",
                    grid->path);
    grid->uses = column_uses_new(&grid->layout, options);
    return true;
}

static bool no_features(const Grid *grid, GError **error) {
    return fail(error, ERROR_INPUT,
                "%s has only times, ids and text; add columns of measurements, or name one with "
                "--columns keep=HEADING",
                grid->path);
}

GStrv text_table_headings_new(const char *path, TextOptions options, GError **error) {
    g_autofree char *text = file_peek_text(path, options.encoding);
    g_auto(Grid) grid = {path};
    if (!lay_out(&grid, text, (TextTableOptions){options}, error))
        return NULL;
    int features = 0, texts = 0;
    bool timed = false;
    g_auto(GStrv) headings = g_new0(char *, grid.layout.width + 1);
    for (int i = 0; i < grid.layout.width; i++) {
        ColumnRole role = grid.uses[i].role;
        features += (role == ROLE_FEATURE || role == ROLE_TIME_IF_RISING) &&
                    grid.layout.columns[i].kind == CELL_NUMBER;
        texts += role == ROLE_TEXT;
        timed |= role <= ROLE_FRAME;
        headings[i] = g_strdup(grid.layout.numbered ? "" : grid.layout.columns[i].name);
    }
    if (features == 0 && !no_features(&grid, error))
        return NULL;
    /* Notes and lists of names hold a number or two in each line as well. */
    bool headed = grid.layout.headed && grid.layout.delimiter != ' ';
    if (texts == 0 || (headed ? timed || features >= texts : features >= texts + 2))
        return g_steal_pointer(&headings);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s has %d columns of text beside %d of numbers; give it headings with a time, or "
                "remove the text",
                path, texts, features);
    return NULL;
}

static GArray *columns_with_role_new(const Grid *grid, ColumnRole role) {
    GArray *columns = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < grid->layout.width; i++)
        if (grid->uses[i].role == role)
            g_array_append_val(columns, i);
    return columns;
}

static int count_tracks(const Grid *grid) {
    return grid->key < 0 ? 1 : (int)grid->columns[grid->key].words->len;
}

/* Each track has all the features, side by side. */
static bool gather(const Grid *grid, const GArray *features, bool transposed, Matrix *values,
                   GError **error) {
    int count = (int)features->len, width = count * count_tracks(grid);
    if (!table_alloc(values, grid->path, transposed ? width : grid->moments,
                     transposed ? grid->moments : width, error))
        return false;
    for (size_t i = 0; i < matrix_size(*values); i++)
        values->data[i] = NAN;
    for (int row = 0; row < grid->cells.rows; row++) {
        const float *cells = matrix_row(grid->cells, row);
        int moment = grid->moment[row];
        if (moment < 0 || (grid->key >= 0 && isnan(cells[grid->key])))
            continue;
        int first = grid->key < 0 ? 0 : (int)cells[grid->key] * count;
        for (int i = 0; i < count; i++)
            matrix_row(*values, transposed ? first + i : moment)[transposed ? moment : first + i] =
                cells[g_array_index(features, int, i)];
    }
    return true;
}

/* Before a column's first value, that one stands in. Returns how many were missing. */
static size_t fill_missing(Matrix values) {
    size_t missing = 0;
    for (int row = 0; row < values.rows; row++)
        for (int c = 0; c < values.cols; c++)
            if (isnan(matrix_row(values, row)[c])) {
                missing++;
                matrix_row(values, row)[c] = row > 0 ? matrix_row(values, row - 1)[c] : NAN;
            }
    for (int row = values.rows - 1; missing && row >= 0; row--)
        for (int c = 0; c < values.cols; c++)
            if (isnan(matrix_row(values, row)[c]))
                matrix_row(values, row)[c] =
                    row + 1 < values.rows ? matrix_row(values, row + 1)[c] : 0;
    return missing;
}

static void mention_missing(const Grid *grid, const GArray *features, size_t missing) {
    for (int row = 0; row < grid->cells.rows; row++)
        for (guint i = 0; grid->moment[row] >= 0 && i < features->len; i++)
            if (isnan(matrix_row(grid->cells, row)[g_array_index(features, int, i)])) {
                grid_warn(grid,
                          ":%d: %zu missing value%s from here on; each keeps its place, and "
                          "repeats the value before it",
                          grid->lines[row], missing, missing == 1 ? "" : "s");
                return;
            }
}

/* A name that occurs again gets a number. */
static GStrv names_new(const Grid *grid, const GArray *features) {
    int count = (int)features->len;
    GStrv names = g_new0(char *, count *count_tracks(grid) + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < count * count_tracks(grid); i++) {
        const char *track = grid->key < 0 ? "" : grid->columns[grid->key].words->pdata[i / count];
        const char *own = grid->layout.columns[g_array_index(features, int, i % count)].name;
        g_autofree char *name = g_strstrip(g_strconcat(track, " ", own, NULL));
        int before = GPOINTER_TO_INT(g_hash_table_lookup(seen, name));
        names[i] = before ? g_strdup_printf("%s #%d", name, before + 1) : g_strdup(name);
        g_hash_table_insert(seen, g_steal_pointer(&name), GINT_TO_POINTER(before + 1));
    }
    return names;
}

static void append_passed_over(GString *out, const Grid *grid) {
    static const char *const reasons[] = {
        [ROLE_NAMED_TIME] = "a time",     [ROLE_TIME] = "a time",
        [ROLE_TIME_IF_RISING] = "a time", [ROLE_NANOSECONDS] = "part of the time",
        [ROLE_FRAME] = "a counter",       [ROLE_INDEX] = "a counter",
        [ROLE_ID] = "an id or a label",   [ROLE_TEXT] = "text",
        [ROLE_SKIPPED] = "skipped",       [ROLE_EMPTY] = "empty"};
    int listed = 0;
    for (int i = 0; i < grid->layout.width; i++) {
        ColumnRole role = grid->uses[i].role;
        if (role == ROLE_FEATURE || i == grid->clock || i == grid->key || listed++ >= MOST_LISTED)
            continue;
        g_autofree char *label = column_label_new(&grid->layout, i);
        g_string_append_printf(out, "%s%s (%s)", listed > 1 ? ", " : "; passing over ", label,
                               reasons[role]);
    }
    if (listed > MOST_LISTED)
        g_string_append_printf(out, " and %d more", listed - MOST_LISTED);
}

static char *roles_new(const Grid *grid, const TextTable *table) {
    GString *out = g_string_new(NULL);
    if (grid->clock >= 0) {
        g_autofree char *label = column_label_new(&grid->layout, grid->clock);
        g_string_append_printf(out, "%s as the time in %s%s, ", label,
                               time_unit_name(grid->uses[grid->clock].unit),
                               grid->from_first_row ? " from the first row" : "");
    }
    if (grid->key >= 0) {
        g_autofree char *label = column_label_new(&grid->layout, grid->key);
        g_string_append_printf(out, "%s as %d tracks side by side, ", label, count_tracks(grid));
    }
    int count = table->values.cols;
    g_string_append_printf(out, "%d feature%s", count, count == 1 ? "" : "s");
    if (table->names)
        g_string_append_printf(out, count == 1 ? " ('%s')" : " ('%s' to '%s')", table->names[0],
                               table->names[count - 1]);
    append_passed_over(out, grid);
    return g_string_free(out, !grid->layout.headed && count == grid->layout.width);
}

static void mention_unused_time(const Grid *grid, TextOptions options) {
    g_autoptr(GArray) mapped = mapped_columns_new(options.columns);
    const MappedColumn *time = mapped_column(mapped, "time");
    if (grid->clock >= 0)
        return;
    if (time && grid->layout.headed)
        grid_warn(grid, " has no times under '%s', so its rows are taken to be evenly spaced",
                  time->heading);
    else if (grid->uses[0].role == ROLE_FEATURE && grid->layout.columns[0].steady &&
             !mapped_column(mapped, "keep"))
        grid_warn(grid, ": the first column rises evenly, yet is taken for a feature; give "
                        "--columns time=1 if it is the time, or else skip=1 or keep=1");
}

bool text_table_read(const char *path, TextTableOptions options, TextTable *table, GError **error) {
    text_table_clear(table);
    table->warnings = g_ptr_array_new_with_free_func(g_free);
    g_auto(Grid) grid = {path, .warnings = table->warnings};
    g_autofree char *text = file_read_text_as(path, options.text.encoding, error);
    if (!text || !lay_out(&grid, text, options, error) ||
        !grid_read(&grid, text, options.by_position, error))
        return false;
    g_clear_pointer(&text, g_free);
    grid_choose_clock(&grid);
    g_autoptr(GArray) features = columns_with_role_new(&grid, ROLE_FEATURE),
                      empty = columns_with_role_new(&grid, ROLE_EMPTY);
    if (features->len == 0)
        return no_features(&grid, error);
    grid.clock = options.transposed ? -1 : grid.clock;
    if (!grid_place_rows(&grid, table, error) ||
        !gather(&grid, features, options.transposed, &table->values, error))
        return false;
    size_t missing = fill_missing(table->values);
    if (missing)
        mention_missing(&grid, features, missing);
    if (options.by_position || options.transposed)
        return true;
    if (grid.layout.headed && (!grid.layout.numbered || grid.key >= 0)) {
        table->names = names_new(&grid, features);
        table->empty = names_new(&grid, empty);
    }
    table->roles = roles_new(&grid, table);
    mention_unused_time(&grid, options.text);
    return true;
}
