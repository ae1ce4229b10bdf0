/* The mean cycle of each operator, shift or whatever else the list's columns tell apart. */
#include "report/workbook/book.h"

/* A column with more values is a note or a serial number. */
enum { MOST_GROUPS = 50 };
enum { GROUP_SERIES = 2, CHART_ROWS = 17 };

/* The values under a heading, as they first appear; NULL when they compare nothing. */
static GPtrArray *groups_new(const Book *book, int heading) {
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (int i = 0; i < book->cycle_count && groups->len <= MOST_GROUPS; i++) {
        const char *value = cycle_column(book, i, heading);
        if (*value && !g_ptr_array_find_with_equal_func(groups, value, g_str_equal, NULL))
            g_ptr_array_add(groups, (char *)value);
    }
    return groups->len >= 2 && groups->len <= MOST_GROUPS ? g_steal_pointer(&groups) : NULL;
}

/* A cycle that lacks the step counts as 0, so that the steps add up to the cycle. */
static double group_mean(const Book *book, int heading, const char *group, int series, int *count) {
    double sum = 0;
    *count = 0;
    for (int i = 0; i < book->cycle_count; i++) {
        if (!g_str_equal(cycle_column(book, i, heading), group))
            continue;
        sum += fmax(0, series_times(book, series)[i]);
        ++*count;
    }
    return sum / *count;
}

/* EXACT, since AVERAGEIF would read a group such as ">5" or "a*" as a pattern. */
static void put_group(Cursor *at, const Book *book, int heading, const char *group) {
    int row = at->row + 1, count = 0;
    g_autofree char *among = g_strdup_printf(
        "--EXACT(%s,$A%d)", cycles_range(book, "Cycles", CYCLES_COLUMNS + heading).text, row);
    group_mean(book, heading, group, 0, &count);
    put_text(at, NULL, group);
    put_formula(at, book->style.count, count, "=SUMPRODUCT(%s,%s)", among,
                cycles_range(book, "Counted", COUNTED_FLAG).text);
    for (int series = 0; series < book->series_count; series++)
        put_formula(at,
                    series == whole_series(book) ? book->style.strong_seconds : book->style.seconds,
                    group_mean(book, heading, group, series, &count),
                    "=IF($B%d>0,SUMPRODUCT(%s,%s)/$B%d,\"\")", row, among,
                    cycles_range(book, "Counted", COUNTED_SERIES + series).text, row);
    put_formula(at, book->style.seconds, book->takt, "=N(" TAKT_CELL ")");
    next_row(at);
}

static void put_difference(Cursor *at, const Book *book, int heading, const GPtrArray *pair) {
    put_text(at, book->style.strong, "Second minus first");
    at->column = GROUP_SERIES;
    for (int series = 0, count = 0; series < book->series_count; series++)
        put_formula(at, book->style.strong_seconds,
                    group_mean(book, heading, pair->pdata[1], series, &count) -
                        group_mean(book, heading, pair->pdata[0], series, &count),
                    "=IFERROR(%s-%s,\"\")", cell_address(at->row - 1, at->column).text,
                    cell_address(at->row - 2, at->column).text);
    next_row(at);
}

static void put_comparison(Cursor *at, const Book *book, int heading, const GPtrArray *groups) {
    g_autofree char *title =
        g_strconcat("The mean cycle by ", book->headings->pdata[heading], NULL);
    put_text(at, book->style.title, title);
    next_row(at);
    worksheet_set_row(at->sheet, at->row, 32, NULL);
    put_text(at, book->style.heading, book->headings->pdata[heading]);
    put_text(at, book->style.number_heading, "Cycles");
    put_series_names(at, book);
    put_text(at, book->style.number_heading, "Takt");
    next_row(at);
    ChartRows rows = {"Compare", at->row, at->row + (int)groups->len - 1, GROUP_SERIES};
    for (guint i = 0; i < groups->len; i++)
        put_group(at, book, heading, groups->pdata[i]);
    if (groups->len == 2)
        put_difference(at, book, heading, groups);
    worksheet_insert_chart_opt(at->sheet, at->row + 1, 0, stacked_chart_new(book, rows, title),
                               &(lxw_chart_options){.x_scale = 1.4, .y_scale = 1});
    at->row += CHART_ROWS;
}

void compare_sheet_add(const Book *book) {
    Cursor at = {0};
    for (int heading = 0; heading < (int)book->headings->len; heading++) {
        g_autoptr(GPtrArray) groups = groups_new(book, heading);
        if (!groups)
            continue;
        if (!at.sheet) {
            at.sheet = workbook_add_worksheet(book->file, "Compare");
            worksheet_set_column(at.sheet, 0, 0, 22, NULL);
            worksheet_set_column(at.sheet, 1, GROUP_SERIES + book->series_count, 15, NULL);
            worksheet_gridlines(at.sheet, LXW_HIDE_ALL_GRIDLINES);
            worksheet_fit_to_pages(at.sheet, 1, 0);
        }
        put_comparison(&at, book, heading, groups);
    }
}
