/* One download from the Hub over HTTP, tried again while its failures may pass. */
#pragma once

#include "base/curl.h"
#include "base/job.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    int64_t have, size; /* it goes on from what it has, and stops past the size */
    const char *stage;
    Job *job;

    int write_fault; /* an errno */
    long status;     /* of the last answer */
    char message[CURL_ERROR_SIZE];
} Transfer;

CURLcode hub_request(const char *url, Transfer *transfer);

/* The first of these variables that is set and not empty, or NULL. */
#define hub_variable(...) hub_first_variable((const char *const[]){__VA_ARGS__, NULL})
const char *hub_first_variable(const char *const *names);
