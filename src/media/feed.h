/* Frames as they arrive: from standard input, a growing file, a camera or an address. */
#pragma once

#include "media/video.h"

typedef enum { FEED_FILE, FEED_PIPE, FEED_CAMERA, FEED_ADDRESS } FeedKind;

FeedKind feed_kind(const char *source);

/* The text, with the password and other secrets of any address in it replaced by stars. */
char *secrets_hidden_new(const char *text);

typedef struct Feed Feed;

/* Of the options it uses the crop, the colours and the job, which it needs. */
Feed *feed_open(const char *source, bool follow, VideoOptions options, GError **error);
void feed_free(Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feed, feed_free)

/* Moves to the first frame, and then to each next. Times start at 0, and a jump of a stream's clock
 * is closed up. In a hurry, it passes on to the next keyframe. A lost camera or address is an
 * error, of the kind ERROR_NETWORK. */
bool feed_next(Feed *feed, bool hurry, VideoFrame *frame, GError **error);
/* As video_picture. */
bool feed_picture(Feed *feed, Picture picture, GError **error);

double feed_frame_rate(const Feed *feed);
/* Whether its frames come at a pace of their own, and the seconds spent waiting for them. */
bool feed_is_live(const Feed *feed);
double feed_waited(const Feed *feed);
