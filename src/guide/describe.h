/* Names and descriptions for steps, from a model that is shown their pictures. */
#pragma once

#include "guide/chat.h"
#include "procedure/procedure.h"

typedef struct {
    int pictures;     /* of each step, at most */
    const char *task; /* the user's words on what is being done, or NULL */
    bool dry_run;     /* say what would be sent, and send nothing */
} DescribeOptions;

/* {"steps": [{"id", "step", "pictures": [{"recording", "time"}], "name", "description"}]}, of the
 * steps that have pictures; a dry run leaves out the last two. No suggested name is another
 * step's. Any failure fails the whole. */
json_t *describe_steps(const Procedure *procedure, const Endpoint *endpoint,
                       DescribeOptions options, Job *job, GError **error);
