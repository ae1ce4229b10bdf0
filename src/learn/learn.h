/* A method is an embedding and a segmenter. This runs one. */
#pragma once

#include "base/constraints.h"
#include "learn/segmenter.h"

/* Adds the tables of Setting of every method: "method", "steps", "seed", "opel.*"... */
void learn_list_settings(GPtrArray *tables);

/* Puts the method's "embedding" and "segmenter" into the settings, and checks them. */
bool learn_resolve_method(Settings *settings, GError **error);

/* The settings that the method uses, as procedure.json keeps them. */
json_t *learn_settings_to_json(const Settings *settings);
Settings *learn_settings_from_json(const json_t *object, GError **error);

typedef struct {
    int states;
    int count;
    Labelling *labellings; /* of states, for each recording */
    /* What assess_steps returns; with "step_count" from step_count_choose when it chose. */
    json_t *quality;
    json_t *training; /* NULL, or the embedding's record of it, which is in the quality too */
    bool onward;      /* the earlier model only took in a little more */
} Learned;

void learned_clear(Learned *learned);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learned, learned_clear)

/* The user's word and any earlier result, in states. All zeros is learning without labels. */
typedef struct {
    int named;                      /* the states below this are the steps that the user names */
    const Constraints *constraints; /* NULL, or one for each recording */
    const GArray *outline;          /* NULL, or of int: states in their usual order */
    /* NULL, or for each recording its earlier labelling, which has no rows for a new recording.
     * Its states from `named` on are the earlier steps that the user has not named. */
    const Labelling *earlier;
    const json_t *quality; /* NULL, or that of the earlier labelling */
    bool final;            /* the earlier labelling is to stay as it is */
} Knowledge;

/* `model` gets the method's tensors and the step model, whose steps are the states. With an
 * earlier labelling, it holds the earlier tensors, and no search is made. */
bool learn_steps(const GPtrArray *recordings, Knowledge knowledge, const Settings *settings,
                 Job *job, Tensors *model, Learned *learned, GError **error);

/* A recording as the segmenter sees it: embedded, or a copy when the embedding is "none". */
bool learn_embed(const Tensors *model, const Settings *settings, Matrix reduced, Matrix *embedded,
                 GError **error);

/* Whether the step model segments new recordings. Otherwise the method has a segmenter of its
 * own, kept as a peer, which learn_apply runs. */
bool learn_uses_step_model(const Settings *settings);

/* The states of a new recording. */
bool learn_apply(const Tensors *model, const Settings *settings, int states, Matrix reduced,
                 Labelling *labelling, GError **error);

/* order gets the states by the mean relative time of their rows; unused ones come last. */
void states_by_mean_time(const Labelling *labellings, int count, int states, int *order);
