#include "plan/ordering.h"
#include "support/support.h"

static double earnings(OrderScores scores, const int *order) {
    double sum = 0;
    for (int j = 1; j < scores.next.rows; j++) {
        sum += matrix_row(scores.next, order[j - 1])[order[j]];
        for (int i = 0; i < j; i++)
            sum += matrix_row(scores.before, order[i])[order[j]];
    }
    return sum;
}

static double best_of_all(OrderScores scores, int *order, int place) {
    int goal = scores.next.rows - 1;
    double best = place >= goal ? earnings(scores, order) : -INFINITY;
    for (int i = place; i < goal; i++) {
        int member = order[i];
        order[i] = order[place];
        order[place] = member;
        best = fmax(best, best_of_all(scores, order, place + 1));
        order[place] = order[i];
        order[i] = member;
    }
    return best;
}

TEST(no_order_earns_more_than_the_one_that_is_found) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < 64; trial++) {
        int count = 2 + trial % 8, order[9], all[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
        g_auto(Matrix) next = random_matrix(&random, count, count), distance = {0};
        g_auto(Matrix) before = random_matrix(&random, count, count);
        assert_ok(matrix_alloc(&distance, count, count, &error));
        OrderScores scores = {next, before, distance};
        assert_ok(order_find(scores, order, &error));
        assert_near(earnings(scores, order), best_of_all(scores, all, 1), 1e-9);
    }
}

/* Members lie on a line in a shuffled order. With `scored`, only the scores show it. */
static void check_line(int count, bool scored) {
    Random random = random_seeded(count, 0);
    g_autofree int *place = g_new(int, count), *order = g_new(int, count);
    for (int i = 0; i < count; i++)
        place[i] = i;
    random_shuffle(&random, place + 1, count - 2);
    g_auto(Matrix) next = {0}, before = {0}, distance = {0};
    assert_ok(matrix_alloc(&next, count, count, &error) &&
              matrix_alloc(&before, count, count, &error) &&
              matrix_alloc(&distance, count, count, &error));
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            int ahead = place[j] - place[i];
            matrix_row(distance, i)[j] = scored ? 1 : (float)abs(ahead);
            /* Skipping a member tempts, so a greedy order is wrong. */
            if (scored && ahead > 0) {
                matrix_row(next, i)[j] = ahead == 1 ? 1 : ahead == 2 ? 1.3F : 0;
                matrix_row(before, i)[j] = ahead == 1 ? 0.1F : 3;
            }
        }
    OrderScores scores = {next, before, distance};
    assert_ok(order_find(scores, order, &error));
    for (int i = 0; i < count; i++)
        assert_int_equal(place[order[i]], i);
}

TEST(distance_breaks_ties) {
    check_line(8, false);
    check_line(EXACT_ORDER_SIZE + 2, false);
}

TEST(a_set_too_large_for_exact_search_is_still_put_in_order) {
    check_line(EXACT_ORDER_SIZE + 3, false);
    check_line(60, false);
    check_line(60, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_order_earns_more_than_the_one_that_is_found),
        cmocka_unit_test(distance_breaks_ties),
        cmocka_unit_test(a_set_too_large_for_exact_search_is_still_put_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
