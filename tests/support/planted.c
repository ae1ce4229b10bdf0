#include "support/planted.h"

#include "learn/learn.h"

#include <math.h>

static void plant(Matrix *features, Labelling *truth, float drift, Random *random) {
    int ends[PLANTED_STEPS], rows = 0;
    for (int k = 0; k < PLANTED_STEPS; k++)
        ends[k] = rows += 10 + random_below(random, 30);
    *features = random_matrix(random, rows, PLANTED_COLUMNS);
    g_auto(Matrix) phases = random_matrix(random, 1, PLANTED_COLUMNS);
    assert_ok(labelling_alloc(truth, rows, &error));
    for (int t = 0, k = 0; t < rows; t++) {
        k += k < PLANTED_STEPS - 1 && t == ends[k];
        truth->step[t] = k;
        float *row = matrix_row(*features, t);
        for (int c = 0; c < PLANTED_COLUMNS; c++) {
            float wander = sinf((float)(t * c) / 40 + 10 * phases.data[c]);
            row[c] = row[c] / 2 + (c < PLANTED_STEPS ? 3 * (float)(c == k) : drift * wander);
        }
    }
}

Planted planted_new(float drift) {
    Planted planted = {0};
    Random random = random_seeded(7, 0);
    for (int i = 0; i < PLANTED_COUNT; i++)
        plant(&planted.features[i], &planted.truth[i], drift, &random);
    return planted;
}

void planted_clear(Planted *planted) {
    for (int i = 0; i < PLANTED_COUNT; i++) {
        matrix_clear(&planted->features[i]);
        labelling_clear(&planted->truth[i]);
    }
}

Settings *learn_settings_of(const char *json) {
    g_autoptr(json_t) given = parse_json(json);
    Settings *settings = NULL;
    assert_ok(settings = learn_settings_from_json(given, &error));
    assert_ok(settings_check_names(settings, &error));
    return settings;
}
