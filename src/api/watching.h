/* Reading a source into a tracker, for as long as it goes on. */
#pragma once

#include "api/live.h"

typedef struct Watching {
    Call *call;
    StwProcedure *handle;
    const char *source;
    StwTracker *live; /* made when the source's first time is known */
    /* Is called whenever the tracker has moved on. */
    void (*changed)(struct Watching *watching);
    void *data;
    double lag;     /* seconds behind a live source; below 0 for one that comes faster */
    double dropped; /* seconds of it that were not looked at */
} Watching;

/* Its settings are "follow" and input_settings. It ends with the source, or as cancelled. */
bool watching_run(Watching *watching, GError **error);
