/* The curves are those of ITU-R BT.2100. Light is in units of reference white. */
#include "media/hdr.h"

#include <math.h>

/* In cd/m2: reference white, the most that PQ codes, and the display that HLG is shown on. */
static const float WHITE = 203, PQ_PEAK = 10000, HLG_PEAK = 1000;
/* Light up to the knee is kept as it is, and that from there to the peak is pressed in below 1. */
static const float KNEE = 0.3F, PEAK = 5;
static const float DISPLAY_GAMMA = 2.4F;

static const float LUMINANCE[3] = {0.2627F, 0.6780F, 0.0593F};
static const float TO_BT709[3][3] = {
    {1.6605F, -0.5876F, -0.0728F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1187F}};

/* Of a signal's 16 bits, 12 are read. */
enum { DROPPED_BITS = 4, LEVELS = 1 << (16 - DROPPED_BITS) };

bool transfer_is_hdr(enum AVColorTransferCharacteristic transfer) {
    return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

static float pq_light(float signal) {
    float power = powf(signal, 1 / 78.84375F);
    float ratio = fmaxf(0, power - 0.8359375F) / (18.8515625F - 18.6875F * power);
    return powf(ratio, 1 / 0.15930176F) * PQ_PEAK / WHITE;
}

/* From 0 to 1. */
static float hlg_scene_light(float signal) {
    return signal <= 0.5F ? signal * signal / 3
                          : (expf((signal - 0.55991073F) / 0.17883277F) + 0.28466892F) / 12;
}

static float dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* It leaves the knee with slope 1, and reaches 1 at the peak. */
static float rolled_off(float light) {
    float above = light - KNEE, bend = 1 / (1 - KNEE) - 1 / (PEAK - KNEE);
    return KNEE + above / (1 + bend * above);
}

/* The channels are dimmed alike, which keeps the hue. */
static void show_pixel(const float *wide, bool hlg, uint8_t *rgb) {
    float gain = hlg ? powf(dot(LUMINANCE, wide), 0.2F) * HLG_PEAK / WHITE : 1;
    float light[3], brightest = 0;
    for (int channel = 0; channel < 3; channel++) {
        light[channel] = fmaxf(0, gain * dot(TO_BT709[channel], wide));
        brightest = fmaxf(brightest, light[channel]);
    }
    float dimming = brightest > KNEE ? rolled_off(brightest) / brightest : 1;
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] =
            (uint8_t)lrintf(255 * powf(fminf(1, dimming * light[channel]), 1 / DISPLAY_GAMMA));
}

void hdr_tone_map(const AVFrame *frame, enum AVColorTransferCharacteristic transfer,
                  Picture picture) {
    bool hlg = transfer == AVCOL_TRC_ARIB_STD_B67;
    float lights[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        lights[level] = (hlg ? hlg_scene_light : pq_light)((float)level / (LEVELS - 1));
    uint8_t *rgb = picture.rgb;
    for (int y = 0; y < picture.height; y++) {
        const uint16_t *signal = (const void *)(frame->data[0] + (ptrdiff_t)y * frame->linesize[0]);
        for (int x = 0; x < picture.width; x++, rgb += 3) {
            float wide[3];
            for (int channel = 0; channel < 3; channel++)
                wide[channel] = lights[*signal++ >> DROPPED_BITS];
            show_pixel(wide, hlg, rgb);
        }
    }
}
