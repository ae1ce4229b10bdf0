/* Label Studio's tasks. On a timeline, frames start at 1 and a range includes its end. */
#pragma once

#include "formats/segments/format.h"

bool label_studio_recognise(const SegmentFile *file);
bool label_studio_read(const SegmentFile *file, Segments *segments, GError **error);
