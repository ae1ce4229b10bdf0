/* Files from the Hugging Face Hub, kept in the cache that its own libraries use.
 * Their variables mean what they do there; docs/backbone.md lists them. */
#pragma once

#include "base/job.h"

#include <stdint.h>

typedef struct {
    const char *repository; /* "owner/name" */
    const char *revision;   /* a commit */
} HubModel;

typedef struct {
    const char *name;
    int64_t size;
    const char *sha256; /* what a download must have */
    uint32_t adler32;   /* finds damage to a cached copy, in a tenth of the time */
    const char *blob;   /* its name in the cache: the SHA-256 of a large file, else Git's hash */
} HubFile;

/* The path of a copy whose checksum is right, which is downloaded if the cache has none.
 * An interrupted download goes on where it stopped. */
char *hub_fetch(HubModel model, HubFile file, Job *job, GError **error);

/* The SHA-256 of a file, in hexadecimal. */
char *hub_sha256_new(const char *path, GError **error);
