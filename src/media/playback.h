/* A recording's frames at any times, in any order. */
#pragma once

#include "base/recording.h"
#include "media/video.h"

/* False for a feature table and for a lone picture. */
bool recording_has_motion(const Recording *recording);

typedef struct {
    const Recording *recording;
    Job *job;
    Video *video;
    double time; /* the latest that was asked for */
} Playback;

/* A feature table, or a recording that has moved, is an error. */
bool playback_open(Playback *playback, const Recording *recording, Job *job, GError **error);
void playback_clear(Playback *playback);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Playback, playback_clear)

/* Fills an allocated picture with the frame shown at a time. Going back opens the file again. */
bool playback_show(Playback *playback, double time, Picture picture, GError **error);
