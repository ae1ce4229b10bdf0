#include "support/support.h"

#include "base/files.h"
#include "formats/npy.h"

#include <string.h>

static const char *npy_fixture(const char *name) {
    return fixture(text_of("npy/%s.npy", name));
}

TEST(reads_every_type_and_order_that_numpy_writes) {
    const char *names[] = {"half",    "float",        "double-big-endian",  "short",    "long",
                           "fortran", "batch-of-one", "fortran-three-axes", "version-2"};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        g_auto(Matrix) table = {0}, turned = {0};
        int rows = 0, cols = 0;
        assert_ok(npy_shape(npy_fixture(names[n]), &rows, &cols, &error));
        assert_ok(npy_read(npy_fixture(names[n]), false, &table, &error));
        assert_ok(npy_read(npy_fixture(names[n]), true, &turned, &error));
        require(rows == 4 && cols == 6 && table.rows == 4 && table.cols == 6);
        require(turned.rows == 6 && turned.cols == 4);
        for (int i = 0; i < 24; i++) {
            assert_near(table.data[i], i - 5, 0);
            assert_near(matrix_row(turned, i % 6)[i / 6], i - 5, 0);
        }
    }
}

TEST(writes_the_same_bytes_as_numpy) {
    g_auto(Matrix) table = {0};
    assert_ok(npy_read(npy_fixture("float"), false, &table, &error));
    assert_ok(npy_write(scratch("again.npy"), table, &error));
    assert_done(run("cmp", npy_fixture("float"), scratch("again.npy")));
}

TEST(a_table_longer_than_one_chunk_comes_back_unchanged) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) table = random_matrix(&random, 301, 47), again = {0};
    assert_ok(npy_write(scratch("long.npy"), table, &error));
    assert_ok(npy_read(scratch("long.npy"), false, &again, &error));
    assert_memory_equal(table.data, again.data, matrix_size(table) * sizeof(float));
}

TEST(says_what_is_wrong_and_where) {
    Matrix none = {0};
    assert_fails(npy_read(npy_fixture("pickled"), false, &none, &error), "allow_pickle=True");
    assert_fails(npy_read(npy_fixture("complex"), false, &none, &error), "astype('float32')");
    assert_fails(npy_read(npy_fixture("nan"), false, &none, &error),
                 "nan.npy has NaN in row 2, column 3");
    assert_fails(npy_read(npy_fixture("huge"), false, &none, &error), "too large value in row 2");
    assert_fails(npy_read(scratch_file("a.npy", "PK\3\4 an archive"), false, &none, &error),
                 ".npz");
    assert_fails(npy_read(scratch_file("b.npy", ""), false, &none, &error), "not a NumPy file");
}

static const char *with_shape(const char *shape) {
    char bytes[256] = "\x93NUMPY\1\0\xf6";
    g_snprintf(bytes + 10, 246, "{'descr': '<f4', 'fortran_order': False, 'shape': %s}", shape);
    assert_ok(file_write(scratch("shape.npy"), bytes, sizeof bytes, &error));
    return scratch("shape.npy");
}

TEST(a_header_cannot_ask_for_more_than_the_file_holds) {
    Matrix none = {0};
    assert_fails(npy_read(with_shape("(2000000, 65536)"), false, &none, &error), "cut short");
    assert_fails(npy_read(with_shape("(99999999999999999999, 2)"), false, &none, &error), "limit");
    assert_fails(npy_read(with_shape("(2, 70000, 70000, 70000)"), false, &none, &error), "limit");
    assert_fails(npy_read(with_shape("(0, 3)"), false, &none, &error), "no table");
    assert_fails(npy_read(with_shape("()"), false, &none, &error), "no table");
    assert_fails(npy_read(with_shape("(-1, 3)"), false, &none, &error), "damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_type_and_order_that_numpy_writes),
        cmocka_unit_test(writes_the_same_bytes_as_numpy),
        cmocka_unit_test(a_table_longer_than_one_chunk_comes_back_unchanged),
        cmocka_unit_test(says_what_is_wrong_and_where),
        cmocka_unit_test(a_header_cannot_ask_for_more_than_the_file_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
