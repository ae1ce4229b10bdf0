#include "support/errands.h"

#include "formats/npy.h"
#include "math/linear.h"

#include <string.h>

static const float NOISE = 0.2F, DRIFT = 0.5F;

static void add_look(float *row, int look, float scale) {
    Random random = random_seeded(7, look);
    g_auto(Matrix) values = random_matrix(&random, 1, ERRAND_COLUMNS);
    vector_add_scaled(row, scale, values.data, ERRAND_COLUMNS);
}

Matrix errand_new(const char *script, int seed) {
    Random random = random_seeded(seed, 0);
    Matrix rows = random_matrix(&random, (int)strlen(script) * ERRAND_STEP_ROWS, ERRAND_COLUMNS);
    matrix_normalise_rows(rows, NOISE * sqrtf(ERRAND_COLUMNS));
    for (int i = 0; i < rows.rows; i++) {
        char letter = script[i / ERRAND_STEP_ROWS], step = g_ascii_toupper(letter);
        add_look(matrix_row(rows, i), step, 1);
        add_look(matrix_row(rows, i), -step,
                 DRIFT * (float)(i % ERRAND_STEP_ROWS) / ERRAND_STEP_ROWS);
        if (letter != step)
            add_look(matrix_row(rows, i), letter, 1);
    }
    return rows;
}

const char *errand_file(const char *name, const char *script, int seed) {
    g_auto(Matrix) rows = errand_new(script, seed);
    const char *path = scratch("%s.npy", name);
    assert_ok(npy_write(path, rows, &error));
    return path;
}

Errands errands(const char *name, const char *scripts, int count) {
    g_auto(GStrv) each = g_strsplit(scripts, " ", -1);
    g_autoptr(GString) labels = g_string_new("recording,start,end,step\n");
    for (int i = 0; i < count; i++) {
        const char *script = each[i % g_strv_length(each)], *own = text_of("%s-%d", name, i);
        errand_file(text_of("%s/%s", name, own), script, (int)(g_str_hash(own) >> 1));
        for (int t = 0; script[t]; t++)
            g_string_append_printf(labels, "%s,%d,%d,%c\n", own, t * ERRAND_STEP_ROWS,
                                   (t + 1) * ERRAND_STEP_ROWS, g_ascii_toupper(script[t]));
    }
    return (Errands){scratch("%s", name), scratch_file(text_of("%s.csv", name), labels->str)};
}

const char *plans_text(const json_t *result) {
    const json_t *plans = json_object_get(result, "plans");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(plans); i++) {
        const json_t *steps = json_object_get(json_array_get(plans, i), "steps");
        text = text_of("%s%s", text, i ? " " : "");
        for (size_t t = 0; t < json_array_size(steps); t++)
            text = text_of("%s%s", text, json_string_value(json_array_get(steps, t)));
    }
    return text;
}
