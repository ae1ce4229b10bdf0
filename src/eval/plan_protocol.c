#include "eval/plan_protocol.h"

#include "base/random.h"
#include "math/quantile.h"

static const PlanProtocol PROTOCOLS[] = {
    {"pdpp", 3, false, 1},   /* Wang et al., 2023 */
    {"mgail", 2, true, 0.7}, /* Bi, Luo and Xu, 2021 */
};

/* An observation is at most this share of the median step, so that a step's two ends differ. */
static const double MOST_OF_A_STEP = 0.6;
static const double SHORTEST_SPAN = 1e-3;

const PlanProtocol *plan_protocol_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(PROTOCOLS); i++)
        if (g_strcmp0(PROTOCOLS[i].name, name) == 0)
            return &PROTOCOLS[i];
    return NULL;
}

bool plan_protocol_span(const PlanProtocol *protocol, const Segments *segments, double *span,
                        GError **error) {
    g_autofree double *durations = alloc_new(double, segments->count, error);
    if (!durations)
        return false;
    int count = 0;
    for (int i = 0; i < segments->count; i++)
        if (!segment_is_background(&segments->rows[i]))
            durations[count++] = segments->rows[i].end - segments->rows[i].start;
    double median = median_of(durations, count);
    *span = fmax(SHORTEST_SPAN, fmin(protocol->seconds, MOST_OF_A_STEP * median));
    return true;
}

typedef struct {
    int left, taken; /* recordings not yet visited, and chosen */
    int total;
} Draw;

static Draw *draw_of(GHashTable *draws, const GPtrArray *recordings, SegmentRun run) {
    int index = recordings_index(recordings, run.rows->recording);
    const char *task = index < 0 ? NULL : recordings_at(recordings, index)->task;
    char *key = (char *)(task ? task : "");
    if (!g_hash_table_contains(draws, key))
        g_hash_table_insert(draws, key, g_new0(Draw, 1));
    return g_hash_table_lookup(draws, key);
}

/* Selection sampling: each recording is taken with the chance wanted / left. */
Segments *plan_protocol_training_rows(const PlanProtocol *protocol, const Segments *segments,
                                      const GPtrArray *recordings, uint64_t seed, GError **error) {
    g_autoptr(GHashTable) draws = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        Draw *draw = draw_of(draws, recordings, run);
        draw->left = ++draw->total;
    }
    g_autoptr(Segments) chosen = segments_new();
    Random random = random_seeded(seed, 0);
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        Draw *draw = draw_of(draws, recordings, run);
        int wanted = (int)lround(protocol->trained_share * draw->total) - draw->taken;
        if (random_below(&random, draw->left--) >= wanted)
            continue;
        draw->taken++;
        for (int i = 0; i < run.count; i++)
            if (!segments_add(chosen, run.rows[i], error))
                return NULL;
    }
    return g_steal_pointer(&chosen);
}
