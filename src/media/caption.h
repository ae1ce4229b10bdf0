/* Text on a picture, in the system's sans-serif font. */
#pragma once

#include "base/job.h"
#include "media/canvas.h"

enum { CAPTION_LINE = 20 }; /* pixels from one line to the next */
enum { CAPTION_BACKDROP = 0x16181b };

typedef struct {
    int x, y; /* the top left corner */
    int width, lines;
    const char *text; /* may be NULL */
} Caption;

/* Light text on whatever is there, cut off at the caption's width. A picture is worth having
 * without its captions, so a system without fonts gets a warning and no error. */
void captions_draw(Picture picture, const Caption *captions, int count, Job *job);
