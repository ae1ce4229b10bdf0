#include "media/video.h"

#include "base/limits.h"
#include "media/decoder.h"
#include "media/listing.h"
#include "media/upright.h"

#include <math.h>

/* Shapes that differ by less than this share are the same shape, rounded to whole pixels. */
static const double SAME_SHAPE = 0.02;
/* A header that claims pixels wider or narrower than this is wrong. */
static const double WIDEST_PIXEL = 8;

struct Video {
    VideoOptions options;
    VideoInfo info;
    GPtrArray *pictures; /* a folder's paths, or NULL */
    int picture;         /* the one that is open */
    Decoder *decoder;
    View view;
    /* Callers alternate between two sizes, such as a sample and its thumbnail. */
    Upright uprights[2];
    int first_width, first_height;
};

static bool open_decoder(Video *video, const char *path, GError **error) {
    Decoder *decoder = decoder_open(path, video->options.job, error);
    if (!decoder)
        return false;
    decoder_free(video->decoder);
    video->decoder = decoder;
    View turned = view_from_matrix(
        ffmpeg_display_matrix(decoder_container(decoder)->stream, decoder_frame(decoder)));
    video->view.transposed = turned.transposed;
    video->view.flipped_across = turned.flipped_across;
    video->view.flipped_down = turned.flipped_down;
    return true;
}

static VideoInfo describe(const Video *video) {
    const Container *container = decoder_container(video->decoder);
    AVFrame *frame = decoder_frame(video->decoder);
    double pixel =
        av_q2d(av_guess_sample_aspect_ratio(container->format, container->stream, frame));
    if (!(pixel >= 1 / WIDEST_PIXEL && pixel <= WIDEST_PIXEL))
        pixel = 1;
    int width = MAX(1, (int)lround(frame->width * pixel));
    return (VideoInfo){
        .width = video->view.transposed ? frame->height : width,
        .height = video->view.transposed ? width : frame->height,
        .frame_rate =
            video->pictures ? video_picture_rate(video->options) : 1 / container->frame_period,
    };
}

static bool apply_crop(Video *video, const char *path, GError **error) {
    Crop crop = video->options.crop;
    if (crop.width <= 0 || crop.height <= 0)
        return true;
    VideoInfo *info = &video->info;
    double width = info->width, height = info->height;
    if (crop.of_width > 0 &&
        fabs(width * crop.of_height / (height * crop.of_width) - 1) < SAME_SHAPE) {
        width = crop.of_width;
        height = crop.of_height;
    }
    double right = width - crop.x - crop.width, bottom = height - crop.y - crop.height;
    if (crop.x < 0 || crop.y < 0 || right < 0 || bottom < 0)
        return fail(error, ERROR_INPUT,
                    "%s is %dx%d, and the crop %d,%d,%d,%d reaches outside it; --crop takes "
                    "X,Y,W,H in pixels of the upright picture",
                    path, info->width, info->height, crop.x, crop.y, crop.width, crop.height);
    video->view.left = crop.x / width;
    video->view.top = crop.y / height;
    video->view.right = right / width;
    video->view.bottom = bottom / height;
    info->width = MAX(1, (int)lround(info->width * (crop.width / width)));
    info->height = MAX(1, (int)lround(info->height * (crop.height / height)));
    return true;
}

Video *video_open(const char *path, VideoOptions options, GError **error) {
    g_autoptr(Video) video = g_new0(Video, 1);
    video->options = options;
    if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
        !(video->pictures = listing_pictures_new(path, error)))
        return NULL;
    if (!open_decoder(video, video->pictures ? video->pictures->pdata[0] : path, error))
        return NULL;
    video->info = describe(video);
    return apply_crop(video, path, error) ? g_steal_pointer(&video) : NULL;
}

void video_free(Video *video) {
    if (!video)
        return;
    upright_clear(&video->uprights[0]);
    upright_clear(&video->uprights[1]);
    decoder_free(video->decoder);
    g_clear_pointer(&video->pictures, g_ptr_array_unref);
    g_free(video);
}

VideoInfo video_info(const Video *video) {
    return video->info;
}

VideoFrame video_frame(const Video *video) {
    if (!video->pictures)
        return decoder_times(video->decoder);
    int next = video->picture + 1;
    double rate = video->info.frame_rate;
    return (VideoFrame){video->picture / rate, next / rate, next == (int)video->pictures->len};
}

bool video_advance(Video *video, double time, GError **error) {
    if (!video->pictures)
        return decoder_advance(video->decoder, fmin(time, LIMIT_SECONDS), error);
    double wanted =
        fmin(floor((time + VIDEO_TIME_ERROR) * video->info.frame_rate), video->pictures->len - 1);
    if (wanted <= video->picture)
        return true;
    video->picture = (int)wanted;
    return open_decoder(video, video->pictures->pdata[video->picture], error);
}

bool video_picture(Video *video, Picture picture, GError **error) {
    if (!video->first_width) {
        video->first_width = picture.width;
        video->first_height = picture.height;
    }
    bool other = picture.width != video->first_width || picture.height != video->first_height;
    if (upright_draw(&video->uprights[other], decoder_frame(video->decoder), video->view, picture,
                     error))
        return true;
    g_prefix_error(error, "%s: ", decoder_container(video->decoder)->path);
    return false;
}

bool video_picture_alloc(const Video *video, int width, int height, Picture *picture,
                         GError **error) {
    VideoInfo info = video->info;
    double scale = fmin(1, fmin((double)width / info.width, (double)height / info.height));
    return picture_alloc(picture, MAX(1, (int)lround(info.width * scale)),
                         MAX(1, (int)lround(info.height * scale)), error);
}

bool video_damaged(const Video *video) {
    return decoder_damaged(video->decoder);
}

bool video_recognise(const char *path) {
    g_autoptr(Video) video = video_open(path, (VideoOptions){0}, NULL);
    return video && !video_frame(video).last &&
           decoder_container(video->decoder)->format->probe_score > AVPROBE_SCORE_RETRY;
}
