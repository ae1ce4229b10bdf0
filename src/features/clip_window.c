#include "features/clip_window.h"

#include <math.h>
#include <string.h>

/* Video models are mostly trained on every second to fourth frame of 30 a second. */
static const double FRAME_RATE = 15;

/* A whole number of frames to a row, so that neighbouring clips share theirs. */
int clip_stride(BackboneOptions options, double rate) {
    return (int)fmin(ceil(FRAME_RATE / rate), options.clip);
}

bool clip_window_move(ClipWindow *window, BackboneOptions options, double rate, double duration,
                      int row, ClipDraw draw, void *data, GError **error) {
    int length = options.clip;
    if (length <= 1)
        return true;
    int stride = clip_stride(options, rate);
    int kept = window->frames.rgb && row == window->next_row ? length - stride : 0;
    Picture frame = {options.size.width, options.size.height};
    if (!window->frames.rgb &&
        !picture_alloc(&window->frames, frame.width, length * frame.height, error))
        return false;
    size_t bytes = picture_bytes(frame);
    memmove(window->frames.rgb, window->frames.rgb + (length - kept) * bytes, kept * bytes);
    double period = 1 / (rate * stride), edge = fmin(period, duration) / 2;
    for (int i = kept; i < length; i++) {
        double time = ((double)row * stride + i + (stride - length + 1) / 2.0) * period;
        frame.rgb = window->frames.rgb + i * bytes;
        if (!draw(CLAMP(time, edge, duration - edge), frame, data, error))
            return false;
    }
    window->next_row = row + 1;
    return true;
}
