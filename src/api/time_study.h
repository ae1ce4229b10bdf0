/* A command's options "time-study" and "takt". */
#pragma once

#include "api/call.h"
#include "base/graph.h"
#include "base/recording.h"

extern const Setting time_study_settings[];

/* Fails on options that cannot be met, before any recording is sampled. */
bool time_study_check(const Call *call, GError **error);

/* With "time-study" or "cycles", adds the study to the result; with the first, writes its file. */
bool time_study_give(Call *call, const TaskGraph *graph, const GPtrArray *recordings,
                     const Segments *segments, GError **error);
