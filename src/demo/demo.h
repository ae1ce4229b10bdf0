/* Synthetic videos with known steps, for trying and testing the tool. */
#pragma once

#include "base/job.h"
#include "base/json.h"

typedef struct {
    int recordings;
    int width, height;
    double fps;
    int seed;
    bool loop; /* the task with a loop of screws */
} DemoOptions;

/* Fills the folder, and returns the paths of what is in it. It replaces an earlier demo, and
 * refuses a folder where it would replace anything else. */
json_t *demo_write(const char *folder, DemoOptions options, Job *job, GError **error);
