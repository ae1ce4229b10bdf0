#include "support/support.h"

#include "formats/text_table.h"

TEST(reads_one_table_however_it_was_saved) {
    const char *texts[] = {
        "1.5 -2 3\n4 5e-1 6\n",
        "   1.5   -2.0    3\n   4.0    0.5    6  \n\n",
        "1.5,-2,3\r\n4,.5,6",
        "1.5, -2, 3,\r4, 0.5, 6,\r",
        "\ufeff1,5;-2;3\n4;0,5;6\n",
        "1,5\t-2\t3\n4\t0,5\t6\n",
        "\"1,5\",\"-2\",\"3\"\n\"4\",\"0,5\",\"6\"\n",
        "# made by savetxt\n1.5 -2 3\n# a pause\n4 0.5 6\n",
        "Sensors, 2024\n\nx,y,z\n1.5,-2,3\n,,\n4,0.5,6\n",
        "2024\nx,y,z\n1.5,-2,3\n4,0.5,6\n",
        ",0,1,2\n0,1.5,-2,3\n1,4,0.5,6\n",
        "0,1,2\n1.5,-2,3\n4,0.5,6\n",
        "Time;x;y;z\n12:00:01;1,5;-2;3\n12:00:02;4;0,5;6\n",
    };
    const float wanted[] = {1.5F, -2, 3, 4, 0.5F, 6};
    for (size_t n = 0; n < G_N_ELEMENTS(texts); n++) {
        const char *path = scratch_file(text_of("table-%zu.txt", n), texts[n]);
        g_auto(Matrix) table = {0};
        assert_true(text_table_recognise(path));
        assert_ok(text_table_read(path, false, &table, &error));
        assert_string_equal(text_of("%zu: %d x %d", n, table.rows, table.cols),
                            text_of("%zu: 2 x 3", n));
        assert_memory_equal(table.data, wanted, sizeof wanted);
    }
}

TEST(commas_between_integers_separate_columns) {
    g_auto(Matrix) table = {0};
    assert_ok(
        text_table_read(scratch_file("a.csv", "1,200\n3,400\n5,600\n"), true, &table, &error));
    const float wanted[] = {1, 3, 5, 200, 400, 600};
    assert_int_equal(table.rows, 2);
    assert_memory_equal(table.data, wanted, sizeof wanted);
}

TEST(other_text_is_not_taken_for_a_table) {
    const char *texts[] = {"", "Filmed in\n2024\nwith two cameras.\n", "0 SIL\n1 pour\n",
                           "recording,start,end,step\n1,0,2.5,stir\n", "SIL\nSIL\npour\n"};
    for (size_t n = 0; n < G_N_ELEMENTS(texts); n++)
        assert_false(text_table_recognise(scratch_file("other.txt", texts[n])));
}

TEST(a_fault_is_named_by_line_and_column) {
    const char *cases[][2] = {
        {"1 2\n3 nan\n", "bad.txt:2: column 2 holds 'nan', which is NaN"},
        {"1 2\n3 1e99\n", "bad.txt:2: column 2 holds '1e99', which is infinite"},
        {"1,,3\n4,5,6\n", "bad.txt:1: column 2 holds ''"},
        {"x,y\n,2\n4,5\n", "bad.txt:2: column 1 holds ''"},
        {"x,y\nNA,2\n4,5\n", "bad.txt:2: column 1 holds 'NA'"},
        {"x,y\n1,\n4,5\n", "bad.txt:2: this row has 1"},
        {"1 2 3\n\n4 5\n", "bad.txt:3: this row has 2 columns but others have 3"},
    };
    Matrix none = {0};
    for (size_t n = 0; n < G_N_ELEMENTS(cases); n++)
        assert_fails(text_table_read(scratch_file("bad.txt", cases[n][0]), false, &none, &error),
                     cases[n][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_one_table_however_it_was_saved),
        cmocka_unit_test(commas_between_integers_separate_columns),
        cmocka_unit_test(other_text_is_not_taken_for_a_table),
        cmocka_unit_test(a_fault_is_named_by_line_and_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
