/* The insides of the public handles. */
#pragma once

#include "base/job.h"
#include "base/settings.h"

#include <stepwise/stepwise.h>

struct StwContext {
    Job job;
    char *error;
};

struct StwOptions {
    Settings *settings;
};

struct StwResult {
    json_t *json;
    char *json_text;
    char *document;
};
