#include "report/workbook/book.h"

#include "base/segments.h"

enum { LONGEST_TEXT = 32767 }; /* characters in a cell */
enum { INK = 0x1d2126, MUTED = 0x5c646e, WASH = 0xeeece6, ALERT = 0xa3390f };
enum { UNSURE_WASH = 0xffe9b8, INPUT_WASH = 0xe3eefa, INPUT_INK = 0x1f5fa8 };

static lxw_format *style_new(lxw_workbook *file, const char *number, lxw_color_t ink,
                             lxw_color_t wash) {
    lxw_format *style = workbook_add_format(file);
    if (number)
        format_set_num_format(style, number);
    format_set_font_color(style, ink);
    if (wash)
        format_set_bg_color(style, wash);
    return style;
}

static lxw_format *bold(lxw_format *style) {
    format_set_bold(style);
    return style;
}

static lxw_format *heading_style_new(lxw_workbook *file, uint8_t side) {
    lxw_format *style = bold(style_new(file, NULL, INK, WASH));
    format_set_text_wrap(style);
    format_set_align(style, side);
    format_set_bottom(style, LXW_BORDER_THIN);
    return style;
}

static Styles styles_new(lxw_workbook *file) {
    Styles styles = {
        .title = bold(style_new(file, NULL, INK, 0)),
        .heading = heading_style_new(file, LXW_ALIGN_LEFT),
        .number_heading = heading_style_new(file, LXW_ALIGN_RIGHT),
        .note = style_new(file, NULL, MUTED, 0),
        .strong = bold(style_new(file, NULL, INK, 0)),
        .seconds = style_new(file, "0.00", INK, 0),
        .strong_seconds = bold(style_new(file, "0.00", INK, 0)),
        .seconds_or_none = style_new(file, "0.00;;\"–\"", INK, 0),
        .unsure_count = style_new(file, "0", INK, UNSURE_WASH),
        .count = style_new(file, "0", INK, 0),
        .share = style_new(file, "0%", INK, 0),
        .unsure = style_new(file, "0.00", INK, UNSURE_WASH),
        .input = style_new(file, NULL, INPUT_INK, INPUT_WASH),
        .input_share = style_new(file, "0%", INPUT_INK, INPUT_WASH),
        .alert = bold(style_new(file, NULL, ALERT, 0)),
        .faded = style_new(file, NULL, LXW_COLOR_SILVER, 0),
    };
    format_set_font_size(styles.title, 16);
    format_set_italic(styles.unsure);
    return styles;
}

static bool lists(const json_t *names, const char *name) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_str_equal(json_string_value(json_array_get(names, i)), name))
            return true;
    return false;
}

static void read_cycle(Book *book, int index) {
    const json_t *cycle = json_array_get(book->cycles, index);
    size_t count = book->cycle_count, whole = whole_series(book) * count + index;
    for (int series = 0; series < whole_series(book); series++) {
        size_t at = series * count + index;
        bool is_step = series < book->step_count;
        double time =
            is_step ? json_number_value(json_array_get(json_object_get(cycle, "steps"), series))
                    : json_get_number(cycle, "idle");
        book->times[at] = is_step && time == 0 ? NAN : time;
        book->times[whole] += time;
        book->unsure[at] = lists(json_object_get(cycle, "unsure"), series_name(book, series));
    }
    const char *heading = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(cycle, "columns"), heading, value) {
        if (!g_ptr_array_find_with_equal_func(book->headings, heading, g_str_equal, NULL))
            g_ptr_array_add(book->headings, (char *)heading);
    }
}

bool book_open(Book *book, const char *path, const json_t *study, double takt, GError **error) {
    *book = (Book){.cycles = json_object_get(study, "cycles"),
                   .steps = json_object_get(study, "steps"),
                   .takt = takt,
                   .resolution = json_get_number(study, "resolution"),
                   .headings = g_ptr_array_new()};
    book->cycle_count = (int)json_array_size(book->cycles);
    book->step_count = (int)json_array_size(book->steps);
    book->series_count = book->step_count + 2;
    size_t cells = (size_t)book->series_count * book->cycle_count;
    book->times = alloc_new(double, cells, error);
    book->unsure = book->times ? alloc_new(bool, cells, error) : NULL;
    book->scratch = book->unsure ? alloc_new(double, book->cycle_count, error) : NULL;
    if (!book->scratch)
        return false;
    for (int i = 0; i < book->cycle_count; i++)
        read_cycle(book, i);
    book->file = workbook_new_opt(path, &(lxw_workbook_options){.tmpdir = (char *)g_get_tmp_dir()});
    if (!book->file)
        return fail(error, ERROR_MEMORY, "out of memory for the workbook; write it as .csv");
    /* A fixed date, so that the same study gives the same file. */
    workbook_set_properties(book->file, &(lxw_doc_properties){.title = "Time study", .created = 1});
    book->style = styles_new(book->file);
    return true;
}

void book_clear(Book *book) {
    g_free(book->times);
    g_free(book->unsure);
    g_free(book->scratch);
    g_clear_pointer(&book->headings, g_ptr_array_unref);
}

const char *series_name(const Book *book, int series) {
    if (series < book->step_count)
        return json_get_text(json_array_get(book->steps, series), "name");
    return series == background_series(book) ? BACKGROUND : "Cycle time";
}

const char *cycle_column(const Book *book, int cycle, int heading) {
    const char *text =
        json_get_text(json_object_get(json_array_get(book->cycles, cycle), "columns"),
                      book->headings->pdata[heading]);
    return text ? text : "";
}

Address cell_address(int row, int column) {
    Address address;
    lxw_rowcol_to_cell(address.text, row, column);
    return address;
}

Address cycles_range(const Book *book, const char *sheet, int column) {
    Address letters, range;
    lxw_col_to_name(letters.text, column, true);
    g_snprintf(range.text, sizeof range.text, "%s!%s$2:%s$%d", sheet, letters.text, letters.text,
               book->cycle_count + 1);
    return range;
}

void put_text(Cursor *at, lxw_format *style, const char *text) {
    g_autofree char *cut = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LONGEST_TEXT));
    worksheet_write_string(at->sheet, at->row, at->column++, cut, style);
}

void put_number(Cursor *at, lxw_format *style, double value) {
    if (isnan(value))
        worksheet_write_blank(at->sheet, at->row, at->column++, style);
    else
        worksheet_write_number(at->sheet, at->row, at->column++, value, style);
}

void put_formula(Cursor *at, lxw_format *style, double value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *formula = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (isfinite(value))
        worksheet_write_formula_num(at->sheet, at->row, at->column++, formula, style, value);
    else
        worksheet_write_formula_str(at->sheet, at->row, at->column++, formula, style, "");
}

void put_series_names(Cursor *at, const Book *book) {
    for (int series = 0; series < book->series_count; series++)
        put_text(at, book->style.number_heading, series_name(book, series));
}
