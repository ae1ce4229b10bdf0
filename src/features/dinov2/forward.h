/* DINOv2's pass over one frame. */
#pragma once

#include "features/dinov2/model.h"
#include "features/dinov2/tokens.h"

/* One thread's working memory. It borrows the model. */
typedef struct Dinov2Pass Dinov2Pass;

Dinov2Pass *dinov2_pass_new(const Dinov2Model *model, GError **error);
void dinov2_pass_free(Dinov2Pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dinov2Pass, dinov2_pass_free)

/* The tokens after the last LayerNorm. They last until the next call. The fast precision builds on
 * earlier frames, unless told to restart, as it must be for the first. */
const Tokens *dinov2_forward(Dinov2Pass *pass, const uint8_t *pixels, bool restart);
