/* The steps of a recording. */
#pragma once

#include "base/job.h"
#include "model/calibration.h"
#include "model/model.h"

/* What the model makes of one recording. */
/* What has less than this share of the usual likeness is like no step. */
static const float UNLIKE = 0.6F;

typedef struct {
    Cells cells;
    Posterior posterior;
    GArray *guesses; /* of Guess */
    float *likeness; /* for each cell; Resemblance has their mean */
    Resemblance resemblance;
} Decoding;

void decoding_clear(Decoding *decoding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decoding, decoding_clear)

/* As the last round of fitting infers. */
Inference usual_inference(void);

/* constraints may be NULL. May be called from several threads. */
bool decode(Decoding *decoding, const StepModel *model, Matrix features,
            const Constraints *constraints, Inference inference, GError **error);

/* The parts of that after the cells, with parameters that may be other than the model's. */
bool decode_cells(Decoding *decoding, const StepModel *model, const Parameters *parameters,
                  const Constraints *constraints, Inference inference, GError **error);
bool decoding_measure_likeness(Decoding *decoding, const Emissions *emissions, Matrix precision,
                               GError **error);

/* Whether it lies far from the recordings that the model knows, as another scene would. */
bool decoding_is_far(const Decoding *decoding, const StepModel *model);
/* Whether the whole recording shows something else, or nothing: it is far, and
 * its changes are not those of the steps. Never one of which the user said something. */
bool decoding_is_foreign(const Decoding *decoding, const StepModel *model,
                         const Constraints *constraints);

void warn_of_foreign(Job *job, const char *recording);

/* All of this, into a labelling that is allocated here. */
bool decode_recording(Labelling *labelling, const StepModel *model, const Recording *recording,
                      const Constraints *constraints, Inference inference, Job *job,
                      GError **error);

/* Fills an allocated labelling. What is foreign is background, and the user's rows are theirs. */
void decoding_label(const Decoding *decoding, const StepModel *model,
                    const Constraints *constraints, Labelling *labelling);
