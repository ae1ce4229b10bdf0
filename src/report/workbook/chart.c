#include "report/workbook/book.h"

#include "report/colours.h"

enum { MOST_SERIES = 255 }; /* in one chart of Excel's */
enum { BACKGROUND_COLOUR = 0xd0cdc5, TAKT_COLOUR = 0xc00000, GRID_COLOUR = 0xe1ded6 };

/* libxlsxwriter has no call that combines charts, but a chart's writer can be replaced. This one
 * writes the columns, and then on the same axes the line of the chart that was made next. That
 * chart is never placed, and the one after it only keeps the writer of columns. */
static void write_combined(lxw_chart *columns) {
    lxw_chart *line = STAILQ_NEXT(columns, list_pointers);
    STAILQ_NEXT(line, list_pointers)->write_chart_type(columns);
    line->file = columns->file;
    line->axis_id_1 = columns->axis_id_1;
    line->axis_id_2 = columns->axis_id_2;
    line->series_index = columns->series_index;
    line->write_chart_type(line);
}

static lxw_chart_series *add_series(lxw_chart *chart, ChartRows rows, int series) {
    int column = rows.series_column + series;
    lxw_chart_series *added = chart_add_series(chart, NULL, NULL);
    chart_series_set_categories(added, rows.sheet, rows.first_row, 0, rows.last_row, 0);
    chart_series_set_values(added, rows.sheet, rows.first_row, column, rows.last_row, column);
    chart_series_set_name_range(added, rows.sheet, rows.first_row - 1, column);
    return added;
}

lxw_chart *stacked_chart_new(const Book *book, ChartRows rows, const char *title) {
    lxw_chart *chart = workbook_add_chart(book->file, LXW_CHART_COLUMN_STACKED);
    lxw_chart *line = workbook_add_chart(book->file, LXW_CHART_LINE);
    workbook_add_chart(book->file, LXW_CHART_COLUMN_STACKED);
    chart->write_chart_type = write_combined;
    chart_series_set_line(add_series(line, rows, book->series_count),
                          &(lxw_chart_line){.color = TAKT_COLOUR, .width = 2});

    if (book->series_count > MOST_SERIES)
        add_series(chart, rows, whole_series(book));
    for (int i = 0; i < whole_series(book) && book->series_count <= MOST_SERIES; i++) {
        lxw_chart_series *series = add_series(chart, rows, i);
        lxw_color_t colour = i < book->step_count ? step_colour(i) : BACKGROUND_COLOUR;
        chart_series_set_fill(series, &(lxw_chart_fill){.color = colour});
    }
    chart_set_series_gap(chart, 40);
    chart_title_set_name(chart, title);
    chart_title_set_name_font(chart, &(lxw_chart_font){.size = 12});
    chart_axis_set_name(chart->y_axis, "seconds");
    chart_axis_set_num_format(chart->y_axis, "General");
    chart_axis_major_gridlines_set_line(chart->y_axis, &(lxw_chart_line){.color = GRID_COLOUR});
    return chart;
}
