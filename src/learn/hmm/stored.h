/* What the segmenter keeps in a procedure, as tensors named "hmm.*". */
#pragma once

#include "base/tensors.h"
#include "learn/hmm/model.h"
#include "learn/hmm/study.h"

typedef struct {
    Landmarks landmarks;
    View view;
    Model model;  /* without times: a new recording is judged on its looks */
    Matrix scene; /* 1 x looks: the mean of the recordings' own means */
} StoredHmm;

bool hmm_save(const Study *study, const Model *model, Tensors *tensors, GError **error);
/* Its matrices are views into the tensors, so it is not cleared. */
bool hmm_load(StoredHmm *stored, const Tensors *tensors, int states, int columns, GError **error);
