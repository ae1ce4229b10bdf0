/* The first sheet: the engineer's settings, each step's statistics, and the chart. */
#include "report/workbook/book.h"

#include "base/graph.h"
#include "math/quantile.h"
#include "math/student.h"

/* What the cells start with; the engineer may change them. */
static const double PRECISION = 0.05, CONFIDENCE = 0.95;
/* Times are stored to the millisecond, and their differences are not exact in binary. */
static const double HALF_MILLISECOND = 5e-4;

#define PRECISION_CELL "$B$4"
#define CONFIDENCE_CELL "$B$5"
#define RESOLUTION_CELL "$B$6"
enum { SETTINGS_ROW = 2, TOTALS_COLUMN = 4, HEADINGS_ROW = 8, FIRST_ROW };
enum { VALUE_COLUMN = 1 };

static const char *const HEADINGS[] = {"Step",
                                       "Value",
                                       "Cycles",
                                       "Mean",
                                       "Median",
                                       "Lowest repeatable",
                                       "Least",
                                       "Most",
                                       "Standard deviation",
                                       "Deviation ÷ mean",
                                       "Cycles needed",
                                       "Seconds a cycle",
                                       "Share of cycle",
                                       "Unsure times"};

static const char *const NOTES[] = {
    "Times are seconds. Blue cells are yours to change, here and under Include in the sheet "
    "Cycles, "
    "which also says which cycles are odd.",
    "The lowest repeatable time is the lowest that another comes close to: within the precision, "
    "or the resolution.",
    "Cycles needed, for a mean of that precision, is (t × deviation ÷ (precision × mean))², with "
    "Student's t.",
    "An unsure time rests on guesses of low confidence, and is amber in Cycles. Check those with "
    "`stepwise edit`.",
};

typedef struct {
    int count, unsure;
    double sum, mean, median, repeatable, least, most, deviation, needed;
} Statistics;

/* What the formulas give while every cycle is included. */
static Statistics statistics_of(const Book *book, int series) {
    Statistics found = {.repeatable = NAN, .deviation = NAN, .needed = NAN};
    double *times = book->scratch, squares = 0;
    for (int i = 0; i < book->cycle_count; i++) {
        if (isnan(series_times(book, series)[i]))
            continue;
        found.sum += times[found.count++] = series_times(book, series)[i];
        found.unsure += book->unsure[(size_t)series * book->cycle_count + i];
    }
    found.median = median_of(times, found.count);
    found.least = quantile_of_sorted(times, found.count, 0);
    found.most = quantile_of_sorted(times, found.count, 1);
    found.mean = found.count ? found.sum / found.count : NAN;
    double same = fmax(book->resolution, PRECISION * found.mean) + HALF_MILLISECOND;
    for (int i = found.count - 1; i >= 0; i--) {
        squares += pow(times[i] - found.mean, 2);
        if (i > 0 && times[i] - times[i - 1] <= same)
            found.repeatable = times[i - 1];
    }
    if (found.count > 1) {
        found.deviation = sqrt(squares / (found.count - 1));
        double t = student_two_sided(CONFIDENCE, found.count - 1);
        found.needed = ceil(pow(t * found.deviation / (PRECISION * found.mean), 2));
    }
    return found;
}

static void put_repeatable(Cursor *at, lxw_format *style, const char *times, double value) {
    g_autofree char *formula =
        g_strdup_printf("{=IFERROR(SMALL(IF(IFERROR(SMALL(%1$s,ROW(%1$s))-SMALL(%1$s,ROW(%1$s)-1)<="
                        "MAX(" RESOLUTION_CELL "," PRECISION_CELL
                        "*D%2$d)+%3$g,FALSE),SMALL(%1$s,ROW(%1$s)-1)),1),0)}",
                        times, at->row + 1, HALF_MILLISECOND);
    worksheet_write_array_formula_num(at->sheet, at->row, at->column, at->row, at->column, formula,
                                      style, isnan(value) ? 0 : value);
    at->column++;
}

