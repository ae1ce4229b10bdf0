#include "math/distances.h"
#include "math/kmeans.h"
#include "math/linear.h"
#include "math/subset.h"
#include "support/support.h"

#include <math.h>

enum { CLUSTERS = 4, ROWS = 200 };

/* Row i lies near 10 times the unit vector i % CLUSTERS. */
static Matrix blobs(Random *random) {
    Matrix rows = random_matrix(random, ROWS, CLUSTERS);
    for (int i = 0; i < ROWS; i++)
        matrix_row(rows, i)[i % CLUSTERS] += 10;
    return rows;
}

TEST(kmeans_finds_the_mean_of_each_blob) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) rows = blobs(&random), centres = random_matrix(&random, CLUSTERS, CLUSTERS);
    assert_ok(kmeans_fit(centres, rows, 5, &random, &error));
    float means[CLUSTERS * CLUSTERS];
    matrix_mean_row((Matrix){ROWS / CLUSTERS, CLUSTERS * CLUSTERS, rows.data}, means);
    int found = 0;
    for (int k = 0; k < CLUSTERS; k++) {
        const float *centre = matrix_row(centres, k);
        int blob = vector_argmax(centre, CLUSTERS);
        assert_near(vector_squared_distance(centre, means + blob * CLUSTERS, CLUSTERS), 0, 1e-8);
        found |= 1 << blob;
    }
    assert_int_equal(found, (1 << CLUSTERS) - 1);
}

TEST(the_subset_holds_each_blobs_most_central_row) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) rows = blobs(&random), chosen = random_matrix(&random, CLUSTERS, CLUSTERS);
    assert_ok(subset_select(chosen, rows, &error));
    int found = 0;
    for (int k = 0; k < CLUSTERS; k++) {
        int blob = vector_argmax(matrix_row(chosen, k), CLUSTERS);
        float sums[ROWS / CLUSTERS] = {0};
        for (int i = blob; i < ROWS; i += CLUSTERS)
            for (int j = blob; j < ROWS; j += CLUSTERS)
                sums[i / CLUSTERS] +=
                    vector_squared_distance(matrix_row(rows, i), matrix_row(rows, j), CLUSTERS);
        int central = blob + CLUSTERS * strided_argmin(sums, ROWS / CLUSTERS, 1);
        assert_memory_equal(matrix_row(chosen, k), matrix_row(rows, central),
                            CLUSTERS * sizeof(float));
        found |= 1 << blob;
    }
    assert_int_equal(found, (1 << CLUSTERS) - 1);
}

TEST(centres_repeat_when_rows_run_out) {
    Random random = random_seeded(1, 0);
    float rows[] = {2, 2}, centres[3] = {0};
    assert_ok(kmeans_fit((Matrix){3, 1, centres}, (Matrix){2, 1, rows}, 2, &random, &error));
    assert_ok(fuzzy_cmeans_refine((Matrix){3, 1, centres}, (Matrix){2, 1, rows}, 2, &error));
    for (int k = 0; k < 3; k++)
        assert_near(centres[k], 2, 1e-6);
}

TEST(memberships_go_by_inverse_squared_distance) {
    float rows[] = {1, 0}, centres[] = {0, 3}, memberships[4];
    fuzzy_memberships((Matrix){2, 2, memberships}, (Matrix){2, 1, rows}, (Matrix){2, 1, centres},
                      2);
    assert_near(memberships[0], 0.8, 1e-6);
    assert_near(memberships[1], 0.2, 1e-6);
    assert_near(memberships[2], 1, 1e-6);
}

TEST(fuzzy_centres_are_means_weighted_by_squared_membership) {
    float rows[] = {0, 1, 2, 6, 7, 9}, centres[] = {3, 4}, memberships[12];
    Matrix all = {6, 1, rows}, found = {2, 1, centres};
    assert_ok(fuzzy_cmeans_refine(found, all, 2, &error));
    fuzzy_memberships((Matrix){6, 2, memberships}, all, found, 2);
    for (int k = 0; k < 2; k++) {
        double sum = 0, total = 0;
        for (int i = 0; i < 6; i++) {
            total += pow(memberships[2 * i + k], 2);
            sum += pow(memberships[2 * i + k], 2) * rows[i];
        }
        assert_near(centres[k], sum / total, 1e-2);
    }
    assert_true(centres[0] < 2 && centres[1] > 6);
}

TEST(distances_match_those_taken_one_at_a_time) {
    Random random = random_seeded(2, 0);
    g_auto(Matrix) a = random_matrix(&random, 5, 9), b = random_matrix(&random, 3, 9),
                   found = random_matrix(&random, 5, 3);
    squared_distances(found, a, b);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < b.rows; j++)
            assert_near(matrix_row(found, i)[j],
                        vector_squared_distance(matrix_row(a, i), matrix_row(b, j), 9), 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kmeans_finds_the_mean_of_each_blob),
        cmocka_unit_test(the_subset_holds_each_blobs_most_central_row),
        cmocka_unit_test(centres_repeat_when_rows_run_out),
        cmocka_unit_test(memberships_go_by_inverse_squared_distance),
        cmocka_unit_test(fuzzy_centres_are_means_weighted_by_squared_membership),
        cmocka_unit_test(distances_match_those_taken_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
