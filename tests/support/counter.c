#include "support/counter.h"

#include "support/support.h"

const char *counter_source(const char *rate, double seconds) {
    return text_of("nullsrc=s=4x1:r=%s:d=%g,format=gray,"
                   "geq=lum='mod(floor(N/pow(16,X)),16)*16+8':i=n,"
                   "scale=64:32:flags=neighbor,setsar=1,format=yuv420p",
                   rate, seconds);
}

const char *run_ffmpeg(const char *const *arguments) {
    const char *line[64] = {"ffmpeg", "-nostdin", "-v", "error", "-y"};
    int count = 5;
    for (; *arguments; arguments++)
        line[count++] = *arguments;
    assert_done(run_program(line));
    return line[count - 1];
}

int counter_in_picture(Picture picture) {
    const uint8_t *middle = picture.rgb + 3 * picture.width * (picture.height / 2);
    int number = 0;
    for (int band = 3; band >= 0; band--)
        number = 16 * number + middle[3 * (picture.width * (2 * band + 1) / 8) + 1] / 16;
    return number;
}

int counter_in_row(const float *row) {
    enum { CELL_COLUMNS = 12, GREEN = 9 };
    int number = 0;
    for (int band = 3; band >= 0; band--)
        number = 16 * number + (int)(row[2 * band * CELL_COLUMNS + GREEN] * 255) / 16;
    return number;
}

const char *copy_share(const char *from, const char *to, double share) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_ok(g_file_get_contents(from, &bytes, &size, &error));
    assert_ok(g_file_set_contents_full(to, bytes, (gssize)((double)size * share), 0, 0666, &error));
    return to;
}
