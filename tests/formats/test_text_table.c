#include "support/support.h"

#include "formats/text_table.h"

/* "names @ times = values" of a table; and in *said its roles and warnings. */
static const char *describe(const char *text, TextTableOptions options, const char **said,
                            GError **error) {
    g_auto(TextTable) table = {0};
    if (!text_table_read(scratch_file("t.txt", text), options, &table, error))
        return NULL;
    g_autofree char *names = table.names ? g_strjoinv(",", table.names) : NULL;
    g_autoptr(GString) out = g_string_new(names);
    g_string_append(out, !table.times ? "" : table.counts_frames ? " #" : " @");
    for (int i = 0; table.times && i < table.values.rows; i++)
        g_string_append_printf(out, " %g", round(table.times[i] * 1e4) / 1e4);
    g_string_append(out, " =");
    for (size_t i = 0; i < matrix_size(table.values); i++)
        g_string_append_printf(out, "%s %g", i && i % table.values.cols == 0 ? " /" : "",
                               table.values.data[i]);
    *said = table.roles ? text_of("%s", table.roles) : "";
    for (guint i = 0; i < table.warnings->len; i++)
        *said = text_of("%s\n%s", *said, (char *)table.warnings->pdata[i]);
    return text_of("%s", g_strchug(out->str));
}

typedef struct {
    const char *text, *wanted, *said;
    TextTableOptions options;
} Case;

static void check_cases(const Case *cases, size_t count) {
    for (size_t n = 0; n < count; n++) {
        const char *got = NULL, *said = "";
        assert_ok(got = describe(cases[n].text, cases[n].options, &said, &error));
        assert_string_equal(got, cases[n].wanted);
        if (cases[n].said)
            assert_contains(said, cases[n].said);
    }
}

TEST(reads_one_table_however_it_was_saved) {
    const char *texts[] = {
        "1.5 -2 3\n4 5e-1 6\n",
        "   1.5   -2.0    3\n   4.0    0.5    6  \n\n",
        "1.5,-2,3\r\n4,.5,6",
        "1.5, -2, 3,\r4, 0.5, 6,\r",
        "\ufeff1,5;-2;3\n4;0,5;6\n",
        "1,5\t-2\t3\n4\t0,5\t6\n",
        "1.5|-2|3\n4|0.5|6\n",
        "\"1,5\",\"-2\",\"3\"\n\"4\",\"0,5\",\"6\"\n",
        "# made by savetxt\n1.5 -2 3\n# a pause\n4 0.5 6\n",
        "Sensors, 2024\n\nx,y,z\n1.5,-2,3\n\n4,0.5,6\n,,\n",
        "2024\nx,y,z\n1.5,-2,3\n4,0.5,6\n",
        "Rate,100,\nRange,8,\n,,\nx,y,z\n1.5,-2,3\nx,y,z\n4,0.5,6\nEnd of log\n",
        ",0,1,2\n0,1.5,-2,3\n1,4,0.5,6\n",
        "0,1,2\n1.5,-2,3\n4,0.5,6\n",
        "frame,0,1,2\n0,1.5,-2,3\n1,4,0.5,6\n",
        "Time;x;y;z\n12:00:01;1,5;-2;3\n12:00:02;4;0,5;6\nMean;2,75;-0,75;4,5\n",
    };
    for (size_t n = 0; n < G_N_ELEMENTS(texts); n++) {
        const char *got = NULL, *said = NULL;
        g_auto(GStrv) headings = NULL;
        assert_ok(headings = text_table_headings_new(scratch_file("t.txt", texts[n]),
                                                     (TextOptions){0}, &error));
        assert_ok(got = describe(texts[n], (TextTableOptions){0}, &said, &error));
        assert_string_equal(text_of("%zu %s", n, strchr(got, '=')),
                            text_of("%zu = 1.5 -2 3 / 4 0.5 6", n));
    }
}

