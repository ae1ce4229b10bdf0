#include "media/playback.h"

bool recording_has_motion(const Recording *recording) {
    return recording->kind != RECORDING_TABLE && recording->features.rows != 1;
}

static bool rewind_video(Playback *playback, GError **error) {
    const Recording *recording = playback->recording;
    g_clear_pointer(&playback->video, video_free);
    playback->video =
        video_open(recording->path, video_options_of(recording, playback->job), error);
    playback->time = 0;
    return playback->video != NULL;
}

bool playback_open(Playback *playback, const Recording *recording, Job *job, GError **error) {
    *playback = (Playback){recording, job};
    if (recording->kind == RECORDING_TABLE)
        return fail(error, ERROR_USAGE,
                    "%s is a feature table, which has no pictures; this output needs videos",
                    recording->path);
    if (!g_file_test(recording->path, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_IO,
                    "%s has moved; say where it is with `stepwise report PROC --recordings DIR`",
                    recording->path);
    return rewind_video(playback, error);
}

void playback_clear(Playback *playback) {
    g_clear_pointer(&playback->video, video_free);
}

bool playback_show(Playback *playback, double time, Picture picture, GError **error) {
    bool passed = time < playback->time && time < video_frame(playback->video).time;
    if (passed && !rewind_video(playback, error))
        return false;
    playback->time = time;
    return video_advance(playback->video, time, error) &&
           video_picture(playback->video, picture, error);
}
