/* The frames of one file in the order shown, leaving out the decoding that no wanted frame needs.
 */
#pragma once

#include "media/container.h"
#include "media/video.h"

typedef struct Decoder Decoder;

/* Opens at the first frame. The job may be NULL. */
Decoder *decoder_open(const char *path, Job *job, GError **error);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

/* As video_advance. */
bool decoder_advance(Decoder *decoder, double time, GError **error);

/* In a TIFF file, makes the page at that place the frame. */
bool decoder_show_page(Decoder *decoder, uint32_t page, GError **error);

VideoFrame decoder_times(const Decoder *decoder);
AVFrame *decoder_frame(const Decoder *decoder);
const Container *decoder_container(const Decoder *decoder);
bool decoder_damaged(const Decoder *decoder);
