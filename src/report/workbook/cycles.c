/* The sheets with a row for each cycle. */
#include "report/workbook/book.h"

enum { NAME_WIDTH = 22, TIME_WIDTH = 15, REASON_WIDTH = 36, HEADING_HEIGHT = 32 };

static lxw_worksheet *sheet_new(const Book *book, const char *name, int columns) {
    lxw_worksheet *sheet = workbook_add_worksheet(book->file, name);
    worksheet_set_column(sheet, 0, 0, NAME_WIDTH, NULL);
    worksheet_set_column(sheet, 1, columns - 1, TIME_WIDTH, NULL);
    worksheet_set_row(sheet, 0, HEADING_HEIGHT, NULL);
    worksheet_freeze_panes(sheet, 1, 1);
    worksheet_repeat_rows(sheet, 0, 0);
    worksheet_set_landscape(sheet);
    worksheet_fit_to_pages(sheet, 1, 0);
    return sheet;
}

static int first_series_column(const Book *book) {
    return CYCLES_COLUMNS + (int)book->headings->len + 1;
}

static void put_list(Cursor *at, lxw_format *style, const json_t *texts) {
    g_autoptr(GString) list = g_string_new("");
    for (size_t i = 0; i < json_array_size(texts); i++)
        g_string_append_printf(list, "%s%s", i ? "; " : "",
                               json_string_value(json_array_get(texts, i)));
    put_text(at, style, list->str);
}

static void put_cycle(Cursor *at, const Book *book, int index) {
    const Styles *style = &book->style;
    const json_t *cycle = json_array_get(book->cycles, index);
    put_text(at, NULL, json_get_text(cycle, "recording"));
    put_text(at, style->input, "yes");
    for (int heading = 0; heading < (int)book->headings->len; heading++)
        put_text(at, NULL, cycle_column(book, index, heading));
    put_number(at, style->seconds, json_get_number(cycle, "start"));
    Address first = cell_address(at->row, at->column);
    for (int series = 0; series < whole_series(book); series++) {
        bool unsure = book->unsure[(size_t)series * book->cycle_count + index];
        put_number(at, unsure ? style->unsure : style->seconds, series_times(book, series)[index]);
    }
    put_formula(at, style->strong_seconds, series_times(book, whole_series(book))[index],
                "=SUM(%s:%s)", first.text, cell_address(at->row, at->column - 1).text);
    put_list(at, style->alert, json_object_get(cycle, "odd"));
    put_list(at, style->note, json_object_get(cycle, "unsure"));
}

void cycles_sheet_add(const Book *book) {
    int notes = first_series_column(book) + book->series_count, last_row = book->cycle_count;
    Cursor at = {sheet_new(book, "Cycles", notes)};
    worksheet_set_column(at.sheet, notes, notes + 1, REASON_WIDTH, NULL);
    put_text(&at, book->style.heading, "Cycle");
    put_text(&at, book->style.heading, "Include");
    for (guint i = 0; i < book->headings->len; i++)
        put_text(&at, book->style.heading, book->headings->pdata[i]);
    put_text(&at, book->style.number_heading, "Starts at");
    put_series_names(&at, book);
    put_text(&at, book->style.heading, "Odd because");
    put_text(&at, book->style.heading, "Rests on unsure guesses");
    for (int i = 0; i < book->cycle_count; i++) {
        next_row(&at);
        put_cycle(&at, book, i);
    }
    worksheet_autofilter(at.sheet, 0, 0, last_row, notes + 1);
    worksheet_data_validation_range(
        at.sheet, 1, CYCLES_INCLUDE, last_row, CYCLES_INCLUDE,
        &(lxw_data_validation){.validate = LXW_VALIDATION_TYPE_LIST,
                               .value_list = (void *)(const char *[]){"yes", "no", NULL}});
    worksheet_conditional_format_range(
        at.sheet, 1, CYCLES_COLUMNS, last_row, notes - 1,
        &(lxw_conditional_format){.type = LXW_CONDITIONAL_TYPE_FORMULA,
                                  .value_string = "=$B2<>\"yes\"",
                                  .format = book->style.faded});
}

static void put_counted(Cursor *at, const Book *book, int index) {
    int row = at->row + 1; /* as formulas count */
    g_autofree char *name = g_strdup_printf("=Cycles!A%d", row);
    worksheet_write_formula_str(at->sheet, at->row, at->column++, name, NULL,
                                json_get_text(json_array_get(book->cycles, index), "recording"));
    put_formula(at, book->style.count, 1, "=IF(Cycles!B%d=\"yes\",1,0)", row);
    for (int series = 0; series < book->series_count; series++) {
        Address time = cell_address(at->row, first_series_column(book) + series);
        put_formula(at, book->style.seconds, series_times(book, series)[index],
                    "=IF(AND($B%d=1,ISNUMBER(Cycles!%s)),Cycles!%s,\"\")", row, time.text,
                    time.text);
    }
    put_formula(at, book->style.seconds, book->takt, "=N(" TAKT_CELL ")");
}

void counted_sheet_add(const Book *book) {
    Cursor at = {sheet_new(book, "Counted", COUNTED_SERIES + book->series_count + 1)};
    put_text(&at, book->style.heading, "Cycle");
    put_text(&at, book->style.number_heading, "Counted");
    put_series_names(&at, book);
    put_text(&at, book->style.number_heading, "Takt");
    for (int i = 0; i < book->cycle_count; i++) {
        next_row(&at);
        put_counted(&at, book, i);
    }
}
