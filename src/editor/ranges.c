#include "editor/ranges.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

ByteRange byte_range_of(const char *header, uint64_t size) {
    ByteRange range = {200, 0, size};
    if (!header || !g_regex_match_simple("^bytes=([0-9]+-[0-9]*|-[0-9]+)$", header, 0, 0))
        return range;
    const char *from = strchr(header, '=') + 1, *to = strchr(header, '-') + 1;
    uint64_t first = 0, last = *to ? g_ascii_strtoull(to, NULL, 10) : UINT64_MAX;
    if (*from == '-') { /* the last so many */
        first = size - MIN(last, size);
        last = UINT64_MAX;
    } else {
        first = g_ascii_strtoull(from, NULL, 10);
    }
    if (last < first)
        return range;
    if (first >= size) {
        range = (ByteRange){416};
        g_snprintf(range.content_range, sizeof range.content_range, "bytes */%" PRIu64, size);
        return range;
    }
    last = MIN(last, size - 1);
    range = (ByteRange){206, first, last - first + 1};
    g_snprintf(range.content_range, sizeof range.content_range,
               "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, first, last, size);
    return range;
}
