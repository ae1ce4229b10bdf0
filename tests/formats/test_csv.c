#include "support/support.h"

#include "formats/csv.h"

enum { NAME, START, NOTE };
static const CsvColumn columns[] = {
    {"name|video"}, {"start|start time"}, {"note", .optional = true}, {0}};

/* The rows as "line name start", joined by slashes. */
static const char *read_rows_as(const char *text, TextOptions options, double rate,
                                GError **error) {
    g_autoptr(CsvFile) csv = csv_file_read_as(scratch_file("a.csv", text), columns, options, error);
    const char *rows = csv ? "" : NULL;
    for (int row = 0; csv && row < csv_rows(csv); row++) {
        double start = 0;
        if (!csv_seconds_at(csv, row, START, rate, &start, error))
            return NULL;
        rows = text_of("%s/%d %s %g", rows, csv_line(csv, row), csv_text(csv, row, NAME), start);
    }
    return rows;
}

static const char *read_rows(const char *text, GError **error) {
    return read_rows_as(text, (TextOptions){0}, 0, error);
}

TEST(times_are_in_the_unit_of_their_heading_or_of_the_mapping) {
    const struct {
        const char *text;
        TextOptions options;
        double rate;
        const char *rows;
    } cases[] = {
        {"name,StartTime [msec]\na,1500\n", {0}, 0, "/2 a 1.5"},
        {"name,start_min\na,1.5\n", {0}, 0, "/2 a 90"},
        {"name,start_frame,start_time\na,50,0:03\n", {0}, 0, "/2 a 3"},
        {"name,frame_start\na,50\nb,00075.jpg\n", {0}, 25, "/2 a 2/3 b 3"},
        {"name,start\na,00:01:02:05\n", {0}, 25, "/2 a 62.2"},
        /* Frames 1800 and 17982 of drop-frame timecode. */
        {"name,start\na,00:01:00;02\nb,00:10:00;00\n",
         {0},
         30000.0 / 1001,
         "/2 a 60.06/3 b 599.999"},
        {"name,start,\"Von, ca.\"\na,9,250\n", {.columns = "start=von, ca.:ms"}, 0, "/2 a 0.25"},
        {"name,start\nK\xe4se,1\n", {.encoding = "windows-1252"}, 0, "/2 K\u00e4se 1"},
    };
    for (size_t n = 0; n < G_N_ELEMENTS(cases); n++) {
        const char *rows = NULL;
        assert_ok(rows = read_rows_as(cases[n].text, cases[n].options, cases[n].rate, &error));
        assert_string_equal(rows, cases[n].rows);
    }
    assert_fails(
        read_rows_as("name,start\na,1\n", (TextOptions){.columns = "start=Von"}, 0, &error),
        "no column 'Von' among 'name', 'start'");
    assert_fails(text_options_check((TextOptions){.columns = "begin=Von"}, &error),
                 "ROLE is one of");
    assert_fails(text_options_check((TextOptions){.encoding = "runes"}, &error), "iconv --list");
}

TEST(reads_files_as_people_save_them) {
    const char *cases[][2] = {
        {"name,start\na,1.5\nb,72", "/2 a 1.5/3 b 72"},
        {"\xef\xbb\xbfStart_Time (s);Other;VIDEO\r\n1,500;x;a\r\n", "/2 a 1.5"},
        {"Line 3, \"early\" shift\n\nname\tstart\n\t\n# a remark\na\t1:12.5\n", "/6 a 72.5"},
        {"name,start\ra,1:01:01\rname,start\rb, 2 s \r", "/2 a 3661/4 b 2"},
        {"name,start\n\"a\nb\",1\n5\" nail,2\n", "/2 a\nb 1/4 5\" nail 2"},
        {"name,start\na,\"2,533\"\nb,\"1,5\"\n", "/2 a 2.533/3 b 1.5"},
        {"name;start\na;1.234,5\nb;1 234\n", "/2 a 1234.5/3 b 1234"},
        {"video,name,start\nx,a,1\n", "/2 a 1"},
    };
    for (size_t n = 0; n < G_N_ELEMENTS(cases); n++) {
        const char *rows = NULL;
        assert_ok(rows = read_rows(cases[n][0], &error));
        assert_string_equal(rows, cases[n][1]);
    }
}

