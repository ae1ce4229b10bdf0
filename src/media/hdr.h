/* From high dynamic range to ordinary colour. FFmpeg's filters for this need zimg, which many of
 * its builds lack. */
#pragma once

#include "media/ffmpeg.h"
#include "media/picture.h"

/* PQ or HLG. */
bool transfer_is_hdr(enum AVColorTransferCharacteristic transfer);

/* Fills a picture from a frame of its size: AV_PIX_FMT_RGB48, with the primaries of BT.2020. */
void hdr_tone_map(const AVFrame *frame, enum AVColorTransferCharacteristic transfer,
                  Picture picture);
