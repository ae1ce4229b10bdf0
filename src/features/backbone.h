/* Backbones turn frames into features. A new one is one file and one row in backbone.c. */
#pragma once

#include "base/job.h"

#include <stdint.h>

#define DEFAULT_BACKBONE "dinov2-small"

enum {
    /* Features are averaged over a grid of this many cells each way. A finer grid keeps more of
     * where things are, and costs columns. */
    DEFAULT_BACKBONE_GRID = 4,
    /* A stream may build on the frames that it has seen. So that rows never depend on how the work
     * was split, restart it at every row of a recording that is a multiple of this. */
    BACKBONE_RUN = 32,
    BACKBONE_LONGEST_CLIP = 256,
};

typedef enum { PRECISION_EXACT, PRECISION_FAST } Precision;

typedef struct {
    int width, height;
} FrameSize;

typedef struct {
    FrameSize size;
    int grid;
    Precision precision;
    int clip;  /* frames that it takes at once; 0 means 1 */
    bool cuda; /* where it runs, which is no part of a recipe */
} BackboneOptions;

/* A name is a backbone's own, an .onnx file, or a folder that holds a DINOv2 model. */

bool backbone_is_built_in(const char *name);
/* Changes whenever the weights or our arithmetic do. It downloads nothing. */
char *backbone_checksum_new(const char *name, GError **error);
/* Makes the options suit the backbone. A size becomes the nearest of which it sees every pixel, and
 * none becomes the one for pictures of that width / height. */
bool backbone_choose(const char *name, double aspect, BackboneOptions *options, GError **error);

/* Read-only once open, so threads share one. Opening may download the weights. */
typedef struct Backbone Backbone;

Backbone *backbone_open(const char *name, BackboneOptions options, Job *job, GError **error);
void backbone_free(Backbone *backbone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backbone, backbone_free)

int backbone_columns(const Backbone *backbone);

/* One thread's working memory, and what it remembers of earlier frames. It borrows the backbone. */
typedef struct BackboneStream BackboneStream;

BackboneStream *backbone_stream_new(const Backbone *backbone, GError **error);
void backbone_stream_free(BackboneStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BackboneStream, backbone_stream_free)

/* Frames are packed RGB bytes of the options' size, without padding. */
typedef struct {
    const uint8_t *pixels;
    const uint8_t *previous; /* the sample before, for motion; NULL when there is none */
    bool restart;            /* forget earlier frames; true for a stream's first */
    const uint8_t *clip;     /* for a backbone that takes clips; see clip_window.h */
} BackboneFrame;

/* Fills one row of features. It runs on the calling thread. */
bool backbone_stream_next(BackboneStream *stream, BackboneFrame frame, float *row, GError **error);

/* What a backbone implements. */
typedef struct {
    const char *name;
    int side; /* it prefers frames with as many pixels as a square of this side */
    int unit; /* and sides that are multiples of this */
    /* In place of those two, where it depends on the model. */
    bool (*choose)(const char *name, BackboneOptions *options, GError **error);
    char *(*checksum_new)(const char *name, GError **error);
    void *(*open)(const char *name, BackboneOptions options, int *columns, Job *job,
                  GError **error);
    void (*free)(void *model);
    void *(*stream_new)(const void *model, GError **error);
    void (*stream_free)(void *stream);
    bool (*next)(void *stream, BackboneFrame frame, float *row, GError **error);
} BackboneKind;

const BackboneKind *basic_backbone(void);
const BackboneKind *dinov2_backbone(void);
const BackboneKind *onnx_backbone(void);
