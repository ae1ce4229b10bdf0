/* The demonstrated window whose two ends look most like a start and a goal. */
#pragma once

#include "plan/windows.h"

/* A window must have the horizon. For 0, it is the one that most of the nearest recordings take. */
bool nearest_window(const Demonstrations *shown, Observation start, Observation goal, int horizon,
                    Window *window, GError **error);
