#include "math/student.h"
#include "support/support.h"

/* From the printed tables of Student's t. */
TEST(it_matches_the_tables) {
    assert_near(student_two_sided(0.95, 1), 12.706, 1e-3);
    assert_near(student_two_sided(0.95, 2), 4.303, 1e-3);
    assert_near(student_two_sided(0.95, 7), 2.365, 1e-3);
    assert_near(student_two_sided(0.99, 10), 3.169, 1e-3);
    assert_near(student_two_sided(0.90, 30), 1.697, 1e-3);
    assert_near(student_two_sided(0.95, 100000), 1.960, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_matches_the_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
