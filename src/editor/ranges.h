/* The part of a file that a request's Range header asks for (RFC 9110, 14). */
#pragma once

#include <stdint.h>

typedef struct {
    int status; /* 206; 416 past the end; 200 for the whole, when it is not one range of bytes */
    uint64_t first, count;
    char content_range[80]; /* the reply's header, or "" */
} ByteRange;

/* header may be NULL. */
ByteRange byte_range_of(const char *header, uint64_t size);
