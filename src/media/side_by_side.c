#include "media/side_by_side.h"

#include "media/caption.h"
#include "media/mp4_writer.h"
#include "media/playback.h"

enum { MOST_HEIGHT = 540, LEAST_HEIGHT = 180, MOST_WIDTH = 1920, GAP = 8 };
static const double MOST_FRAME_RATE = 30;
static const float DIMMING = 0.75f;
/* Where b would have to run this many times faster than a, it has jumped. */
static const double JUMP = 8;

typedef struct {
    Playback playback;
    Picture picture;
    int x;
} Side;

static void side_clear(Side *side) {
    playback_clear(&side->playback);
    picture_clear(&side->picture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool side_alloc(Side *side, int height, int x, GError **error) {
    VideoInfo info = video_info(side->playback.video);
    double width = CLAMP((double)info.width * height / info.height, 2, MOST_WIDTH);
    side->x = x;
    return picture_alloc(&side->picture, 2 * (int)lround(width / 2), height, error);
}

static bool side_draw(Side *side, double time, Picture frame, GError **error) {
    if (!playback_show(&side->playback, time, side->picture, error))
        return false;
    canvas_paste(frame, side->picture, side->x, 0);
    return true;
}

/* Dims the frame that it showed last. */
static void side_dim(const Side *side, Picture frame) {
    float width = (float)side->picture.width, height = (float)side->picture.height;
    canvas_paste(frame, side->picture, side->x, 0);
    canvas_box(frame, (Box){(float)side->x + width / 2, height / 2, width, height},
               CAPTION_BACKDROP, DIMMING);
}

/* The time in b for a time in a, or NAN. *at is the pair reached so far. */
static double partner_of(double time, const TimePair *pairs, int count, int *at) {
    while (*at + 1 < count && pairs[*at + 1].a <= time)
        ++*at;
    if (count == 0)
        return NAN;
    TimePair here = pairs[*at], next = pairs[MIN(*at + 1, count - 1)];
    double speed = (next.b - here.b) / (next.a - here.a);
    return speed >= 0 && speed <= JUMP ? here.b + speed * fmax(time - here.a, 0) : here.b;
}

static bool prepare_frame(Side *left, Side *right, Picture *frame, Job *job, GError **error) {
    int height =
        MAX(video_info(left->playback.video).height, video_info(right->playback.video).height);
    height = CLAMP(height, LEAST_HEIGHT, MOST_HEIGHT) / 2 * 2;
    if (!side_alloc(left, height, 0, error) ||
        !side_alloc(right, height, left->picture.width + GAP, error) ||
        !picture_alloc(frame, right->x + right->picture.width, height + CAPTION_LINE + GAP, error))
        return false;
    canvas_fill(*frame, CAPTION_BACKDROP);
    Caption names[2];
    for (int i = 0; i < 2; i++) {
        const Side *side = i ? right : left;
        names[i] = (Caption){side->x + GAP, height + GAP / 2, side->picture.width - GAP, 1,
                             side->playback.recording->name};
    }
    captions_draw(*frame, names, 2, job);
    return true;
}

bool side_by_side_write(const Recording *a, const Recording *b, const TimePair *pairs, int count,
                        const char *path, Job *job, GError **error) {
    g_auto(Side) left = {0};
    g_auto(Side) right = {0};
    g_auto(Picture) frame = {0};
    if (!playback_open(&left.playback, a, job, error) ||
        !playback_open(&right.playback, b, job, error) ||
        !prepare_frame(&left, &right, &frame, job, error))
        return false;
    double rate = CLAMP(a->frame_rate, 1, MOST_FRAME_RATE), length = a->end - a->start;
    g_autoptr(Mp4Writer) writer =
        mp4_writer_new(path, (Mp4Options){frame.width, frame.height, rate, MP4_GOOD}, error);
    if (!writer)
        return false;
    long frames = MAX(1, lround(length * rate));
    int at = 0;
    for (long i = 0; i < frames; i++) {
        double from = (double)i / rate, to = (double)(i + 1) / rate;
        double time = a->start + (from + to) / 2, partner = partner_of(time, pairs, count, &at);
        if (isnan(partner))
            side_dim(&right, frame);
        else if (!side_draw(&right, partner, frame, error))
            return false;
        if (!side_draw(&left, time, frame, error) ||
            !mp4_writer_add(writer, frame, from, to, error) ||
            !job_progress(job, "Writing the video", (double)(i + 1), (double)frames, error))
            return false;
    }
    return mp4_writer_finish(writer, error);
}
