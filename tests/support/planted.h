/* Recordings with steps planted in them, and settings for learning from them. */
#pragma once

#include "base/recording.h"
#include "base/settings.h"
#include "support/support.h"

enum { PLANTED_COUNT = 8, PLANTED_STEPS = 4, PLANTED_COLUMNS = 12 };

/* Each recording does the steps in order, at an uneven pace of its own. Step k lifts column k by
 * 3, above noise of 0.5. In the columns after those, each recording wanders on its own by `drift`.
 */
typedef struct {
    Matrix features[PLANTED_COUNT];
    Labelling truth[PLANTED_COUNT];
} Planted;

Planted planted_new(float drift);
void planted_clear(Planted *planted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planted, planted_clear)

/* The settings of `learn`, with those of a JSON object given. */
Settings *learn_settings_of(const char *json);
