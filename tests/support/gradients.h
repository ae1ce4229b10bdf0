/* Gradients against finite differences. Declare an operation's inputs as parameters to check it. */
#pragma once

#include "nn/ops.h"
#include "support/support.h"

/* Records a value of any shape. It must give the same answer each time, so seed any dropout. */
typedef Node *(*Recorder)(Tape *tape, void *data);

/* What is wrong with the tape's gradient of a random projection of the value, or NULL. In up to 100
 * of the initialised parameters it must match five-point differences to 0.2%, and to 0.05% as a
 * whole, give or take rounding. Parameters at a kink are passed over, and must be few. */
const char *gradient_fault(Parameters *parameters, Recorder record, void *data);

#define assert_gradient(parameters, record, data)                                                  \
    check_gradient(parameters, record, data, __FILE__, __LINE__)
void check_gradient(Parameters *parameters, Recorder record, void *data, const char *file,
                    int line);
