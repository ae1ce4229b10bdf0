/* Recordings and moments as the scripts read them. */
#pragma once

#include "report/page.h"

/* Bytes of JPEG that a page spends on the frames of all its timelines. It trades the page's size
 * against how near the frame on hover is, where the video cannot be played. */
enum { PAGE_FRAME_BYTES = 6 << 20 };

/* {"name", "task", "start", "end", "plays", "video", "preview", "moved", "segments": [[start, end,
 * step, confidence]], "frames": [{"time", "jpeg"}]}, with at most frame_bytes of frames. */
json_t *page_timeline(Page *page, const Recording *recording, SegmentRun run, size_t frame_bytes);

/* The same for rows without a recording: it runs from zero to their end. */
json_t *page_timeline_of_rows(Page *page, const char *name, SegmentRun run);

/* {"recording", "time", "caption", "jpeg"}, or null when the moment has no recording. */
json_t *page_moment(const Page *page, Moment moment);

/* {"recording", "start", "end", "jpeg"}, pictured near its middle. */
json_t *page_stretch(const Page *page, const Recording *recording, double start, double end);

/* The thumbnail nearest to the middle of a stretch, if it lies within it; otherwise NULL. */
const Thumbnail *thumbnail_within(const Recording *recording, double start, double end);

/* The procedure's recording of that name, or NULL. */
const Recording *page_recording(const Page *page, const char *name);
