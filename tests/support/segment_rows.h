/* Segments as short texts, for writing inputs and expected results. */
#pragma once

#include "base/segments.h"

/* From "recording start end step; ...", sorted. A fifth word is the confidence. */
Segments *segments_from(const char *text);

/* That form again, without confidences. It lives as long as the program. */
const char *rows_text(const Segments *segments);

/* A word for each recording and a letter for each segment: 10 s for a capital and 1 s for a small
 * one. A dot is a pause. */
Segments *segments_spelled(const char *words, double confidence);
