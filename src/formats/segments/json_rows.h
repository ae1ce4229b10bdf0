#pragma once

#include "formats/segments/format.h"

/* Whether an object is one segment, under any of the usual names. */
bool json_is_segment(const json_t *object);
bool json_rows_read(const SegmentFile *file, const json_t *root, Segments *segments,
                    GError **error);