TEST(times_come_from_their_column_in_its_unit) {
    const Case cases[] = {
        {"Time (s),a\n2,7\n2.5,8\n", "a @ 2 2.5 = 7 / 8", "'Time (s)' as the time in seconds"},
        {"a,timestamp_ms\n7,0\n8,20\n", "a @ 0 0.02 = 7 / 8"},
        {"Zeit;a\n[ms];[g]\n0;7\n20;8\n", "a @ 0 0.02 = 7 / 8"},
        {"time,a,b\nmin,g,m/s2\n0,7,1\n0.5,8,1\n", "a,b @ 0 30 = 7 1 / 8 1"},
        {"timestamp,a\n1700000000123,7\n1700000000143,8\n", "a @ 0 0.02 = 7 / 8",
         "from the first row"},
        {"%time,field.header.seq,a\n1700000000000000000,5,7\n1700000000500000000,6,8\n",
         "a @ 0 0.5 = 7 / 8"},
        {"#timestamp [ns],a\n0,7\n5000000,8\n", "a @ 0 0.005 = 7 / 8"},
        {"when,a\n2024-02-29T23:59:59.5Z,7\n2024-03-01T00:00:00Z,8\n", "a @ 0 0.5 = 7 / 8"},
        {"Date,Time,a\n1/2/24,11:59:59 PM,7\n2/2/24,12:00:01 AM,8\n", "a @ 0 2 = 7 / 8"},
        {"time;a\n01.02.2024 10:00:00,25;7\n01.02.2024 10:00:01,75;8\n", "a @ 0 1.5 = 7 / 8"},
        {"stamp.sec,stamp.nanosec,a\n1700000000,900000000,7\n1700000001,0,8\n",
         "a @ 0 0.1 = 7 / 8"},
        {"frame_time,a\n0,7\n0.5,8\n", "a @ 0 0.5 = 7 / 8"},
        {"force\n1,5\n2,5\n", "force = 1.5 / 2.5"},
        {"time,a\n00:01.5,7\n00:02.0,8\n", "a @ 1.5 2 = 7 / 8"},
        {"Time (s) a\n0.5 7\n1.0 8\n", "a @ 0.5 1 = 7 / 8"},
        {"frame, face_id, timestamp, a\n1, 0, 0.000, 7\n2, 0, 0.040, 8\n", "a @ 0 0.04 = 7 / 8",
         "'face_id' (an id"},
        {"frame,timestamp,a\n1,0,7\n2,0,8\n4,0,9\n", "a # 0 1 3 = 7 / 8 / 9"},
        {"\"a\" \"b\"\n\"r1\" 7 1\n\"r2\" 8 2\n", "a,b = 7 1 / 8 2"},
        {"T,cycle time,a\n21,3,7\n20,2,8\n", "T,cycle time,a = 21 3 7 / 20 2 8"},
        {"time,a\n0,7\n20,8\n", "a @ 0 20 = 7 / 8", "--columns 'time=time:ms'"},
        {"time,a\n0,7\n20,8\n", "a @ 0 0.02 = 7 / 8", NULL, {{.columns = "time=time:ms"}}},
        {"5,0.5,7\n5,1,8\n", "@ 0.5 1 = 7 / 8", NULL, {{.columns = "time=2,skip=1"}}},
        {"time,a\n0,1\n0,2\n1,3\n1,4\n", "a @ 0 0.5 1 1.5 = 1 / 2 / 3 / 4", "spreading"},
        {"time,a\n0,1\n2,3\n1,2\n3,4\n", "a @ 0 1 2 3 = 1 / 2 / 3 / 4",
         "t.txt:4: rows are out of order"},
        {"time,a\n0,1\n1,2\n2,3\n50,4\n", "a @ 0 1 2 50 = 1 / 2 / 3 / 4", "t.txt:5: a gap of 47 s"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

TEST(headings_of_several_rows_and_tracks_name_the_columns) {
    const Case cases[] = {
        {"scorer,net7,net7,net7,net7\nbodyparts,paw,paw,nose,nose\ncoords,x,y,x,y\n0,1,2,3,4\n1,5,"
         "6,7,8\n",
         "paw x,paw y,nose x,nose y # 0 1 = 1 2 3 4 / 5 6 7 8"},
        {",paw,paw,nose,nose\n,x,y,x,y\nframe,,,,\n3,1,2,3,4\n4,5,6,7,8\n",
         "paw x,paw y,nose x,nose y # 3 4 = 1 2 3 4 / 5 6 7 8"},
        {"Trajectories\n100\n,,Toe,,Heel,\nFrame,Sub "
         "Frame,X,Y,X,Y\n,,mm,mm,mm,mm\n1,0,1,2,3,4\n2,0,5,6,7,8\n",
         "Toe X,Toe Y,Heel X,Heel Y # 0 1 = 1 2 3 4 / 5 6 7 8"},
        {"track,frame_idx,x\nleft,0,1\nright,0,2\nright,1,4\nleft,2,5\nright,2,6\n",
         "left x,right x # 0 1 2 = 1 2 / 1 4 / 5 6", "2 tracks"},
        {"track,frame,x\na,0,1\na,1,3\nb,0,2\nb,1,4\n", "a x,b x # 0 1 = 1 2 / 3 4"},
        {"time,quantity,value\n0,force,1\n0,speed,2\n1,force,3\n1,speed,4\n",
         "force value,speed value @ 0 1 = 1 2 / 3 4"},
        {"subject,a,note,on,label\n4,7,,TRUE,1\n4,8,fine,false,2\n", "a,on = 7 1 / 8 0",
         "'note' (text)"},
        {"time,a,load\n0,7,5%\n1,8,6%\n2,9,7%\n", "a @ 0 1 2 = 7 / 8 / 9", "text such as '7%'"},
        {"id,p_x,p_score\n4,7,1\n4,8,1\n",
         "id,p_x = 4 7 / 4 8",
         NULL,
         {{.columns = "keep=id,skip=*score"}}},
        {"T \xb0\x43,a\n1,2\n", "T \u00b0C,a = 1 2", NULL, {{.encoding = "latin1"}}},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

TEST(missing_values_keep_their_place) {
    const Case cases[] = {
        {"a,b\n1,2\n,\nNA,n/a\n3,\n5,6\n", "a,b = 1 2 / 1 2 / 1 2 / 3 2 / 5 6",
         "t.txt:3: 5 missing values"},
        {"a,b\n#DIV/0!,2\n3,#N/A\n5,6\n", "a,b = 3 2 / 3 2 / 5 6"},
        {"a,b\nnan,nan\n,\n3,inf\n5,6\n", "a,b = 3 6 / 3 6 / 3 6 / 5 6"},
        {"1,,3\n4,5,6\n", "= 1 5 3 / 4 5 6"},
        {"a\n1\n\"\"\n3\n", "a = 1 / 1 / 3"},
        {"a,b,c\n1,2,3\n4,5,6\n7,8,9\n1,2,3\n4,5", "a,b,c = 1 2 3 / 4 5 6 / 7 8 9 / 1 2 3",
         "t.txt:6: the last row is cut short"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

/* The values are what release 0.1.0 gives for these files. */
TEST(by_position_only_a_first_index_is_left_out) {
    const TextTableOptions old = {.by_position = true};
    const Case cases[] = {
        {"time,id,a\n0,4,7\n,,\n9,4,8\n", "= 4 7 / 4 8", NULL, old},
        {"Time (s),a\n0,7\n9,8\n", "= 0 7 / 9 8", NULL, old},
        {"time,a\ns,g\n0,7\n9,8\n", "= 0 7 / 9 8", NULL, old},
        {"frame, a\n1, 7\n2, 8\n", "= 1 7 / 2 8", NULL, {.by_position = true, .features = 2}},
        {"a,time\n7,0\n8,9\n", "= 7 0 / 8 9", NULL, old},
        {"# time,a\n0,7\n9,8\n", "= 0 7 / 9 8", NULL, old},
        {",0,1\n0,7,1\n1,8,2\n", "= 7 1 / 8 2", NULL, old},
        {"1,200\n3,400\n5,600\n", "= 1 3 5 / 200 400 600", NULL, {.transposed = true}},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

TEST(other_text_is_not_taken_for_a_table) {
    const char *texts[] = {"",
                           "Filmed in\n2024\nwith two cameras.\n",
                           "0 SIL\n1 pour\n",
                           "0,2.5,1 stir\n",
                           "recording,time,step\n1,0,stir\n",
                           "SIL\nSIL\npour\n",
                           "name,age,role\nA,31,cook\n"};
    for (size_t n = 0; n < G_N_ELEMENTS(texts); n++)
        assert_fails(
            text_table_headings_new(scratch_file("other.txt", texts[n]), (TextOptions){0}, &error),
            "other.txt has");
}

TEST(a_fault_is_named_by_line_and_cause) {
    const char *cases[][2] = {
        {"1 2\n3 1e99\n", "t.txt:2: column 2 holds '1e99', which is too large"},
        {"x,y\nERR,2\n4,5\n6,7\n", "t.txt:2: column 1 holds 'ERR', which is not a number"},
        {"1 2 3\n\n4 5\n6 7 8\n", "t.txt:3: this row has 2 columns but others have 3"},
        {"x\ty\n1,234\t0.5\n2\t1\n", "t.txt:2: a number here may be a fraction"},
        {"x \xb0,y\n1,2\n", "--encoding"},
        {"take,time,x\n1,0,5\n1,1,6\n2,0,7\n2,1,8\n", "t.txt:4: 'time' goes back here"},
        {"x,y\n1,2\n3,4,5\n1,2\n1,2\n1,2\n1,2\n1,2\n", "t.txt:3: this row has 3 columns"},
        {"frame,x\n0,1\n0,2\n1,3\n1,4\n", "several rows for one 'frame'"},
    };
    const char *said = NULL;
    for (size_t n = 0; n < G_N_ELEMENTS(cases); n++)
        assert_fails(describe(cases[n][0], (TextTableOptions){0}, &said, &error), cases[n][1]);
}

/* Whatever is missing, and wherever the time stands, each value that is there keeps its row. */
TEST(no_value_ever_moves) {
    Random random = random_seeded(3, 0);
    const char *const gaps[] = {"", "NA", "NaN", "#N/A", "null"};
    for (int trial = 0; trial < 200; trial++) {
        int rows = 6 + random_below(&random, 20), cols = 2 + random_below(&random, 4);
        int time_at = random_below(&random, cols + 2);
        char delimiter = ",;\t"[random_below(&random, 3)];
        g_autoptr(GString) text = g_string_new(NULL);
        bool present[26][6] = {0};
        for (int row = -1; row < rows; row++) {
            for (int c = 0; c <= cols; c++) {
                if (c == time_at)
                    g_string_append_printf(text, "%s%c",
                                           row < 0 ? "time" : text_of("%g", row / 4.0), delimiter);
                if (c == cols)
                    break;
                bool there =
                    row < 0 || (present[row][c] = row == rows - 1 || random_below(&random, 3));
                g_string_append_printf(text, "%s%c",
                                       row < 0 ? text_of("c%d", c)
                                       : there ? text_of("%d.5", 10 * row + c)
                                               : gaps[random_below(&random, 5)],
                                       delimiter);
            }
            text->str[text->len - 1] = '\n';
        }
        g_auto(TextTable) table = {0};
        assert_ok(text_table_read(scratch_file("t.txt", text->str), (TextTableOptions){0}, &table,
                                  &error));
        if (table.values.rows != rows || table.values.cols != cols)
            stop_test(__FILE__, __LINE__, "%d x %d from\n%s", table.values.rows, table.values.cols,
                      text->str);
        for (int i = 0; i < rows * cols; i++) {
            div_t at = div(i, cols);
            require(!present[at.quot][at.rem] ||
                    table.values.data[i] == 10.0F * (float)at.quot + (float)at.rem + 0.5F);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_one_table_however_it_was_saved),
        cmocka_unit_test(times_come_from_their_column_in_its_unit),
        cmocka_unit_test(headings_of_several_rows_and_tracks_name_the_columns),
        cmocka_unit_test(missing_values_keep_their_place),
        cmocka_unit_test(by_position_only_a_first_index_is_left_out),
        cmocka_unit_test(other_text_is_not_taken_for_a_table),
        cmocka_unit_test(a_fault_is_named_by_line_and_cause),
        cmocka_unit_test(no_value_ever_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
