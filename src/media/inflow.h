/* Bytes that are still arriving: on standard input, in a pipe, or at the end of a growing file. */
#pragma once

#include "base/job.h"

typedef struct {
    int file;
    bool open, follow, regular;
    const char *name; /* for messages */
    Job *job;         /* ends the waiting */
    double waited;    /* seconds, in all */
} Inflow;

/* "-" is standard input. With `follow`, the end of a regular file is never the end. */
bool inflow_open(Inflow *inflow, const char *path, bool follow, Job *job, GError **error);
void inflow_clear(Inflow *inflow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inflow, inflow_clear)

/* Waits for at least one byte, and returns how many came: 0 at the end or once the job is
 * cancelled, and -1 with errno on failure. */
gssize inflow_read(Inflow *inflow, void *bytes, size_t size);
