/* One media file, and the packets of its video stream. It never opens anything else. */
#pragma once

#include "media/ffmpeg.h"

/* Times are seconds from the container's start. */
typedef struct {
    char *path;
    AVIOContext *file;
    AVFormatContext *format;
    AVStream *stream;
    double frame_period; /* as the header claims */
    /* What the packets so far have shown. */
    double last_time, last_duration; /* of the frame that is shown last */
    double reach;                    /* the latest end in any stream */
    bool lacks_times;                /* a packet did not say when it is shown */
    bool broken;                     /* a packet was cut short, or made no sense */
    int64_t clock, clock_shift;      /* for streams whose timestamps may start again */
    bool paused;                     /* such a stream has had no frames for a long while */
} Container;

Container *container_open(const char *path, GError **error);
void container_free(Container *container);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Container, container_free)

/* Replaces the packet with the next one. False at the end; container_check says why. */
bool container_read(Container *container, AVPacket *packet);
/* Fails when the disk did, which must not pass for the end of the file. */
bool container_check(const Container *container, GError **error);

bool container_is_seekable(const Container *container);
/* Goes to a keyframe before the time. After a failure it may stand anywhere. */
bool container_seek(Container *container, double time);

/* The video streams beside the one that is read. */
int container_other_videos(const Container *container);

/* NAN for a timestamp that is missing. */
double container_seconds(const Container *container, int64_t timestamp);
/* Whether each packet is one frame, and says when it is shown. */
bool container_times_packets(const Container *container);
/* Once all is read: whether the file stops before its header says. */
bool container_is_truncated(const Container *container);
