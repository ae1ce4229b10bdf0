/* A picture in memory, and in a file's bytes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    int width, height;
    uint8_t *rgb; /* height x width x 3, without padding */
} Picture;

/* In pixels of the shown picture. All zeros is the whole picture. */
typedef struct {
    int x, y, width, height;
    /* The picture that it was measured on, or zeros. On that shape at another size, it scales. */
    int of_width, of_height;
} Crop;

/* Frees what *picture held, so it must be zeroed or own its pixels. The new one is black. */
bool picture_alloc(Picture *picture, int width, int height, GError **error);
void picture_clear(Picture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picture, picture_clear)

static inline size_t picture_bytes(Picture picture) {
    return (size_t)picture.width * (size_t)picture.height * 3;
}

GBytes *picture_to_jpeg(Picture picture, GError **error);
/* A PNG when the path ends in .png, and otherwise a JPEG. */
bool picture_write(Picture picture, const char *path, GError **error);
/* An allocated picture is filled at its size; a zeroed one is allocated at the JPEG's own. */
bool picture_from_jpeg(Picture *picture, GBytes *jpeg, GError **error);
