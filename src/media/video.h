/* Frames of a video, a picture or a folder of pictures, as a player shows them: upright, with
 * square pixels, and timed from the container's start. Memory does not grow with length.
 *
 *     g_autoptr(Video) video = video_open(path, (VideoOptions){0}, error);
 *     video_advance(video, 12.5, error) && video_picture(video, picture, error);
 *
 * A Video serves one thread at a time. */
#pragma once

#include "base/job.h"
#include "base/recording.h"
#include "media/picture.h"

/* Times that differ by less than this are the same. */
#define VIDEO_TIME_ERROR 1e-6

/* All zeros is valid. */
typedef struct {
    Crop crop;
    double picture_rate;    /* pictures a second in a folder or a TIFF file; 0 means 1 */
    Job *job;               /* can cancel a long move */
    const json_t *chapters; /* borrowed; see chapters.h */
    bool always_bt601;      /* for video without colour tags, as format-1 procedures were learned */
    double offset;          /* added to the file's times */
} VideoOptions;

static inline VideoOptions video_options_of(const Recording *recording, Job *job) {
    return (VideoOptions){.picture_rate = recording->frame_rate,
                          .job = job,
                          .chapters = recording->chapters,
                          .offset = recording->offset};
}

static inline double video_picture_rate(VideoOptions options) {
    return options.picture_rate > 0 ? options.picture_rate : 1;
}

typedef struct {
    int width, height; /* as shown, after the crop */
    double frame_rate; /* as the header claims */
    bool untagged_hd;  /* its colours are taken for BT.709, by its size alone */
} VideoInfo;

typedef struct {
    double time; /* when it is first shown */
    double end;  /* when the next one is; for the last, when the video ends */
    bool last;
} VideoFrame;

typedef struct Video Video;

/* Opens at the first frame. */
Video *video_open(const char *path, VideoOptions options, GError **error);
void video_free(Video *video);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Video, video_free)

VideoInfo video_info(const Video *video);
VideoFrame video_frame(const Video *video);

/* Moves forward to the frame shown at a time, decoding as little as it can on the way. It stays
 * on the last frame past the end, and never moves back. For every frame in turn, advance to each
 * one's `end` until `last`. */
bool video_advance(Video *video, double time, GError **error);

/* Fills an allocated picture with the current frame, stretched to the picture's size. */
bool video_picture(Video *video, Picture picture, GError **error);

/* Allocates a picture of the video's shape within a box, and no larger than the video. */
bool video_picture_alloc(const Video *video, int width, int height, Picture *picture,
                         GError **error);

/* Whether something on the way so far did not decode. */
bool video_damaged(const Video *video);

/* What reading a whole file says about it. Headers are often wrong about this. */
typedef struct {
    double end;        /* of the last frame */
    double frame_rate; /* on average */
    bool truncated;    /* the file stops before its header says */
    bool paused;       /* a transport stream has no frames for a long while */
    int others;        /* further video streams in the file */
} VideoExtent;

/* Reads the file without decoding it. The offset is not applied. */
bool video_extent(const char *path, VideoOptions options, VideoExtent *extent, GError **error);

/* The times (double) of the frames that begin from start up to end, in order. */
GArray *video_frame_times(const char *path, VideoOptions options, double start, double end,
                          GError **error);

/* Whether a file's content is a video, for one whose name does not say. */
bool video_recognise(const char *path);
