/* Turns frames into features one sample at a time, from earlier frames alone and without a cache.
 */
#pragma once

#include "features/recipe.h"

typedef struct LiveSampler LiveSampler;

/* It borrows both. frame_rate is that of the frames that will come. */
LiveSampler *live_sampler_new(const Recipe *recipe, const Backbone *backbone, double frame_rate,
                              GError **error);
void live_sampler_free(LiveSampler *sampler);

/* The next time whose frame it needs. */
double live_sampler_wanted(const LiveSampler *sampler);

/* Fills an allocated picture with the frame that is shown then. */
typedef bool (*FrameDraw)(Picture picture, void *data, GError **error);

/* Takes that frame, which was first shown at `shown`. *made says whether that completed a row.
 * Without `draw` the frame is dropped, and so is any row that it completes. */
bool live_sampler_take(LiveSampler *sampler, FrameDraw draw, void *data, double shown, bool *made,
                       GError **error);

/* The latest that were made; it borrows them. */
Matrix live_sampler_row(const LiveSampler *sampler);
Picture live_sampler_picture(const LiveSampler *sampler);
