#include "support/support.h"

#include "eval/steps.h"
#include "support/segment_rows.h"

typedef enum { MATCHED, BY_NAME, EACH, POOLED } Protocol;

static json_t *score(const Segments *predicted, const Segments *truth, Protocol protocol) {
    RunPair pairs[8];
    int count = 0;
    for (SegmentRun run = {0}; segments_next_run(truth, &run);)
        pairs[count++] = (RunPair){segments_of(predicted, run.rows->recording), run};
    json_t *scores = NULL;
    assert_ok((scores = protocol < EACH
                            ? steps_score_task(pairs, count, protocol == BY_NAME, &error)
                            : steps_score_each(pairs, count, protocol == POOLED, &error)));
    return scores;
}

static double metric(const char *name, const char *predicted, const char *truth,
                     Protocol protocol) {
    g_autoptr(Segments) ours = segments_from(predicted), theirs = segments_from(truth);
    g_autoptr(json_t) scores = score(ours, theirs, protocol);
    return json_get_number(scores, name);
}

enum { CLASSES = 4, RECORDINGS = 3, SECONDS = 40 };

/* Rows of whole seconds, with overlaps and gaps. Class 0 is background, and -1 lies outside. */
static Segments *random_rows(Random *random, int frames[RECORDINGS][SECONDS], bool with_span) {
    Segments *segments = segments_new();
    for (int r = 0; r < RECORDINGS; r++) {
        int last = 0;
        for (int t = 0; t < SECONDS; t++)
            frames[r][t] = with_span ? -1 : 0;
        for (int start = random_below(random, 4); start < SECONDS;
             start += 1 + random_below(random, 6)) {
            int length = 1 + random_below(random, 7), end = MIN(SECONDS, start + length),
                class = 1 + random_below(random, CLASSES - 1);
            assert_ok(segments_add(
                segments, (Segment){text_of("%d", r), start, end, text_of("%d", class), NAN},
                &error));
            for (int t = last ? last : start; t < end; t++)
                frames[r][t] = t < start ? 0 : class;
            last = MAX(last, end);
        }
    }
    return segments;
}

static int best_matching(int shared[CLASSES][CLASSES], int found, int taken) {
    int best = 0;
    for (int real = 0; found < CLASSES && real < CLASSES; real++) {
        int sum = taken >> real & 1
                      ? 0
                      : shared[found][real] + best_matching(shared, found + 1, taken | 1 << real);
        best = MAX(best, sum);
    }
    return best;
}

TEST(mof_and_miou_equal_a_count_of_frames) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < 100; trial++) {
        int ours[RECORDINGS][SECONDS], theirs[RECORDINGS][SECONDS], shared[CLASSES][CLASSES] = {0};
        int found[CLASSES] = {0}, real[CLASSES] = {0}, all = 0, right = 0, classes = 0;
        g_autoptr(Segments) predicted = random_rows(&random, ours, false),
                            truth = random_rows(&random, theirs, true);
        for (int i = 0; i < RECORDINGS * SECONDS; i++) {
            int a = ours[i / SECONDS][i % SECONDS], b = theirs[i / SECONDS][i % SECONDS];
            if (b >= 0) {
                shared[a][b]++;
                found[a]++;
                real[b]++;
                all++;
            }
        }
        double iou = 0;
        for (int k = 0; k < CLASSES; k++) {
            right += shared[k][k];
            classes += real[k] > 0;
            iou += real[k] ? (double)shared[k][k] / (found[k] + real[k] - shared[k][k]) : 0;
        }
        g_autoptr(json_t) matched = score(predicted, truth, MATCHED),
                          named = score(predicted, truth, BY_NAME);
        assert_near(json_get_number(matched, "mof"), 100.0 * best_matching(shared, 0, 0) / all,
                    1e-6);
        assert_near(json_get_number(named, "mof"), 100.0 * right / all, 1e-6);
        assert_near(json_get_number(named, "miou"), 100 * iou / classes, 1e-6);
    }
}

TEST(a_true_segment_is_found_only_once) {
    /* Both halves of the first step fit it, and the blip between them fits nothing. */
    const char *predicted = "a 0 4 x; a 4 5 y; a 5 10 x; a 10 20 y",
               *truth = "a 0 10 pour; a 10 20 stir";
    assert_near(metric("f1_25", predicted, truth, MATCHED), 200.0 * 2 / 6, 1e-6);
    assert_near(metric("f1_50", "a 0 4 x; a 4 20 y", truth, MATCHED), 200.0 * 1 / 4, 1e-6);
    assert_near(metric("f1_10", predicted, truth, BY_NAME), 0, 0);
}

TEST(a_rounding_gap_is_no_segment) {
    assert_near(metric("f1_25", "a 0 4.999 x; a 5 10 x", "a 0 10 pour", MATCHED), 100, 1e-6);
}

TEST(only_egoprocel_lets_a_step_change_its_meaning) {
    const char *predicted = "a 0 1 x; a 1 2 y; b 0 1 y; b 1 2 x",
               *truth = "a 0 1 pour; a 1 2 stir; b 0 1 pour; b 1 2 stir";
    assert_near(metric("mof", predicted, truth, MATCHED), 50, 1e-6);
    assert_near(metric("f1", predicted, truth, EACH), 100, 1e-6);
}

TEST(egoprocel_averages_or_pools_the_matched_classes) {
    /* x is pour (5 of 5 s, of 6 predicted) and y the background (3 of 4 s, of 4); stir is left out.
     */
    const char *predicted = "a 0 6 x; a 6 10 y", *truth = "a 0 5 pour; a 7 8 stir";
    double precision = (5.0 / 6 + 3.0 / 4) / 2, recall = (1 + 3.0 / 4) / 2;
    assert_near(metric("precision", predicted, truth, EACH), 100 * precision, 1e-6);
    assert_near(metric("recall", predicted, truth, EACH), 100 * recall, 1e-6);
    assert_near(metric("f1", predicted, truth, EACH),
                200 * precision * recall / (precision + recall), 1e-6);
    assert_near(metric("iou", predicted, truth, EACH), 100 * (5.0 / 6 + 3.0 / 5) / 2, 1e-6);
    assert_near(metric("recall", predicted, truth, POOLED), 100 * 8.0 / 9, 1e-6);
    assert_near(metric("iou", predicted, truth, POOLED), 100 * 8.0 / 11, 1e-6);
}

TEST(labels_that_cover_no_time_are_refused) {
    g_autoptr(Segments) instant = segments_from("a 1 1 pour");
    RunPair pair = {.truth = segments_of(instant, "a")};
    assert_fails(steps_score_task(&pair, 1, false, &error), "cover no time");
    assert_fails(steps_score_each(&pair, 1, false, &error), "cover no time");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mof_and_miou_equal_a_count_of_frames),
        cmocka_unit_test(a_true_segment_is_found_only_once),
        cmocka_unit_test(a_rounding_gap_is_no_segment),
        cmocka_unit_test(only_egoprocel_lets_a_step_change_its_meaning),
        cmocka_unit_test(egoprocel_averages_or_pools_the_matched_classes),
        cmocka_unit_test(labels_that_cover_no_time_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
