/* Videos whose frames show their own number, so that a test can tell which frame it got. */
#pragma once

#include "media/video.h"

/* A source for ffmpeg's lavfi: 64x32, with a hexadecimal digit in the brightness of each of four
 * bands, the lowest on the left. */
const char *counter_source(const char *rate, double seconds);

/* Runs ffmpeg, whose last argument is the output, and returns that path. */
const char *run_ffmpeg(const char *const *arguments);
#define ffmpeg(...) run_ffmpeg((const char *const[]){__VA_ARGS__, NULL})

/* `counter("30", 2, "-c:v", "mpeg4", scratch("a.avi"))` */
#define counter(rate, seconds, ...)                                                                \
    ffmpeg("-f", "lavfi", "-i", counter_source(rate, seconds), __VA_ARGS__)

int counter_in_picture(Picture picture);
/* From a row of the backbone "basic". */
int counter_in_row(const float *row);

/* Copies a file's first bytes, as a share of its size. */
const char *copy_share(const char *from, const char *to, double share);
