#include "media/video.h"

#include "base/limits.h"
#include "media/chapters.h"
#include "media/decoder.h"
#include "media/listing.h"
#include "media/tiff.h"
#include "media/upright.h"

#include <math.h>

struct Video {
    VideoOptions options;
    VideoInfo info;
    char *path;
    GPtrArray *pictures; /* a folder's paths, or NULL */
    GArray *pages;       /* of a TIFF file */
    int count;           /* of those pictures or pages; 0 in a video */
    int part;            /* the picture, page or chapter that is open */
    Decoder *decoder;
    bool damaged; /* a part that is closed was */
    Framing framing;
    /* Callers alternate between two sizes, such as a sample and its thumbnail. */
    Upright uprights[2];
    int first_width, first_height;
};

static bool open_decoder(Video *video, const char *path, GError **error) {
    Decoder *decoder = decoder_open(path, video->options.job, error);
    if (!decoder)
        return false;
    video->damaged |= video->decoder && decoder_damaged(video->decoder);
    decoder_free(video->decoder);
    video->decoder = decoder;
    Framing turned = framing_from_matrix(
        ffmpeg_display_matrix(decoder_container(decoder)->stream, decoder_frame(decoder)));
    video->framing.transposed = turned.transposed;
    video->framing.flipped_across = turned.flipped_across;
    video->framing.flipped_down = turned.flipped_down;
    return true;
}

static VideoInfo describe(const Video *video) {
    const Container *container = decoder_container(video->decoder);
    AVFrame *frame = decoder_frame(video->decoder);
    int width = ffmpeg_shown_width(container->format, container->stream, frame);
    return (VideoInfo){
        .width = video->framing.transposed ? frame->height : width,
        .height = video->framing.transposed ? width : frame->height,
        .frame_rate =
            video->count ? video_picture_rate(video->options) : 1 / container->frame_period,
        .untagged_hd = ffmpeg_is_untagged_hd(frame),
    };
}

Video *video_open(const char *path, VideoOptions options, GError **error) {
    g_autoptr(Video) video = g_new0(Video, 1);
    video->options = options;
    if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
        !(video->pictures = listing_pictures_new(path, error)))
        return NULL;
    video->path = g_strdup(path);
    video->pages = tiff_pages_new(path);
    video->count = video->pictures         ? (int)video->pictures->len
                   : video->pages->len > 1 ? (int)video->pages->len
                                           : 0;
    if (!open_decoder(video, video->pictures ? video->pictures->pdata[0] : path, error))
        return NULL;
    video->info = describe(video);
    return framing_crop(&video->framing, options.crop, &video->info.width, &video->info.height,
                        path, error)
               ? g_steal_pointer(&video)
               : NULL;
}

void video_free(Video *video) {
    if (!video)
        return;
    upright_clear(&video->uprights[0]);
    upright_clear(&video->uprights[1]);
    decoder_free(video->decoder);
    g_clear_pointer(&video->pictures, g_ptr_array_unref);
    g_clear_pointer(&video->pages, g_array_unref);
    g_free(video->path);
    g_free(video);
}

VideoInfo video_info(const Video *video) {
    return video->info;
}

static VideoFrame frame_in_file(const Video *video) {
    int next = video->part + 1;
    double rate = video->info.frame_rate;
    if (video->count)
        return (VideoFrame){video->part / rate, next / rate, next == video->count};
    const json_t *chapters = video->options.chapters;
    VideoFrame frame = decoder_times(video->decoder);
    double start = chapter_start(chapters, video->part);
    if (frame.last && next < chapter_count(chapters))
        return (VideoFrame){start + frame.time, chapter_start(chapters, next)};
    return (VideoFrame){start + frame.time, start + frame.end, frame.last};
}

VideoFrame video_frame(const Video *video) {
    VideoFrame frame = frame_in_file(video);
    double offset = video->options.offset;
    return (VideoFrame){frame.time + offset, frame.end + offset, frame.last};
}

static bool advance_pictures(Video *video, double time, GError **error) {
    double wanted =
        fmin(floor((time + VIDEO_TIME_ERROR) * video->info.frame_rate), video->count - 1);
    if (wanted <= video->part)
        return true;
    video->part = (int)wanted;
    return video->pictures
               ? open_decoder(video, video->pictures->pdata[video->part], error)
               : decoder_show_page(video->decoder,
                                   g_array_index(video->pages, uint32_t, video->part), error);
}

bool video_advance(Video *video, double time, GError **error) {
    time -= video->options.offset;
    if (video->count)
        return advance_pictures(video, time, error);
    const json_t *chapters = video->options.chapters;
    int before = video->part;
    while (video->part + 1 < chapter_count(chapters) &&
           chapter_start(chapters, video->part + 1) <= time + VIDEO_TIME_ERROR)
        video->part++;
    g_autofree char *path =
        video->part > before ? chapter_path_new(video->path, chapters, video->part) : NULL;
    return (!path || open_decoder(video, path, error)) &&
           decoder_advance(video->decoder,
                           fmin(time - chapter_start(chapters, video->part), LIMIT_SECONDS), error);
}

bool video_picture(Video *video, Picture picture, GError **error) {
    if (!video->first_width) {
        video->first_width = picture.width;
        video->first_height = picture.height;
    }
    bool other = picture.width != video->first_width || picture.height != video->first_height;
    video->framing.bt709 =
        ffmpeg_is_untagged_hd(decoder_frame(video->decoder)) && !video->options.always_bt601;
    if (upright_draw(&video->uprights[other], decoder_frame(video->decoder), video->framing,
                     picture, error))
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
    return video->damaged || decoder_damaged(video->decoder);
}

bool video_recognise(const char *path) {
    g_autoptr(Video) video = video_open(path, (VideoOptions){0}, NULL);
    return video && !video_frame(video).last &&
           decoder_container(video->decoder)->format->probe_score > AVPROBE_SCORE_RETRY;
}
