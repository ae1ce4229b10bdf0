/* The demonstrated window whose two ends look most like a start and a goal. */
#pragma once

#include "plan/windows.h"

/* Any horizon will do when it is 0; otherwise a window must have it. */
bool nearest_window(const Demonstrations *shown, Glimpse start, Glimpse goal, int horizon,
                    Window *window, GError **error);
