#include "formats/csv_header.h"

#include "base/limits.h"

enum { MOST_TITLE_LINES = 100, MOST_TITLE_BYTES = 1 << 15, LONGEST_ROLE = 32 };
/* Ranks of a heading. Any spelling in seconds comes before any in frames. */
enum { UNIT_RANKS = 1000, NO_MATCH = G_MAXINT };

void csv_header_start(CsvHeader *header, const CsvColumn *columns) {
    *header = (CsvHeader){columns, .twice = -1};
    while (header->count < CSV_MOST_COLUMNS && columns[header->count].names)
        header->at[header->count++] = -1;
}

void csv_header_clear(CsvHeader *header) {
    g_clear_pointer(&header->mapped, g_array_unref);
}

typedef struct {
    char name[LONGEST_ROLE];
    bool is_time;
    const MappedColumn *mapped;
} Role;

static Role role_of(const CsvHeader *header, int column) {
    static const char *const times[] = {"start", "end", "time", "duration", NULL};
    Role role;
    g_snprintf(role.name, sizeof role.name, "%.*s", CSV_ROLE(header->columns[column]));
    role.is_time = g_strv_contains(times, role.name);
    role.mapped = mapped_column(header->mapped, role.name);
    return role;
}

static bool is_mapped_to(const MappedColumn *mapped, const char *cell, int place) {
    return mapped->number ? mapped->number == place + 1 : headings_equal(mapped->heading, cell);
}

/* How well a cell names the column; less is better. */
static int rank_of(const CsvHeader *header, int column, const Role *role, const char *cell,
                   const Heading *heading, int place) {
    if (role->mapped && is_mapped_to(role->mapped, cell, place))
        return 0;
    /* time= may be meant for the feature tables of the same run. */
    if (role->mapped && !g_str_equal(role->name, "time"))
        return NO_MATCH;
    int spelling = g_ascii_isalpha(*heading->words)
                       ? heading_spelling(heading, header->columns[column].names)
                       : -1;
    if (spelling < 0 || heading->unit == UNIT_OTHER || (heading->unit && !role->is_time))
        return NO_MATCH;
    for (guint i = 0; header->mapped && i < header->mapped->len; i++) {
        const MappedColumn *other = &g_array_index(header->mapped, MappedColumn, i);
        if (!other->number && is_mapped_to(other, cell, place))
            return NO_MATCH;
    }
    return 1 + spelling + UNIT_RANKS * (int)(heading->unit > UNIT_SECONDS ? heading->unit : 0);
}

static TimeUnit unit_of(const Role *role, const char *cell, int rank) {
    if (rank == 0 && role->mapped && role->mapped->unit)
        return role->mapped->unit;
    Heading heading = heading_parse(cell);
    TimeUnit unit = heading.unit ? heading.unit : time_unit_parse(cell);
    return role->is_time && unit != UNIT_OTHER ? unit : UNIT_UNSTATED;
}

static CsvHeader header_from(const CsvHeader *wanted, const CsvRow *row, char delimiter) {
    CsvHeader header = {wanted->columns,        wanted->count,       wanted->mapped, row->line,
                        .delimiter = delimiter, .width = row->width, .twice = -1};
    g_autofree Heading *headings = g_new(Heading, MIN(row->count, LIMIT_COLUMNS));
    for (int i = 0; i < MIN(row->count, LIMIT_COLUMNS); i++)
        headings[i] = heading_parse(row->cells[i]);
    for (int column = 0; column < header.count; column++) {
        Role role = role_of(&header, column);
        int best = NO_MATCH, times = 0;
        header.at[column] = -1;
        for (int i = 0; i < MIN(row->count, LIMIT_COLUMNS); i++) {
            int rank = rank_of(&header, column, &role, row->cells[i], &headings[i], i);
            times += rank == best && rank != NO_MATCH;
            if (rank < best) {
                best = rank;
                times = 1;
                header.at[column] = i;
                header.units[column] = unit_of(&role, row->cells[i], rank);
            }
        }
        header.found += times > 0;
        header.twice = times > 1 ? column : header.twice;
    }
    return header;
}

/* A column that is required, or that the user named, and that the header lacks; or -1. */
static int missing_column(const CsvHeader *header) {
    for (int column = 0; column < header->count; column++) {
        Role role = role_of(header, column);
        bool named = role.mapped && !g_str_equal(role.name, "time");
        if ((named || !header->columns[column].optional) && header->at[column] < 0)
            return column;
    }
    return -1;
}

/* Whether a row holds times where --columns has numbered them, and so is the first of the data. */
static bool starts_numbered_rows(const CsvHeader *header, const CsvRow *row) {
    int times = 0;
    for (int column = 0; column < header->count; column++) {
        Role role = role_of(header, column);
        double seconds = 0;
        if (!role.is_time || header->at[column] < 0)
            continue;
        if (!time_parse(row->cells[header->at[column]], header->units[column], 1000, &seconds))
            return false;
        times++;
    }
    return times > 0;
}

