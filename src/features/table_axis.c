/* Whether time runs down a table's rows, or along its columns as MS-TCN stores features. */
#include "features/table.h"

#include "base/files.h"

typedef enum { AXIS_OPEN, AXIS_ROWS, AXIS_COLUMNS } Axis;

/* MS-TCN keeps features/NAME.npy beside groundTruth/NAME.txt, which has a line for each sample. */
static Axis axis_by_labels(const Table *table, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autofree char *stem = g_path_get_basename(whole);
    *(strrchr(stem, '.') ? strrchr(stem, '.') : strchr(stem, '\0')) = '\0';
    g_autofree char *labels = g_strdup_printf("%s/../groundTruth/%s.txt", folder, stem);
    g_autofree char *text = file_read_text(labels, NULL);
    if (!text)
        return AXIS_OPEN;
    int lines = 0;
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    bool fits_rows = abs(lines - table->rows) <= table->rows / 10 + 1;
    bool fits_columns = abs(lines - table->cols) <= table->cols / 10 + 1;
    return fits_rows == fits_columns ? AXIS_OPEN : fits_rows ? AXIS_ROWS : AXIS_COLUMNS;
}

/* How many tables have the commonest number of columns, or of rows. */
static int commonest(Table *const *tables, int count, bool of_columns) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    int most = 0;
    for (int i = 0; i < count; i++) {
        void *size = GINT_TO_POINTER(of_columns ? tables[i]->cols : tables[i]->rows);
        int same = GPOINTER_TO_INT(g_hash_table_lookup(counts, size)) + 1;
        g_hash_table_insert(counts, size, GINT_TO_POINTER(same));
        most = MAX(most, same);
    }
    return most;
}

/* Networks give 512, 768, 1024 or 2048 features; a recording is that long only by chance. */
static bool looks_turned(const Table *table) {
    return table->rows >= 512 && table->rows <= 4096 && table->rows % 256 == 0 &&
           table->cols > 64 && table->cols % 64 != 0;
}

/* The features are the size that the tables share. */
static Axis axis_by_shapes(Table *const *tables, int count) {
    int same_rows = commonest(tables, count, false), same_cols = commonest(tables, count, true);
    if (same_cols == count)
        return same_rows == count && looks_turned(tables[0]) ? AXIS_OPEN : AXIS_ROWS;
    if (same_rows < count)
        return 2 * same_rows > count && 2 * same_cols < count ? AXIS_COLUMNS : AXIS_ROWS;
    /* One odd width among equal ones is more likely a mistake, which the caller reports. */
    return 2 * same_cols < count ? AXIS_COLUMNS : AXIS_ROWS;
}

static void orient_by_recipe(Table *table, const Recipe *recipe) {
    bool as_rows = table->cols == recipe->columns, as_columns = table->rows == recipe->columns;
    if (!as_rows && !as_columns) {
        as_rows = recipe_reads_columns(recipe, (size_t)table->cols);
        as_columns = recipe_reads_columns(recipe, (size_t)table->rows);
    }
    table->transposed = as_rows == as_columns ? recipe->transposed : as_columns;
}

bool tables_orient(Table *const *tables, const char *const *paths, int count, const Recipe *recipe,
                   const char *time_axis, Job *job, GError **error) {
    if (count == 0)
        return true;
    if (!time_axis && recipe->columns) {
        for (int i = 0; i < count; i++)
            orient_by_recipe(tables[i], recipe);
        return true;
    }
    Axis axis = !time_axis                       ? axis_by_labels(tables[0], paths[0])
                : g_str_equal(time_axis, "rows") ? AXIS_ROWS
                                                 : AXIS_COLUMNS;
    if (axis == AXIS_OPEN)
        axis = axis_by_shapes(tables, count);
    if (axis == AXIS_OPEN)
        return fail(error, ERROR_USAGE,
                    "%s is %d x %d, which could be time x features or, as MS-TCN stores them, "
                    "features x time; give --time-axis rows or --time-axis columns",
                    paths[0], tables[0]->rows, tables[0]->cols);
    if (axis == AXIS_COLUMNS && !time_axis)
        job_note(job, "Reading the tables as %d features x time (--time-axis columns).",
                 tables[0]->rows);
    for (int i = 0; i < count; i++)
        tables[i]->transposed = axis == AXIS_COLUMNS;
    return true;
}
