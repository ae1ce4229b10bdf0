#include "features/backbone.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

/* A grid of 1 makes 2 x 2 cells, each with 8 directions, 3 colours and motion. */
enum { SIDE = 16, CELLS = 4, RED = 8, BLUE = 10, MOTION = 11, CELL_COLUMNS };

typedef uint8_t Pixels[SIDE][SIDE][3];

static void describe(Pixels pixels, Pixels previous, float cells[CELLS][CELL_COLUMNS]) {
    g_autoptr(Backbone) backbone = NULL;
    g_autoptr(BackboneStream) stream = NULL;
    BackboneOptions options = {{SIDE, SIDE}, 1};
    assert_ok((backbone = backbone_open("basic", options, &(Job){0}, &error)) &&
              (stream = backbone_stream_new(backbone, &error)));
    assert_int_equal(backbone_columns(backbone), CELLS * CELL_COLUMNS);
    BackboneFrame frame = {(uint8_t *)pixels, (uint8_t *)previous, true};
    assert_ok(backbone_stream_next(stream, frame, (float *)cells, &error));
}

TEST(colour_and_motion_show_in_their_own_cell) {
    Pixels pixels = {0}, black = {0};
    for (int y = 0; y < SIDE / 2; y++)
        for (int x = SIDE / 2; x < SIDE; x++)
            pixels[y][x][0] = 255;
    float moved[CELLS][CELL_COLUMNS], first[CELLS][CELL_COLUMNS];
    describe(pixels, black, moved);
    describe(pixels, NULL, first);
    for (int cell = 0; cell < CELLS; cell++) {
        assert_near(moved[cell][RED], cell == 1, 1e-6);
        assert_near(moved[cell][BLUE], 0, 0);
        assert_near(moved[cell][MOTION], cell == 1 ? sqrt(0.299) : 0, 1e-5);
        assert_near(first[cell][MOTION], 0, 0);
    }
}

TEST(a_ramp_fills_only_its_own_direction) {
    Pixels pixels;
    for (int y = 0; y < SIDE; y++)
        memset(pixels[y], 10 * y, sizeof pixels[y]);
    float cells[CELLS][CELL_COLUMNS];
    describe(pixels, NULL, cells);
    /* Seven lines differ by 20 levels from above to below, and the one at the edge by 10. */
    for (int direction = 0; direction < RED; direction++)
        assert_near(cells[0][direction], direction == 4 ? sqrt(150.0 / 8 / 255) : 0, 1e-3);
}

TEST(a_preferred_size_keeps_the_aspect_in_whole_units) {
    BackboneOptions first = {0}, second = {0};
    assert_ok(backbone_choose(DEFAULT_BACKBONE, 16.0 / 9, &first, &error) &&
              backbone_choose("basic", 0.001, &second, &error));
    FrameSize wide = first.size, strip = second.size;
    assert_memory_equal(&wide, (&(FrameSize){294, 168}), sizeof wide);
    assert_memory_equal(&strip, (&(FrameSize){64, 256}), sizeof strip);
}

TEST(a_mistyped_name_gets_a_suggestion) {
    assert_fails(backbone_checksum_new("basik", &error), "did you mean 'basic'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_and_motion_show_in_their_own_cell),
        cmocka_unit_test(a_ramp_fills_only_its_own_direction),
        cmocka_unit_test(a_preferred_size_keeps_the_aspect_in_whole_units),
        cmocka_unit_test(a_mistyped_name_gets_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