static StepValue value_of(const Book *book, int step) {
    const char *name = json_get_text(json_array_get(book->steps, step), "value");
    StepValue value = VALUE_COUNT - 1;
    while (value != VALUE_UNSAID && g_strcmp0(name, STEP_VALUE_NAMES[value]) != 0)
        value--;
    return value;
}

/* The row of the whole cycle, as formulas count. */
static int whole_row(const Book *book) {
    return FIRST_ROW + whole_series(book) + 1;
}

static void put_statistics(Cursor *at, const Book *book, int series, double whole_sum) {
    const Styles *style = &book->style;
    bool is_whole = series == whole_series(book);
    lxw_format *seconds = is_whole ? style->strong_seconds : style->seconds;
    Statistics found = statistics_of(book, series);
    Address range = cycles_range(book, "Counted", COUNTED_SERIES + series);
    const char *times = range.text;
    int row = at->row + 1;
    put_text(at, is_whole ? style->strong : NULL, series_name(book, series));
    const char *value = STEP_VALUE_NAMES[value_of(book, series)];
    put_text(at, series < book->step_count ? style->input : NULL, value ? value : "");
    put_formula(at, style->count, found.count, "=COUNT(%s)", times);
    put_formula(at, seconds, found.mean, "=IF(C%d>0,AVERAGE(%s),\"\")", row, times);
    put_formula(at, seconds, found.median, "=IF(C%d>0,MEDIAN(%s),\"\")", row, times);
    put_repeatable(at, style->seconds_or_none, times, found.repeatable);
    put_formula(at, seconds, found.least, "=IF(C%d>0,MIN(%s),\"\")", row, times);
    put_formula(at, seconds, found.most, "=IF(C%d>0,MAX(%s),\"\")", row, times);
    put_formula(at, seconds, found.deviation, "=IF(C%d>1,STDEV(%s),\"\")", row, times);
    put_formula(at, style->share, found.deviation / found.mean, "=IFERROR(I%d/D%d,\"\")", row, row);
    put_formula(at, style->count, found.needed,
                "=IFERROR(ROUNDUP((TINV(1-" CONFIDENCE_CELL ",C%d-1)*J%d/" PRECISION_CELL
                ")^2,0),\"\")",
                row, row);
    put_formula(at, seconds, found.sum / book->cycle_count, "=SUM(%s)/MAX(C$%d,1)", times,
                whole_row(book));
    put_formula(at, style->share, found.sum / whole_sum, "=IFERROR(L%d/L$%d,\"\")", row,
                whole_row(book));
    put_number(at, found.unsure ? style->unsure_count : NULL, found.unsure ? found.unsure : NAN);
    next_row(at);
}

static void put_setting(Cursor *at, const char *name, lxw_format *style, double value) {
    put_text(at, NULL, name);
    put_number(at, style, value);
    next_row(at);
}

static void put_settings(lxw_worksheet *sheet, const Book *book) {
    const Styles *style = &book->style;
    Cursor at = {sheet, SETTINGS_ROW};
    put_setting(&at, "Takt", style->input, book->takt > 0 ? book->takt : NAN);
    put_setting(&at, "Precision wanted, ±", style->input_share, PRECISION);
    put_setting(&at, "With a confidence of", style->input_share, CONFIDENCE);
    put_setting(&at, "Resolution of the times", style->input, book->resolution);
    int over = 0;
    for (int i = 0; i < book->cycle_count; i++)
        over += series_times(book, whole_series(book))[i] > book->takt + HALF_MILLISECOND;
    put_text(&at, NULL, "Cycles over takt");
    put_formula(&at, style->alert, book->takt > 0 ? over : NAN,
                "=IF(N(B3)>0,COUNTIF(%s,\">\"&(B3+%g)),\"\")",
                cycles_range(book, "Counted", COUNTED_SERIES + whole_series(book)).text,
                HALF_MILLISECOND);
}

