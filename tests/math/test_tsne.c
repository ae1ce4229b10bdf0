#include "math/linear.h"
#include "math/tsne.h"
#include "support/support.h"

TEST(each_point_gets_as_many_neighbours_as_the_perplexity) {
    /* On a ring all points are alike, so a row of P is the conditional one over their number. */
    enum { COUNT = 60 };
    g_auto(Matrix) ring = {0}, affinities = {0};
    assert_ok(matrix_alloc(&ring, COUNT, 2, &error) &&
              matrix_alloc(&affinities, COUNT, COUNT, &error));
    for (int i = 0; i < COUNT; i++) {
        matrix_row(ring, i)[0] = (float)(1000 * cos(2 * G_PI * i / COUNT));
        matrix_row(ring, i)[1] = (float)(1000 * sin(2 * G_PI * i / COUNT));
    }
    tsne_affinities(ring, 12, affinities);
    double entropy = 0, sum = 0;
    for (int j = 0; j < COUNT; j++) {
        double chance = COUNT * affinities.data[j];
        sum += chance;
        entropy -= chance > 0 ? chance * log(chance) : 0;
    }
    assert_near(sum, 1, 1e-4);
    assert_near(exp(entropy), 12, 0.01);
}

static double divergence(Matrix affinities, Matrix map) {
    double total = 0, cross = 0;
    for (int i = 0; i < map.rows; i++)
        for (int j = 0; j < map.rows; j++) {
            double w =
                1 / (1.0 + vector_squared_distance(matrix_row(map, i), matrix_row(map, j), 2));
            total += i == j ? 0 : w;
            cross -= matrix_row(affinities, i)[j] * log(w);
        }
    return cross + log(total);
}

TEST(the_gradient_agrees_with_finite_differences) {
    Random random = random_seeded(1, 0);
    g_auto(Matrix) points = random_matrix(&random, 12, 5), map = random_matrix(&random, 12, 2);
    g_auto(Matrix) affinities = {0}, gradient = {0};
    assert_ok(matrix_alloc(&affinities, 12, 12, &error) && matrix_alloc(&gradient, 12, 2, &error));
    tsne_affinities(points, 3, affinities);
    tsne_gradient(affinities, 1, map, gradient);
    for (size_t i = 0; i < matrix_size(map); i++) {
        float value = map.data[i], step = 0.01F;
        map.data[i] = value + step;
        double above = divergence(affinities, map);
        map.data[i] = value - step;
        assert_near(gradient.data[i], (above - divergence(affinities, map)) / (2 * step), 1e-4);
        map.data[i] = value;
    }
}

TEST(clusters_that_no_plane_can_separate_stay_apart) {
    enum { CLUSTERS = 8, COUNT = 120 };
    Random random = random_seeded(2, 0);
    g_auto(Matrix) points = random_matrix(&random, COUNT, CLUSTERS), map = {0};
    for (int i = 0; i < COUNT; i++)
        matrix_row(points, i)[i % CLUSTERS] += 10;
    Job job = {0};
    assert_ok(tsne_map(points, &map, &job, &error));
    for (int i = 0; i < COUNT; i++) {
        float nearness[COUNT];
        for (int j = 0; j < COUNT; j++)
            nearness[j] = j == i
                              ? -INFINITY
                              : -vector_squared_distance(matrix_row(map, i), matrix_row(map, j), 2);
        assert_int_equal(vector_argmax(nearness, COUNT) % CLUSTERS, i % CLUSTERS);
    }
}

TEST(one_point_and_identical_points_give_a_finite_map) {
    for (int count = 1; count < 6; count++) {
        g_auto(Matrix) points = {0}, map = {0};
        Job job = {0};
        assert_ok(matrix_alloc(&points, count, 1, &error) && tsne_map(points, &map, &job, &error));
        assert_near(vector_dot(map.data, map.data, 2 * count), 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_point_gets_as_many_neighbours_as_the_perplexity),
        cmocka_unit_test(the_gradient_agrees_with_finite_differences),
        cmocka_unit_test(clusters_that_no_plane_can_separate_stay_apart),
        cmocka_unit_test(one_point_and_identical_points_give_a_finite_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
