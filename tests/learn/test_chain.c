/* The exact parts of the HMM, against brute force. */
#include "learn/hmm/chain.h"
#include "learn/hmm/regroup.h"
#include "learn/hmm/vote.h"
#include "math/linear.h"
#include "support/support.h"

#include <math.h>

/* The states fill one vector and a part of the next. */
enum { STATES = 5, STAGES = 3, WIDTH = STATES * STAGES, CELLS = 4 };

/* The weight of going from one column to another by ending a visit, and by not ending it. */
static double by_exit(StagedChain chain, int from, int to, float boundary) {
    double share = from / STATES == STAGES - 1 ? 1 : CHAIN_EARLY_EXIT;
    return to < STATES ? share * boundary * chain.leave[from % STATES] *
                             matrix_row(chain.next, from % STATES)[to]
                       : 0;
}

static double within_visit(StagedChain chain, int from, int to) {
    double leave = chain.leave[from % STATES];
    return to == from ? 1 - leave : to == from + STATES ? leave : 0;
}

static Matrix random_weights(Random *random, int rows, int cols) {
    Matrix weights = random_matrix(random, rows, cols);
    for (size_t i = 0; i < matrix_size(weights); i++)
        weights.data[i] = 1 / (1 + expf(weights.data[i]));
    return weights;
}

TEST(the_posterior_and_the_moves_are_sums_over_all_paths) {
    for (int seed = 0; seed < 3; seed++) {
        Random random = random_seeded((uint64_t)seed, 0);
        g_auto(Matrix) next = random_weights(&random, STATES, STATES);
        g_auto(Matrix) other = random_weights(&random, 4, MAX(STATES, CELLS));
        g_auto(Matrix) scores = random_matrix(&random, CELLS, WIDTH);
        StagedChain chain = {STAGES, next, other.data, matrix_row(other, 1), matrix_row(other, 2)};
        const float *boundary = matrix_row(other, 3);

        double sum = 0, wanted[CELLS][WIDTH] = {0}, wanted_moves[STATES * STATES] = {0};
        for (int code = 0; code < (int)pow(WIDTH, CELLS); code++) {
            int path[CELLS];
            for (int t = 0, rest = code; t < CELLS; t++, rest /= WIDTH)
                path[t] = rest % WIDTH;
            int last = path[CELLS - 1];
            double exits[CELLS] = {0};
            double weight = chain.start[path[0] % STATES] * chain.end[last % STATES] *
                            (path[0] < STATES ? 1 : CHAIN_PART_VISIT) *
                            (last >= WIDTH - STATES ? 1 : CHAIN_PART_VISIT);
            for (int t = 0; t < CELLS; t++) {
                weight *= expf(matrix_row(scores, t)[path[t]]);
                if (t == 0)
                    continue;
                double ending = by_exit(chain, path[t - 1], path[t], boundary[t]);
                double both = ending + within_visit(chain, path[t - 1], path[t]);
                weight *= both;
                exits[t] = ending > 0 ? ending / both : 0;
            }
            sum += weight;
            for (int t = 0; t < CELLS; t++) {
                wanted[t][path[t]] += weight;
                if (t > 0)
                    wanted_moves[path[t - 1] % STATES * STATES + path[t] % STATES] +=
                        weight * exits[t];
            }
        }

        float moves[STATES * STATES] = {0};
        double total = 0;
        assert_ok(chain_posterior(chain, scores, boundary, moves, &total, &error));
        assert_near(total, log(sum), 1e-3);
        for (int i = 0; i < CELLS * WIDTH; i++)
            assert_near(scores.data[i], wanted[i / WIDTH][i % WIDTH] / sum, 1e-4);
        for (int i = 0; i < STATES * STATES; i++)
            assert_near(moves[i], wanted_moves[i] / sum, 1e-4);
    }
}

/* Three recordings of 12 cells, in which label k lies near the look of kind[k]. */
static Corpus corpus_of_kinds(const int kind[6], int labels[36]) {
    Corpus corpus = {.looks = 4, .length = 10};
    Random random = random_seeded(0, 0);
    assert_ok(corpus_alloc(&corpus, (int[]){12, 12, 12}, 3, 4, &error));
    corpus_split_equally(&corpus, 6, labels);
    for (int t = 0; t < 36; t++)
        for (int c = 0; c < 4; c++)
            matrix_row(corpus.values, t)[c] =
                (float)((c == kind[labels[t]]) + 0.05 * random_normal(&random));
    return corpus;
}

TEST(the_share_is_what_the_other_recordings_means_take_away) {
    int labels[36];
    g_auto(Corpus) corpus = corpus_of_kinds((int[]){0, 1, 2, 3, 0, 1}, labels);
    double before = 0, after = 0, share = 0;
    for (int t = 0; t < 36; t++) {
        float mean[4] = {0}, *cell = matrix_row(corpus.values, t);
        for (int other = 0; other < 36; other++) /* four cells, and the prior's one at zero */
            if (other / 12 != t / 12 && labels[other] == labels[t])
                vector_add_scaled(mean, 0.2F, matrix_row(corpus.values, other), 4);
        before += vector_dot(cell, cell, 4);
        after += vector_squared_distance(cell, mean, 4);
    }
    assert_ok(held_out_share(&corpus, corpus.values, labels, 6, &share, &error));
    assert_near(share, 1 - after / before, 1e-5);
}

TEST(merging_joins_the_states_that_look_alike) {
    const int anywhere[] = {0, 1, 2, 1, 0, 2}, in_a_row[] = {0, 1, 1, 1, 2, 2};
    int labels[36];
    g_auto(Corpus) mixed = corpus_of_kinds(anywhere, labels);
    assert_ok(merge_states(&mixed, labels, 6, 3, &error));
    for (int a = 0; a < 12; a++)
        for (int b = 0; b < 12; b++)
            assert_int_equal(labels[a] == labels[b], anywhere[a / 2] == anywhere[b / 2]);
    g_auto(Corpus) row = corpus_of_kinds(in_a_row, labels);
    assert_ok(merge_neighbours(&row, labels, 6, 3, &error));
    for (int t = 0; t < 36; t++)
        assert_int_equal(labels[t], in_a_row[t % 12 / 2]);
}

TEST(a_vote_sees_through_numbering_and_outweighs_single_faults) {
    const int votes[] = {0,      0, 1, 1, 1, 1, 2, 2, 2, /**/ 1, 1, 1, 2, 2, 2, 2, 0, 0,
                         /**/ 2, 2, 2, 0, 0, 1, 1, 1, 1};
    int labels[9];
    assert_ok(vote_on_labels(votes, 3, 9, 3, labels, &error));
    for (int t = 1; t < 9; t++)
        assert_int_equal(labels[t] == labels[t - 1], t % 3 != 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_posterior_and_the_moves_are_sums_over_all_paths),
        cmocka_unit_test(the_share_is_what_the_other_recordings_means_take_away),
        cmocka_unit_test(merging_joins_the_states_that_look_alike),
        cmocka_unit_test(a_vote_sees_through_numbering_and_outweighs_single_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
