/* Segments as short texts, for writing inputs and expected results. */
#pragma once

#include "base/segments.h"

/* From "recording start end step; ...", sorted. A fifth word is the confidence. */
Segments *segments_from(const char *text);

/* That form again, without confidences. It lives as long as the program. */
const char *rows_text(const Segments *segments);
