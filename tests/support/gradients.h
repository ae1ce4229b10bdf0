/* Gradients against finite differences. Declare an operation's inputs as parameters to check it. */
#pragma once

#include "nn/ops.h"
#include "support/support.h"

/* Records a value of any shape. It must give the same answer each time, so seed any dropout. */
typedef Node *(*Recorder)(Tape *tape, void *data);

/* The tape's gradient of a random projection of the value must not be zero, and must match
 * central differences in up to 200 of the initialised parameters. */
#define assert_gradient(parameters, record, data)                                                  \
    check_gradient(parameters, record, data, __FILE__, __LINE__)
void check_gradient(Parameters *parameters, Recorder record, void *data, const char *file,
                    int line);
