/* Whether an observation looks like anything in the training recordings. */
#pragma once

#include "base/tensors.h"
#include "plan/windows.h"

/* Adds the tensors "familiar.*". */
bool familiar_fit(const Demonstrations *shown, Tensors *tensors, GError **error);

/* It is strange when it lies clearly farther from the recordings than they do from each other. */
bool familiar_judge(const Tensors *tensors, Observation observation, bool *strange, GError **error);
