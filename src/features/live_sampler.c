#include "features/live_sampler.h"

#include "features/clip_window.h"

#include <string.h>

struct LiveSampler {
    const Recipe *recipe;
    BackboneStream *stream;
    int columns;    /* the backbone's */
    int64_t sample; /* the next */
    bool any;       /* has been embedded */
    Picture picture, previous;
    Matrix row;
    /* A clip ends at its sample, where a file's is centred on it. */
    Picture clip;
    int64_t clip_frame;
    int clip_stride;
    Motion *motion;
    double gap;     /* see motion_gap */
    double earlier; /* when the frame before the next sample was shown; NAN until it has come */
    bool passed;    /* the time of that frame */
};

LiveSampler *live_sampler_new(const Recipe *recipe, const Backbone *backbone, double frame_rate,
                              GError **error) {
    LiveSampler *sampler = g_new(LiveSampler, 1);
    *sampler = (LiveSampler){recipe,
                             backbone_stream_new(backbone, error),
                             backbone_columns(backbone),
                             .clip_stride = clip_stride(recipe->options, recipe->rate),
                             .gap = recipe->motion ? motion_gap(frame_rate, recipe->rate) : 0,
                             .earlier = NAN};
    FrameSize size = recipe->options.size;
    bool made =
        sampler->stream &&
        (sampler->columns + recipe_motion_columns(recipe) == recipe->columns ||
         fail(error, ERROR_INPUT,
              "the backbone's %d features do not fit the recipe; restore procedure.json",
              sampler->columns)) &&
        picture_alloc(&sampler->picture, size.width, size.height, error) &&
        picture_alloc(&sampler->previous, size.width, size.height, error) &&
        matrix_alloc(&sampler->row, 1, recipe->columns, error) &&
        (recipe->options.clip <= 1 ||
         picture_alloc(&sampler->clip, size.width, recipe->options.clip * size.height, error)) &&
        (!recipe->motion || (sampler->motion = motion_new(size.width, size.height, error)));
    if (!made)
        g_clear_pointer(&sampler, live_sampler_free);
    return sampler;
}

void live_sampler_free(LiveSampler *sampler) {
    if (!sampler)
        return;
    backbone_stream_free(sampler->stream);
    picture_clear(&sampler->picture);
    picture_clear(&sampler->previous);
    picture_clear(&sampler->clip);
    matrix_clear(&sampler->row);
    motion_free(sampler->motion);
    g_free(sampler);
}

static double sample_time(const LiveSampler *sampler) {
    return ((double)sampler->sample + 0.5) / sampler->recipe->rate;
}

static double earlier_time(const LiveSampler *sampler) {
    double time = sample_time(sampler) - sampler->gap;
    return sampler->gap > 0 && time >= 0 && !sampler->passed ? time : INFINITY;
}

static double clip_time(const LiveSampler *sampler) {
    return sampler->clip.rgb ? ((double)sampler->clip_frame + 0.5) /
                                   (sampler->recipe->rate * sampler->clip_stride)
                             : INFINITY;
}

double live_sampler_wanted(const LiveSampler *sampler) {
    return fmin(sample_time(sampler), fmin(earlier_time(sampler), clip_time(sampler)));
}

static bool add_to_clip(LiveSampler *sampler, FrameDraw draw, void *data, GError **error) {
    Picture last = sampler->picture;
    size_t bytes = picture_bytes(last), kept = picture_bytes(sampler->clip) - bytes;
    bool first = sampler->clip_frame++ == 0;
    memmove(sampler->clip.rgb, sampler->clip.rgb + bytes, kept);
    last.rgb = sampler->clip.rgb + kept;
    if (draw && !draw(last, data, error))
        return false;
    for (size_t at = 0; first && at < kept; at += bytes)
        memcpy(sampler->clip.rgb + at, last.rgb, bytes);
    return true;
}

static bool add_earlier(LiveSampler *sampler, FrameDraw draw, void *data, double shown,
                        GError **error) {
    sampler->passed = true;
    sampler->earlier = draw ? shown : NAN;
    if (!draw || motion_has(sampler->motion, shown))
        return true;
    if (!draw(sampler->previous, data, error))
        return false;
    motion_add(sampler->motion, sampler->previous, shown);
    return true;
}

static bool embed(LiveSampler *sampler, FrameDraw draw, void *data, double shown, GError **error) {
    Picture spare = sampler->previous;
    sampler->previous = sampler->picture;
    sampler->picture = spare;
    if (!draw(sampler->picture, data, error))
        return false;
    BackboneFrame frame = {sampler->picture.rgb, sampler->any ? sampler->previous.rgb : NULL,
                           !sampler->any || sampler->sample % BACKBONE_RUN == 0, sampler->clip.rgb};
    sampler->any = true;
    if (sampler->motion && !motion_has(sampler->motion, shown))
        motion_add(sampler->motion, sampler->picture, shown);
    if (sampler->motion)
        motion_describe(sampler->motion, sampler->earlier, sampler->row.data + sampler->columns);
    return backbone_stream_next(sampler->stream, frame, sampler->row.data, error);
}

bool live_sampler_take(LiveSampler *sampler, FrameDraw draw, void *data, double shown, bool *made,
                       GError **error) {
    double time = live_sampler_wanted(sampler);
    *made = false;
    if (time == clip_time(sampler))
        return add_to_clip(sampler, draw, data, error);
    if (time == earlier_time(sampler))
        return add_earlier(sampler, draw, data, shown, error);
    /* Without its earlier frame, a sample would say that nothing moves. */
    *made = draw && !(sampler->any && sampler->passed && isnan(sampler->earlier));
    bool done = !*made || embed(sampler, draw, data, shown, error);
    sampler->sample++;
    sampler->passed = false;
    sampler->earlier = NAN;
    return done;
}

Matrix live_sampler_row(const LiveSampler *sampler) {
    return sampler->row;
}

Picture live_sampler_picture(const LiveSampler *sampler) {
    return sampler->picture;
}
