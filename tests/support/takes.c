#include "support/takes.h"

#include "base/files.h"
#include "formats/npy.h"

#include <string.h>

static void play(Matrix rows, char letter, const float *scene, Random *noise) {
    Random looks = random_seeded(1, (uint64_t)letter);
    g_auto(Matrix) ends = random_matrix(&looks, 3, TAKE_COLUMNS);
    for (int t = 0; t < rows.rows; t++)
        for (int c = 0; c < TAKE_COLUMNS; c++) {
            float share = (float)t / (float)rows.rows;
            matrix_row(rows, t)[c] = 0.3F * scene[c] + matrix_row(ends, 0)[c] +
                                     0.6F * (1 - share) * matrix_row(ends, 1)[c] +
                                     0.6F * share * matrix_row(ends, 2)[c] +
                                     0.2F * (float)random_normal(noise);
        }
}

Matrix take_new(const char *script, int seed) {
    Random random = random_seeded((uint64_t)seed, 0);
    g_auto(Matrix) scene = random_matrix(&random, 1, TAKE_COLUMNS);
    Matrix take = {0};
    assert_ok(matrix_alloc(&take, 2 * STEP_ROWS * (int)strlen(script), TAKE_COLUMNS, &error));
    int at = 0;
    for (const char *letter = script; *letter; letter++) {
        int rows =
            STEP_ROWS + (seed ? random_below(&random, STEP_ROWS / 3 + 1) - STEP_ROWS / 6 : 0);
        if (*letter != '.')
            play(matrix_rows(take, at, rows), *letter, scene.data, &random);
        for (int t = 0; *letter == '.' && t < rows; t++)
            memcpy(matrix_row(take, at + t), matrix_row(take, MAX(at - 1, 0)),
                   TAKE_COLUMNS * sizeof(float));
        at += rows;
    }
    take.rows = at;
    return take;
}

const char *take_file(const char *name, const char *script, int seed) {
    g_auto(Matrix) take = take_new(script, seed);
    const char *path = scratch("%s.npy", name);
    assert_ok(npy_write(path, take, &error));
    return path;
}

const char *takes_folder(const char *name, const char *script, int count) {
    for (int seed = 1; seed <= count; seed++)
        take_file(text_of("%s/take-%d", name, seed), script, seed);
    return scratch("%s", name);
}

const char *steps_of(const json_t *result, const char *recording) {
    const char *steps = "";
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach(json_object_get(result, "segments"), i, row)
        if (g_str_equal(json_get_text(row, "recording"), recording))
            steps = text_of("%s%s%s", steps, *steps ? " " : "", json_get_text(row, "step"));
    return steps;
}

void edit_file(const char *path, const char *old_text, const char *new_text) {
    g_autoptr(GString) text = g_string_new(contents_of(path));
    if (g_string_replace(text, old_text, new_text, 1) != 1)
        stop_test(__FILE__, __LINE__, "%s does not hold %s", path, old_text);
    assert_ok(file_write_text(path, text->str, &error));
}

const char *five_steps(void) {
    static const char *folder;
    if (folder)
        return folder;
    for (int seed = 1; seed <= 8; seed++)
        take_file(text_of("takes/take-%d", seed), seed % 3 ? "ABCDE" : "ABCED", seed);
    folder = scratch("procedure");
    assert_done(stepwise("learn", scratch("takes"), "-o", folder, "--steps", "5", "--rate", "4"));
    return folder;
}