TEST(names_the_line_and_the_cause) {
    const char *cases[][2] = {
        {"", "a.csv:1: there is no column 'name'; start with the header name,start"},
        {"Title\nname;when\n", "a.csv:2: there is no column 'start'"},
        {"name,start (kg)\n", "say which of 'name', 'start (kg)' it is with --columns start="},
        {"name,start_frame\na,3\n", "a.csv:2: the start '3' counts frames"},
        {"name;start (ms)\na;1,500\n", "may have a thousands separator"},
        {"name,start\nK\xe4se,1\n", "a.csv:2: this is not UTF-8 text"},
        {"name,start,Start\n", "two columns are named 'start'"},
        {"name,start\na,1,5\n", "a.csv:2: this row has 3 cells"},
        {"name,start\n\na,\n", "a.csv:3: this row has no 'start'"},
        {"name,start\n\"a,1\nb,2\n", "a.csv:2: a quote is not closed"},
        {"name,start\n\"a,1\n\"b\",2\n", "a.csv:2: a quote is not closed"},
        {"name,start\na,soon\n", "a.csv:2: the start 'soon' is not a time"},
        {"name,start\na,-1\n", "not a time"},
        {"name,start\na,nan\n", "not a time"},
        {"name,start\na,1:75\n", "not a time"},
        {"name,start\na,00:00:01:12\n", "counts frames"},
        {"name,start\na,\"1,234\"\n", "a.csv:2: the start '1,234' may be a fraction"},
        {"name;start\na;0,5\nb;1.234\n", "a.csv:3: the start '1.234' may be a fraction"},
    };
    for (size_t n = 0; n < G_N_ELEMENTS(cases); n++)
        assert_fails(read_rows(cases[n][0], &error), cases[n][1]);
}

TEST(any_text_is_read_back_and_never_written_as_a_formula) {
    Random random = random_seeded(1, 0);
    const char letters[] = "=+-@'\",; \t\r\n#a";
    g_autoptr(GString) text = g_string_new("name,start\n");
    char names[500][6] = {0};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        for (int i = random_below(&random, 5); i >= 0; i--)
            names[n][i] = letters[random_below(&random, sizeof letters - 1)];
        size_t at = text->len;
        csv_append_text(text, names[n]);
        assert_null(strchr("=+-@\t\r", text->str[at + (text->str[at] == '"')]));
        g_string_append(text, ",0\n");
    }
    g_autoptr(CsvFile) csv = NULL;
    assert_ok(csv = csv_file_read(scratch_file("names.csv", text->str), columns, &error));
    assert_int_equal(csv_rows(csv), G_N_ELEMENTS(names));
    for (int row = 0; row < csv_rows(csv); row++)
        assert_string_equal(csv_text(csv, row, NAME), names[row]);
}

TEST(keeps_the_columns_that_were_not_asked_for) {
    const char *text = "Shift,name,start,operator\nearly,a,1,Ana\n,b,2\n,c,3,'=Bo\n";
    g_autoptr(CsvFile) csv = NULL;
    assert_ok(csv = csv_file_read(scratch_file("a.csv", text), columns, &error));
    assert_string_equal(csv_other_heading(csv, 0), "Shift");
    assert_string_equal(csv_other_heading(csv, 1), "operator");
    assert_null(csv_other_heading(csv, 2));
    g_autoptr(json_t) first = csv_other_cells_new(csv, 0), last = csv_other_cells_new(csv, 2);
    assert_string_equal(json_get_text(first, "Shift"), "early");
    assert_string_equal(json_get_text(first, "operator"), "Ana");
    assert_null(csv_other_cells_new(csv, 1));
    assert_int_equal(json_object_size(last), 1);
    assert_string_equal(json_get_text(last, "operator"), "=Bo");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_people_save_them),
        cmocka_unit_test(times_are_in_the_unit_of_their_heading_or_of_the_mapping),
        cmocka_unit_test(names_the_line_and_the_cause),
        cmocka_unit_test(any_text_is_read_back_and_never_written_as_a_formula),
        cmocka_unit_test(keeps_the_columns_that_were_not_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
