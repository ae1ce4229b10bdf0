/* Coarse optical flow between two pictures, less the camera's own. docs/methods/motion.md explains
 * it. */
#pragma once

#include "media/picture.h"

/* Pictures are measured with about as many pixels as a square of this side. */
enum { FLOW_SIDE = 112 };

/* Places are shares of the picture's width and height, and shifts are shares of FLOW_SIDE. */
typedef struct {
    float x, y;
    float across, down; /* from the earlier picture to the later */
} FlowVector;

/* One thread's working memory, for pictures of that shape. */
typedef struct Flow Flow;

Flow *flow_new(int width, int height, GError **error);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* It becomes the later picture, and the later one the earlier. */
void flow_add(Flow *flow, Picture picture);
/* A vector for each patch of the later picture, valid until the next call. It is 0 where the camera
 * explains the change. */
const FlowVector *flow_measure(Flow *flow, int *count);
