/* Parquet is read and written by the Python package, as `python -m stepwise.parquet`. Its command
 * and its functions put their interpreter into STEPWISE_PYTHON. */
#pragma once

#include "base/job.h"
#include "base/json.h"

/* The module's answer to these arguments, whose paths are absolute. Without Python or
 * pyarrow it fails with ERROR_USAGE. */
json_t *parquet_run(const char *const *arguments, Job *job, GError **error);