static void put_share(Cursor *at, const Book *book, double share) {
    put_formula(at, book->style.share, share, "=IFERROR(%s/L$%d,\"\")",
                cell_address(at->row, at->column - 1).text, whole_row(book));
    at->row++;
}

/* The mean cycle, by what its time is worth. */
static void put_values(lxw_worksheet *sheet, const Book *book, double whole_sum) {
    double sums[VALUE_COUNT] = {0};
    for (int step = 0; step < book->step_count; step++)
        sums[value_of(book, step)] += statistics_of(book, step).sum;
    Cursor at = {sheet, SETTINGS_ROW};
    for (int i = 1; i <= VALUE_COUNT; i++) {
        StepValue value = i % VALUE_COUNT;
        const char *name = STEP_VALUE_NAMES[value];
        at.column = TOTALS_COLUMN;
        put_text(&at, NULL, name ? name : "not marked");
        at.column++;
        put_formula(&at, book->style.seconds, sums[value] / book->cycle_count,
                    "=SUMPRODUCT(--(B%1$d:B%2$d=\"%3$s\"),L%1$d:L%2$d)", FIRST_ROW + 1,
                    FIRST_ROW + book->step_count, name ? name : "");
        put_share(&at, book, sums[value] / whole_sum);
    }
    double idle = statistics_of(book, background_series(book)).sum;
    at.column = TOTALS_COLUMN;
    put_text(&at, NULL, series_name(book, background_series(book)));
    at.column++;
    put_formula(&at, book->style.seconds, idle / book->cycle_count, "=L%d", whole_row(book) - 1);
    put_share(&at, book, idle / whole_sum);
}

static void lay_out(lxw_worksheet *sheet, const Book *book) {
    worksheet_set_column(sheet, 0, 0, 28, NULL);
    worksheet_set_column(sheet, 1, 1, 13, NULL);
    worksheet_set_column(sheet, 2, G_N_ELEMENTS(HEADINGS) - 1, 11, NULL);
    worksheet_set_row(sheet, HEADINGS_ROW, 32, NULL);
    worksheet_gridlines(sheet, LXW_HIDE_ALL_GRIDLINES);
    worksheet_set_landscape(sheet);
    worksheet_fit_to_pages(sheet, 1, 0);
    const char *values[] = {STEP_VALUE_NAMES[VALUE_ADDED], STEP_VALUE_NAMES[VALUE_NECESSARY],
                            STEP_VALUE_NAMES[VALUE_WASTE], NULL};
    worksheet_data_validation_range(
        sheet, FIRST_ROW, VALUE_COLUMN, FIRST_ROW + MAX(book->step_count - 1, 0), VALUE_COLUMN,
        &(lxw_data_validation){.validate = LXW_VALIDATION_TYPE_LIST, .value_list = (void *)values});
}

void summary_sheet_add(const Book *book) {
    Cursor at = {workbook_add_worksheet(book->file, "Summary")};
    double whole_sum = statistics_of(book, whole_series(book)).sum;
    lay_out(at.sheet, book);
    put_text(&at, book->style.title, "Time study");
    put_settings(at.sheet, book);
    put_values(at.sheet, book, whole_sum);
    at = (Cursor){at.sheet, HEADINGS_ROW};
    for (int i = 0; i < (int)G_N_ELEMENTS(HEADINGS); i++)
        put_text(&at, i <= VALUE_COLUMN ? book->style.heading : book->style.number_heading,
                 HEADINGS[i]);
    next_row(&at);
    for (int series = 0; series < book->series_count; series++)
        put_statistics(&at, book, series, whole_sum);
    for (size_t i = 0; i < G_N_ELEMENTS(NOTES); i++) {
        next_row(&at);
        put_text(&at, book->style.note, NOTES[i]);
    }
    ChartRows rows = {"Counted", 1, book->cycle_count, COUNTED_SERIES};
    worksheet_insert_chart_opt(at.sheet, at.row + 2, 0,
                               stacked_chart_new(book, rows, "Each cycle against the takt"),
                               &(lxw_chart_options){.x_scale = 2.6, .y_scale = 1.35});
}
