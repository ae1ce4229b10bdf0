/* Moments in a grid, as one picture. */
#pragma once

#include "base/job.h"
#include "media/moment.h"

/* A PNG when the path ends in .png, and otherwise a JPEG. A caption may have two lines. Frames come
 * from the originals, or from the thumbnails of a recording that has moved. */
bool contact_sheet_write(const Moment *moments, int count, const char *path, Job *job,
                         GError **error);
