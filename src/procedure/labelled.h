/* A procedure that is made straight from labels, with no model that finds its steps. */
#pragma once

#include "procedure/procedure.h"

/* Gives a new procedure the labels, which it takes, as its segments, and their steps and graph. */
bool procedure_take_labels(Procedure *procedure, Segments *labels, GError **error);

/* Whether it was made so, and whether its names, segments or graph have been edited since. */
bool procedure_is_labelled(const Procedure *procedure);
bool procedure_labels_edited(const Procedure *procedure);
