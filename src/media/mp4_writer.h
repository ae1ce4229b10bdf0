/* A silent H.264 MP4 that any browser plays. It appears under its name only when it is whole. */
#pragma once

#include "media/picture.h"

typedef enum { MP4_GOOD, MP4_SMALL } Mp4Quality;

typedef struct {
    int width, height; /* of the pictures; an odd size grows by one pixel in the file */
    double frame_rate; /* on average */
    Mp4Quality quality;
} Mp4Options;

typedef struct Mp4Writer Mp4Writer;

Mp4Writer *mp4_writer_new(const char *path, Mp4Options options, GError **error);
/* Removes what was written, unless it was finished. */
void mp4_writer_free(Mp4Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mp4Writer, mp4_writer_free)

/* Shows a picture from one time, in seconds, to another. */
bool mp4_writer_add(Mp4Writer *writer, Picture picture, double from, double to, GError **error);
bool mp4_writer_finish(Mp4Writer *writer, GError **error);
