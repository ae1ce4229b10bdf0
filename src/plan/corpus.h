/* Demonstrations with their names: made from segments, and kept beside a planner's tensors. */
#pragma once

#include "base/graph.h"
#include "base/tensors.h"
#include "eval/plan_protocol.h"
#include "plan/windows.h"

typedef struct {
    Demonstrations shown;
    GPtrArray *recordings, *tasks; /* their names; a task without one is "" */
} Corpus;

void corpus_clear(Corpus *corpus);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Corpus, corpus_clear)

typedef struct {
    const Segments *segments; /* sorted */
    TaskGraph *steps;         /* it gains those that only the segments name */
    const GPtrArray
        *recordings; /* with every recording of the segments; or empty, for no observations */
    const PlanProtocol *protocol;
    double span;
} CorpusSource;

/* Its observations borrow the recordings' rows. A segment that lies outside its recording, as when
 * a list trims it, is left out. */
bool corpus_build(Corpus *corpus, CorpusSource source, GError **error);

/* Takes the states from other features of the same recordings, which are matched by name. */
bool corpus_take_states(Corpus *corpus, const GPtrArray *tables, const PlanProtocol *protocol,
                        GError **error);

/* Adds the tensors "shown.*", and the members "seconds", "recordings" and "tasks". */
bool corpus_store(const Corpus *corpus, Tensors *tensors, json_t *object, GError **error);
/* Each observation is then one row of a tensor. */
bool corpus_restore(Corpus *corpus, const Tensors *tensors, const json_t *object, int steps,
                    GError **error);

static inline const char *corpus_recording(const Corpus *corpus, const Action *action) {
    return corpus->recordings->pdata[action->recording];
}
