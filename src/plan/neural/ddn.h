/* Dual Dynamics Networks (Chang and others, 2020). See docs/methods/mgail.md. */
#pragma once

#include "plan/neural/imitation.h"

extern const Imitator ddn_imitator;
