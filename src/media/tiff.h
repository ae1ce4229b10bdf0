/* The pages of a TIFF file. FFmpeg decodes only the one that the header points to. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Where each page's directory begins (uint32_t), without the thumbnails; empty for other files. */
GArray *tiff_pages_new(const char *path);
int tiff_page_count(const char *path);

/* Makes the header of a whole file in memory point to that page. */
void tiff_point_to(uint8_t *file, uint32_t page);
