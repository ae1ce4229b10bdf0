/* From the inputs that a user names to recordings with reduced features. */
#pragma once

#include "api/call.h"
#include "features/streams.h"
#include "model/model.h"
#include "procedure/procedure.h"
#include "review/reference.h"

/* The flag "cycles". */
extern const Setting cycles_settings[];

/* Fails on an option "labels" or "outline" that names no file, before any recording is sampled. */
bool check_labels_file(const Call *call, GError **error);

/* For a new procedure: fills its recipe, its reducer and its recordings, with thumbnails.
 * The command lists input_settings, recipe_settings and reduce_settings. */
bool load_for_learning(Call *call, const char *const *inputs, Procedure *procedure, GError **error);
/* The same for recordings that have been found already. */
bool load_found(Call *call, GPtrArray *recordings, Procedure *procedure, GError **error);

/* Recordings that belong to no procedure, with a recipe and a reducer of their own. */
GPtrArray *load_apart(Call *call, const char *input, GError **error);

/* An existing procedure with the means to read new recordings as it read its own.
 * The command lists input_settings. */
typedef struct {
    Procedure *procedure;
    Streams *streams;  /* made when first needed */
    StepModel model;   /* the same */
    GHashTable *named; /* the recordings that were read one by one, by path */
} Reader;

bool reader_open(Reader *reader, Call *call, GError **error);
void reader_clear(Reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

GPtrArray *reader_recordings(Reader *reader, Call *call, const char *const *inputs,
                             bool with_thumbnails, GError **error);

/* Its two halves: which recordings the inputs name, and their features. */
GPtrArray *reader_find(Reader *reader, Call *call, const char *const *inputs, GError **error);
bool reader_load(Reader *reader, Call *call, GPtrArray *recordings, bool with_thumbnails,
                 GError **error);

/* The call's inputs, or with "cycles" the repetitions in them. */
GPtrArray *reader_performances(Reader *reader, Call *call, bool with_thumbnails, GError **error);

/* Fails, saying what to do, on a procedure that has no model or no segmented recording. */
bool reader_reference(const Reader *reader, Reference *reference, GError **error);

/* It belongs to the reader. */
const StepModel *reader_step_model(Reader *reader, const Call *call, GError **error);

/* One recording, given as a path or as the name of one of the procedure's own. It has its
 * thumbnails, is read only once, and belongs to the reader. */
const Recording *reader_recording(Reader *reader, Call *call, const char *text, GError **error);

typedef struct {
    const Recording *recording; /* the reader's; a picture is a recording of one row */
    double time;                /* the moment meant; NAN when the recording is taken whole */
} ObservedMoment;

/* A picture, a recording, or RECORDING@SECONDS. A path that exists wins over the last reading. */
bool reader_observe(Reader *reader, Call *call, const char *text, ObservedMoment *observation,
                    GError **error);
