/* Cross-fades in an edited video. To the features a slow one is like work, but its pictures are
 * blends of those at its two ends. */
#pragma once

#include "review/pauses.h"

/* Appends the Span of each cross-fade that the recording's thumbnails show. */
bool fades_find(GArray *fades, const Recording *recording, GError **error);
