#include "formats/tables/sample.h"

#include "base/limits.h"

#include <math.h>
#include <string.h>

/* Instruments write up to a few hundred lines of settings above their rows. */
enum { SAMPLED_LINES = 600, SAMPLED_CELLS = 50000, FEWEST_SAMPLED = 12, STEADY_ROWS = 8 };

void table_layout_clear(TableLayout *layout) {
    for (int i = 0; layout->columns && i < layout->width; i++) {
        g_free(layout->columns[i].name);
        g_free(layout->columns[i].heading);
    }
    g_free(layout->columns);
    g_free(layout->first_above);
    *layout = (TableLayout){0};
}

static void sampled_row_clear(void *row) {
    g_strfreev(((SampledRow *)row)->row.cells);
    g_free(((SampledRow *)row)->kinds);
}

typedef struct {
    GArray *rows; /* of SampledRow */
    int cells;
    TableLayout layout;
    int numeric; /* columns */
    int first;   /* among the rows, the first of the data */
} Sample;

static void sample_clear(Sample *sample) {
    g_clear_pointer(&sample->rows, g_array_unref);
    table_layout_clear(&sample->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static bool keep_row(const CsvRow *row, void *data, GError **error G_GNUC_UNUSED) {
    Sample *sample = data;
    SampledRow kept = {*row, .comment = row_is_comment(row)};
    /* One cell more than the limit is enough to refuse the table. */
    kept.row.count = MIN(row->count, LIMIT_COLUMNS + 2);
    kept.row.cells = g_new0(char *, kept.row.count + 1);
    kept.kinds = g_new0(CellKind, kept.row.count + 1);
    for (int i = 0; i < kept.row.count; i++) {
        kept.row.cells[i] = g_strdup(row->cells[i]);
        kept.kinds[i] = kept.comment ? CELL_TEXT : cell_parse(row->cells[i]).kind;
    }
    g_array_append_val(sample->rows, kept);
    sample->cells += kept.row.count;
    return sample->rows->len < SAMPLED_LINES &&
           (sample->cells < SAMPLED_CELLS || sample->rows->len < FEWEST_SAMPLED);
}

static bool is_value(CellKind kind) {
    return kind != CELL_MISSING && kind != CELL_TEXT;
}

static bool has_value(const SampledRow *row) {
    for (int i = 0; i < row->row.count; i++)
        if (is_value(row->kinds[i]))
            return true;
    return false;
}

/* The columns are what the later half of the rows show, since titles may hold numbers too. */
static void profile_columns(Sample *sample) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (int i = 0; i < (int)sample->rows->len; i++)
        if (has_value(sampled_at(sample->rows, i)))
            g_ptr_array_add(rows, sampled_at(sample->rows, i));
    /* The last may be a total, or cut short. */
    guint end = rows->len - (rows->len > 4), from = end / 2;
    TableLayout *layout = &sample->layout;
    for (guint i = from; i < end; i++)
        layout->width = MAX(layout->width, ((SampledRow *)rows->pdata[i])->row.count);
    layout->columns = g_new0(TableColumn, layout->width + 1);
    for (int column = 0; column < layout->width; column++) {
        int counts[CELL_TEXT + 1] = {0};
        for (guint i = from; i < end; i++) {
            const SampledRow *row = rows->pdata[i];
            counts[column < row->row.count ? row->kinds[column] : CELL_MISSING]++;
        }
        counts[CELL_MISSING] = 0;
        CellKind *kind = &layout->columns[column].kind;
        for (CellKind other = CELL_NUMBER; other <= CELL_TEXT; other++)
            *kind = counts[other] > counts[*kind] ? other : *kind;
        sample->numeric += is_value(*kind);
    }
}

typedef struct {
    int values, texts;
} Tally;

/* Of the cells in columns of numbers. */
static Tally tally_of(const Sample *sample, int index) {
    const SampledRow *row = sampled_at(sample->rows, index);
    Tally tally = {0};
    for (int i = 0; i < MIN(row->row.count, sample->layout.width); i++)
        if (is_value(sample->layout.columns[i].kind)) {
            tally.values += is_value(row->kinds[i]);
            tally.texts += row->kinds[i] == CELL_TEXT;
        }
    return tally;
}

/* pandas heads unnamed columns with their numbers, and its index with nothing or a name. */
static bool counts_columns(const SampledRow *sampled, char delimiter) {
    const CsvRow *row = &sampled->row;
    int first = row->count > 0 && sampled->kinds[0] != CELL_NUMBER;
    for (int i = first; i < row->count; i++) {
        char number[16];
        g_snprintf(number, sizeof number, "%d", i - first);
        if (!g_str_equal(row->cells[i], number))
            return false;
    }
    return first ? row->count > 2 || (row->count == 2 && !*row->cells[0])
                 : row->count > 2 && strchr(",;", delimiter);
}

static bool is_heading_like(const Sample *sample, int index) {
    Tally tally = tally_of(sample, index);
    return tally.texts > tally.values && 2 * tally.texts >= sample->numeric;
}

static bool is_headed(const Sample *sample, int index) {
    return index > 0 && is_heading_like(sample, index - 1) &&
           !sampled_at(sample->rows, index - 1)->comment &&
           2 * sampled_at(sample->rows, index - 1)->row.count > sample->layout.width &&
           sample->layout.width > 1;
}

/* A row with at least that many values and no text. Above a heading it is part of the title. */
static int first_with_values(const Sample *sample, int least) {
    int count = (int)sample->rows->len;
    for (int i = 0; i < count; i++) {
        Tally tally = tally_of(sample, i);
        int next = i + 1;
        while (next < count && sampled_at(sample->rows, next)->row.count == 0)
            next++;
        bool title = next < count && !sampled_at(sample->rows, next)->comment &&
                     is_heading_like(sample, next) && !is_headed(sample, i);
        if (tally.values >= least && tally.texts == 0 && !title)
            return i;
    }
    return -1;
}

/* Rows above the first full one belong to the data too, however much of them is missing. */
static int extend_upward(const Sample *sample, int first) {
    int top = first;
    for (int i = first - 1; i >= 0; i--) {
        const SampledRow *row = sampled_at(sample->rows, i);
        Tally tally = tally_of(sample, i);
        if (row->comment)
            continue;
        if (is_heading_like(sample, i))
            return top;
        if (tally.texts > 0 &&
            (i == 0 || !is_heading_like(sample, i - 1) || tally.texts > tally.values))
            break;
        top = row->row.count > 0 ? i : top;
    }
    /* Without a heading, a lone number or a shorter row at the top is a title. */
    while (top < first && sampled_at(sample->rows, top)->row.count < 2)
        top++;
    return top;
}

static bool find_first_row(Sample *sample) {
    int first = first_with_values(sample, sample->numeric / 2 + 1);
    first = first < 0 ? first_with_values(sample, 1) : first;
    if (first < 0)
        return false;
    int top = sample->first = extend_upward(sample, first);
    char delimiter = sample->layout.delimiter;
    sample->first +=
        !is_headed(sample, top) && counts_columns(sampled_at(sample->rows, top), delimiter);
    sample->layout.numbered =
        sample->first > 0 && counts_columns(sampled_at(sample->rows, sample->first - 1), delimiter);
    if (sample->first == (int)sample->rows->len)
        return false;
    sample->layout.first_line = sampled_at(sample->rows, sample->first)->row.line;
    return true;
}

static bool is_steady(const Sample *sample, int column) {
    double before = NAN, rise = NAN;
    int rows = 0;
    for (int i = sample->first; i < (int)sample->rows->len - 1; i++) {
        double value = cell_at(&sampled_at(sample->rows, i)->row, column).value;
        rise = rows == 1 ? value - before : rise;
        if (rows++ > 0 && !(fabs(value - before - rise) < rise / 10))
            return false;
        before = value;
    }
    return rows >= STEADY_ROWS;
}

static Sample sample_take(const char *text, char delimiter) {
    Sample sample = {g_array_new(false, false, sizeof(SampledRow)), .layout.delimiter = delimiter};
    g_array_set_clear_func(sample.rows, sampled_row_clear);
    csv_scan_all(text, "", delimiter, keep_row, &sample, NULL);
    profile_columns(&sample);
    if (sample.numeric > 0 && !find_first_row(&sample))
        sample.numeric = 0;
    return sample;
}

/* Commas may be decimal, and so split a line into up to twice as many numbers as it has. */
static int score_of(const Sample *sample) {
    bool sure = strchr(";\t|", sample->layout.delimiter) && sample->layout.width > 1;
    /* So one heading without a comma stands above one column. */
    if (sample->numeric == 1 && sample->layout.width == 1 && sample->first > 0) {
        const SampledRow *above = sampled_at(sample->rows, sample->first - 1);
        sure = above->row.count == 1 && !above->comment && !strchr(above->row.cells[0], ',');
    }
    return sample->numeric * (sure ? 2 : 1);
}

bool table_layout_find(TableLayout *layout, const char *text) {
    g_auto(Sample) best = {0};
    for (const char *delimiter = ";\t| ,"; *delimiter; delimiter++) {
        /* One that the text lacks leaves each line whole, and the first has shown what that gives.
         */
        if (*delimiter != ';' && !strchr(text, *delimiter))
            continue;
        g_auto(Sample) sample = sample_take(text, *delimiter);
        if (score_of(&sample) > score_of(&best)) {
            Sample worse = best;
            best = sample;
            sample = worse;
        }
    }
    if (best.numeric == 0)
        return false;
    best.layout.columns[0].steady = is_steady(&best, 0);
    table_layout_name_columns(&best.layout, best.rows, best.first);
    *layout = best.layout;
    best.layout = (TableLayout){0};
    return true;
}
