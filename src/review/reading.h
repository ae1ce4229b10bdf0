/* The steps of a recording as `check` reads them, without its calibration. */
#pragma once

#include "review/evidence.h"

typedef struct {
    Rules rules;
    Looks looks;
} StepModel;

/* examples, which may be NULL, gets what it was fitted to: see evidence_examples_new. */
bool step_model_fit(StepModel *model, Reference reference, GArray **examples, GError **error);
void step_model_clear(StepModel *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepModel, step_model_clear)

/* Of Visit, in the recording's own rows. */
GArray *step_model_read(const StepModel *model, const Recording *recording, bool cyclic,
                        GError **error);