static bool is_numbered(const CsvHeader *header) {
    for (int column = 0; column < header->count; column++) {
        Role role = role_of(header, column);
        if (!header->columns[column].optional && !(role.mapped && role.mapped->number))
            return false;
    }
    return header->mapped->len > 0;
}

typedef struct {
    CsvHeader *best;
    char delimiter;
    bool numbered, complete;
    size_t bytes; /* of the rows so far */
    char *cells;  /* of the best row, for a message */
} HeaderSearch;

static char *cells_new(const CsvRow *row) {
    enum { MOST_SHOWN = 200 };
    GString *cells = g_string_new(NULL);
    for (int i = 0; i < row->count && cells->len < MOST_SHOWN; i++)
        g_string_append_printf(cells, "%s'%.60s'", i ? ", " : "", row->cells[i]);
    return g_string_free(cells, false);
}

/* Keeps the row that is most like a header, and stops at one that is complete. */
static bool consider_header(const CsvRow *row, void *data, GError **error G_GNUC_UNUSED) {
    HeaderSearch *search = data;
    CsvHeader header = header_from(search->best, row, search->delimiter), *best = search->best;
    search->complete =
        missing_column(&header) < 0 && (!search->numbered || starts_numbered_rows(&header, row));
    if (search->complete || header.found > best->found ||
        (header.found == best->found && best->width < 2 && header.width > best->width)) {
        *best = header;
        g_free(search->cells);
        search->cells = cells_new(row);
    }
    for (int i = 0; i < row->count; i++)
        search->bytes += strlen(row->cells[i]) + 1;
    return !search->complete && row->line < MOST_TITLE_LINES && search->bytes < MOST_TITLE_BYTES;
}

static bool complain(const CsvHeader *header, const char *cells, const char *path, GError **error) {
    int missing = missing_column(header), line = MAX(header->line, 1);
    if (missing < 0)
        return fail(error, ERROR_INPUT,
                    "%s: no row has times in the columns that --columns numbers; count them from 1",
                    path);
    Role role = role_of(header, missing);
    g_autofree char *seen = g_utf8_make_valid(cells ? cells : "nothing", -1);
    if (role.mapped)
        return fail(error, ERROR_INPUT,
                    "%s:%d: there is no column '%s' among %s; correct %s= in --columns", path, line,
                    role.mapped->heading, seen, role.name);
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (int column = 0; column < header->count; column++)
        if (!header->columns[column].optional)
            g_string_append_printf(wanted, ",%.*s", CSV_ROLE(header->columns[column]));
    g_autofree char *way =
        column_role_exists(role.name)
            ? g_strdup_printf(
                  ", or say which of %s it is with --columns %s=HEADING (or its number)", seen,
                  role.name)
            : g_strdup("");
    return fail(error, ERROR_INPUT, "%s:%d: there is no column '%s'; start with the header %s%s",
                path, line, role.name, wanted->str + 1, way);
}

bool csv_header_find(CsvHeader *header, const char *text, const char *path, const char *mapping,
                     GError **error) {
    header->mapped = mapped_columns_new(mapping);
    HeaderSearch search = {header, .numbered = is_numbered(header)};
    /* Only numbered columns may stand between spaces, since headings and names hold them. */
    const char *delimiters = search.numbered ? ";\t|, " : CSV_DELIMITERS;
    for (const char *at = delimiters; *at && !search.complete; at++) {
        if (at != delimiters && !strchr(text, *at))
            continue;
        search.delimiter = *at;
        search.bytes = 0;
        csv_scan(text, path, *at, consider_header, &search, NULL);
    }
    g_autofree char *cells = search.cells;
    if (search.complete && search.numbered) {
        header->by_number = true;
        header->line--;
        header->width = G_MAXINT;
    }
    return search.complete || complain(header, cells, path, error);
}

bool csv_header_check(const CsvHeader *header, const char *path, GError **error) {
    return header->twice < 0 ||
           fail(error, ERROR_INPUT, "%s:%d: two columns are named '%.*s'; remove or rename one",
                path, header->line, CSV_ROLE(header->columns[header->twice]));
}

bool csv_header_repeats(const CsvHeader *header, const CsvRow *row) {
    bool named = false;
    for (int column = 0; column < header->count && !header->by_number; column++) {
        int at = header->at[column];
        if (at < 0)
            continue;
        Role role = role_of(header, column);
        Heading heading = heading_parse(at < row->count ? row->cells[at] : "");
        if (at >= row->count ||
            rank_of(header, column, &role, row->cells[at], &heading, at) == NO_MATCH)
            return false;
        named |= !role.mapped || !role.mapped->number;
    }
    return named;
}
