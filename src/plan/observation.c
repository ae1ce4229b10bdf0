#include "plan/observation.h"

#include "math/linear.h"
#include "media/picture.h"

#include <string.h>

Observation observation_between(const Recording *recording, double from, double to) {
    double middle = (from + to) / 2;
    int first = 0, end = 0;
    recording_rows(recording, from, to, &first, &end);
    if (first == end) {
        first = recording_row(recording, middle);
        end = first + 1;
    }
    const Thumbnail *thumbnail = recording_thumbnail(recording, middle);
    return (Observation){matrix_rows(recording->features, first, end - first),
                         thumbnail ? thumbnail->jpeg : NULL};
}

Observation observation_around(const Recording *recording, double time, double span) {
    return isnan(time) ? observation_between(recording, recording->start, recording->end)
                       : observation_between(recording, time - span / 2, time + span / 2);
}

void observation_mean(Observation observation, float *mean) {
    matrix_mean_row(observation.rows, mean);
}

void observation_inner_mean(Observation observation, bool rising, float *mean) {
    Matrix rows = observation.rows;
    float total = (float)rows.rows * (float)(rows.rows + 1) / 2;
    memset(mean, 0, rows.cols * sizeof(float));
    for (int i = 0; i < rows.rows; i++)
        vector_add_scaled(mean, (float)(rising ? i + 1 : rows.rows - i) / total,
                          matrix_row(rows, i), rows.cols);
}

static float column_mean(Matrix rows, int column) {
    float sum = 0;
    for (int i = 0; i < rows.rows; i++)
        sum += matrix_row(rows, i)[column];
    return sum / (float)rows.rows;
}

float observation_distance(Observation a, Observation b) {
    if (a.rows.rows == 1 && b.rows.rows == 1)
        return vector_squared_distance(a.rows.data, b.rows.data, a.rows.cols);
    float sum = 0;
    for (int column = 0; column < a.rows.cols; column++) {
        float apart = column_mean(a.rows, column) - column_mean(b.rows, column);
        sum += apart * apart;
    }
    return sum;
}

typedef struct {
    int first, end;
} Share;

/* The pixels of one side that fall into a cell; at least one. */
static Share share_of(int cell, int size) {
    int first = cell * size / OBSERVATION_SIDE;
    return (Share){first, MAX(first + 1, (cell + 1) * size / OBSERVATION_SIDE)};
}

static void average_cell(Picture picture, Share across, Share down, float *colour) {
    float sums[3] = {0};
    for (int y = down.first; y < down.end; y++)
        for (int x = across.first; x < across.end; x++)
            for (int c = 0; c < 3; c++)
                sums[c] += picture.rgb[((size_t)y * picture.width + x) * 3 + c];
    float count = (float)((down.end - down.first) * (across.end - across.first));
    for (int c = 0; c < 3; c++)
        colour[c] = 2 * sums[c] / (count * UINT8_MAX) - 1;
}

bool observation_pixels(Observation observation, float pixels[OBSERVATION_PIXELS], GError **error) {
    g_auto(Picture) picture = {0};
    if (!picture_from_jpeg(&picture, observation.jpeg, error))
        return false;
    for (int y = 0; y < OBSERVATION_SIDE; y++)
        for (int x = 0; x < OBSERVATION_SIDE; x++)
            average_cell(picture, share_of(x, picture.width), share_of(y, picture.height),
                         pixels + 3 * (y * OBSERVATION_SIDE + x));
    return true;
}
