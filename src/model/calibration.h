/* A segment's confidence: the share of its time that is expected to be right. A posterior alone
 * overstates it, since it takes the model for true. */
#pragma once

#include "model/model.h"

/* What the confidence is predicted from. Probabilities and ratios are taken as logarithms. */
enum {
    CUE_ONE,
    CUE_MARGIN,      /* of its emissions over the next best label's */
    CUE_POSTERIOR,   /* its cells' mean, as odds */
    CUE_TRANSITIONS, /* into it and out of it */
    CUE_LENGTH,      /* over that of an average step */
    CUE_OVERLONG,    /* the spreads by which it outlasts its step's usual segment */
    CUE_REPEATS,     /* its step's segments in the usual recording, once it is taught */
    CUE_SHARE,       /* of its step's time here, times those; at most 1 */
    CUE_MARKED,      /* whether it holds a mark */
    CUE_LISTED,      /* whether the order of steps was given */
    CUE_UNTAUGHT,    /* whether the model has had none of the user's word */
    CUE_SCARCE,      /* from 1 towards 0, as it has had more words a step */
    CUE_OUTLINED,    /* whether its step has its name from an outline alone */
    CUES
};

typedef struct {
    int first, end; /* cells */
    float cues[CUES];
} Guess;

/* Of Guess: the runs of an inferred posterior's labels. listed says that their order was given. */
GArray *guesses_new(const Posterior *posterior, const Parameters *parameters, const Cells *cells,
                    bool listed, const StepModel *model);

/* offset is what calibration_offset gave. */
float guess_confidence(const Guess *guess, float offset);

/* A guess that was made without the user's word on its recording, and how right it was. */
typedef struct {
    Guess guess;
    float right; /* from 0 to 1 */
} Outcome;

/* What to add to the log odds so that such confidences come true. Few outcomes move it little. */
float calibration_offset(const GArray *outcomes);
