/* stepwise learns a procedure from recordings of people doing it.
 *
 *     StwContext *context = stw_context_new();
 *     StwOptions *options = stw_options_new();
 *     stw_options_set(options, "steps", "4");
 *     const char *inputs[] = {"recordings", NULL};
 *     StwResult *result = NULL;
 *     if (stw_learn(context, inputs, "procedure", options, &result) == STW_OK)
 *         puts(stw_result_json(result));
 *     else
 *         fprintf(stderr, "%s\n", stw_context_error(context));
 *     stw_result_free(result);
 *     stw_options_free(options);
 *     stw_context_free(context);
 *
 * Threads: a context serves one call at a time, and separate contexts may run at once. Only
 * stw_context_cancel may be called on a context that is in use. Callbacks may come from any
 * thread, but never two at once.
 *
 * The library never prints or exits. Lists of strings end with NULL. `options` may be NULL for the
 * defaults, and `result` may be NULL when it is not wanted. docs/commands.md describes each
 * call's options and result under the command of the same name. */
#ifndef STEPWISE_STEPWISE_H
#define STEPWISE_STEPWISE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    STW_OK = 0,
    STW_ERROR_USAGE = 1, /* the call or one of its options is wrong */
    STW_ERROR_INPUT = 2, /* a file's content is wrong */
    STW_ERROR_IO = 3,
    STW_ERROR_LIMIT = 4,
    STW_ERROR_MEMORY = 5,
    STW_ERROR_NETWORK = 6,
    STW_ERROR_CANCELLED = 7
} StwStatus;

const char *stw_version(void);

/* Context: who listens to a call, and what went wrong in it. */

typedef struct StwContext StwContext;

enum { STW_LOG_NOTE = 0, STW_LOG_WARNING = 1 };
typedef void (*StwLog)(void *user, int level, const char *message);
/* Returns 0 to go on, and anything else to cancel the call. */
typedef int (*StwProgress)(void *user, const char *stage, double done, double total);

StwContext *stw_context_new(void);
void stw_context_free(StwContext *context);
void stw_context_set_log(StwContext *context, StwLog log, void *user);
void stw_context_set_progress(StwContext *context, StwProgress progress, void *user);
/* Ends the running call, or else the next, with STW_ERROR_CANCELLED. Safe in a signal handler. */
void stw_context_cancel(StwContext *context);
/* The last call's message, or "". It is valid until the next call. */
const char *stw_context_error(const StwContext *context);

/* Options: the command line's flags without their dashes, and the names that --set takes. */

typedef struct StwOptions StwOptions;

StwOptions *stw_options_new(void);
void stw_options_free(StwOptions *options);
/* Flags take "true" or "false", and NULL restores the default. The call checks names and values. */
void stw_options_set(StwOptions *options, const char *name, const char *value);

typedef struct {
    const char *name;     /* a name with a dot tunes a method */
    const char *value;    /* what it takes ("K", "exact|fast"), or NULL for a flag */
    const char *fallback; /* the default, or NULL */
    const char *help;
} StwOptionInfo;

/* Describes a command's options ("learn", "eval steps") one by one. Returns 0 past the last. */
int stw_option_info(const char *command, size_t index, StwOptionInfo *info);

/* Results. Their strings are valid until stw_result_free. */

typedef struct StwResult StwResult;

void stw_result_free(StwResult *result);
/* What the command prints with --json. */
const char *stw_result_json(const StwResult *result);
/* The result in the option "format" (CSV, DOT...) when no file took it, and otherwise NULL. */
const char *stw_result_document(const StwResult *result);

typedef struct {
    const char *recording;
    double start, end; /* seconds; the end is exclusive */
    const char *step;
    double confidence; /* from 0 to 1; NaN for a user's label */
} StwSegment;

/* The result's "segments" one by one. Returns 0 past the last. */
int stw_result_segment(const StwResult *result, size_t index, StwSegment *segment);

/* Learning. `procedure` is a folder, and each input is a recording, a folder or a list. */

/* Finds the steps that the recordings share, and writes the procedure with its report. */
StwStatus stw_learn(StwContext *context, const char *const *inputs, const char *procedure,
                    const StwOptions *options, StwResult **result);
/* Learns again with the procedure's own settings, recordings and labels, plus `inputs` (may be
 * NULL) and the options "labels" and "outline". */
StwStatus stw_relearn(StwContext *context, const char *procedure, const char *const *inputs,
                      const StwOptions *options, StwResult **result);
/* The moments whose steps it would help most to be told. */
StwStatus stw_ask(StwContext *context, const char *procedure, const StwOptions *options,
                  StwResult **result);
/* Cuts new recordings into the procedure's steps. */
StwStatus stw_segment(StwContext *context, const char *procedure, const char *const *inputs,
                      const StwOptions *options, StwResult **result);
/* Switches to the level of detail "coarse", "usual" or "fine". NULL only shows the levels. */
StwStatus stw_level(StwContext *context, const char *procedure, const char *level,
                    const StwOptions *options, StwResult **result);
/* Renames a step everywhere; onto another step's name, it merges the two. */
StwStatus stw_rename(StwContext *context, const char *procedure, const char *old_name,
                     const char *new_name, const StwOptions *options, StwResult **result);
/* The task graph of a procedure, or of a labels file. */
StwStatus stw_graph(StwContext *context, const char *source, const StwOptions *options,
                    StwResult **result);
/* Draws report.html again. */
StwStatus stw_report(StwContext *context, const char *procedure, const StwOptions *options,
                     StwResult **result);
/* Serves the editor on loopback until the call is cancelled, which here is STW_OK. `listening`,
 * which may be NULL, is given the address with its secret. */
typedef void (*StwListening)(void *user, const char *address);
StwStatus stw_edit(StwContext *context, const char *procedure, StwListening listening, void *user,
                   const StwOptions *options, StwResult **result);
/* Writes work instructions to `output`, a .html, .md or .docx. */
StwStatus stw_guide(StwContext *context, const char *procedure, const char *output,
                    const StwOptions *options, StwResult **result);
/* Sends pictures of each step to the option "endpoint", for names and descriptions. */
StwStatus stw_describe(StwContext *context, const char *procedure, const StwOptions *options,
                       StwResult **result);

/* Putting a procedure to work. An observation is a picture, a recording, or RECORDING@SECONDS. */

/* Judges recordings against the task graph. Finding a deviation is still STW_OK. */
StwStatus stw_check(StwContext *context, const char *procedure, const char *const *inputs,
                    const StwOptions *options, StwResult **result);
/* Maps each moment of recording a to recording b. */
StwStatus stw_align(StwContext *context, const char *procedure, const char *a, const char *b,
                    const StwOptions *options, StwResult **result);
/* The moment of each of the procedure's recordings that matches the observation. */
StwStatus stw_find(StwContext *context, const char *procedure, const char *observation,
                   const StwOptions *options, StwResult **result);
/* Ranks the inputs, or without any the procedure's own recordings, from worst to best. */
StwStatus stw_curate(StwContext *context, const char *procedure, const char *const *inputs,
                     const StwOptions *options, StwResult **result);
/* Copies a LeRobot data set into a new folder, with subtasks, stages and progress. For Parquet it
 * runs the Python package, with the interpreter that the variable STEPWISE_PYTHON names. */
StwStatus stw_annotate(StwContext *context, const char *procedure, const char *data_set,
                       const char *folder, const StwOptions *options, StwResult **result);

/* A procedure in memory: opened once, and applied without any file or JSON. It is what the folder
 * held at that time. Threads may share one, each with its own context. */

typedef struct StwProcedure StwProcedure;

/* Its options are "backbone", for one that has moved, and "device". */
StwStatus stw_procedure_open(StwContext *context, const char *folder, const StwOptions *options,
                             StwProcedure **procedure);
void stw_procedure_free(StwProcedure *procedure);

typedef struct {
    int id;
    const char *name;
    const char *description; /* or NULL */
    int optional, repeats;
} StwStep;

/* The steps of those indexes: the first is a direct prerequisite of the second. */
typedef struct {
    size_t before, after;
} StwEdge;

/* Steps that are done in turn, from least to most times in a row. */
typedef struct {
    const int *steps; /* indexes */
    size_t count;
    int least, most;
} StwLoop;

/* The steps in their usual order, the edges and the loops, one by one. All return 0 past the last.
 * What they point to is the procedure's. */
int stw_procedure_step(const StwProcedure *procedure, size_t index, StwStep *step);
int stw_procedure_edge(const StwProcedure *procedure, size_t index, StwEdge *edge);
int stw_procedure_loop(const StwProcedure *procedure, size_t index, StwLoop *loop);
/* The features in a row of its first stream, and the samples a second that it works at. */
size_t stw_procedure_columns(const StwProcedure *procedure);
double stw_procedure_rate(const StwProcedure *procedure);

typedef struct {
    const char *name; /* NULL for a lone stream that has none */
    int is_camera;
    size_t columns;
    double rate; /* samples a second */
} StwStream;

/* Its cameras and then its tables, one by one. Returns 0 past the last. */
int stw_procedure_stream(const StwProcedure *procedure, size_t index, StwStream *stream);

typedef struct StwSegments StwSegments;

/* Cut one recording into steps: count x columns features, or count x height x width x 3 bytes of
 * RGB, without padding. rate is their number a second, or 0 for that of the procedure's own
 * inputs. Their option is "threads". */
StwStatus stw_procedure_segment_rows(StwContext *context, StwProcedure *procedure,
                                     const float *rows, size_t count, size_t columns, double rate,
                                     const StwOptions *options, StwSegments **segments);
StwStatus stw_procedure_segment_frames(StwContext *context, StwProcedure *procedure,
                                       const unsigned char *frames, size_t count, size_t height,
                                       size_t width, double rate, const StwOptions *options,
                                       StwSegments **segments);

/* What a recording has of one stream: rows or frames, as above, and NULL for the other. */
typedef struct {
    const char *stream; /* its name or the last part of that; NULL for the first of its kind */
    size_t count;
    double rate;
    double offset; /* the recording's time at which the array begins */
    const float *rows;
    size_t columns;
    const unsigned char *frames;
    size_t height, width;
} StwArray;

/* The same for several streams. Those that are not given are inferred from the others. */
StwStatus stw_procedure_segment_streams(StwContext *context, StwProcedure *procedure,
                                        const StwArray *arrays, size_t count,
                                        const StwOptions *options, StwSegments **segments);
/* Returns 0 past the last. The strings are valid until stw_segments_free. */
int stw_segments_get(const StwSegments *segments, size_t index, StwSegment *segment);
void stw_segments_free(StwSegments *segments);

/* Following the work as it goes on, from the past alone. docs/watch.md describes the events. */

typedef struct {
    const char *event;   /* "step", "deviation", "cycle", "lost" or "end" */
    double time, since;  /* the seconds that had been seen, and when it began */
    const char *step;    /* a name, "background", or NULL */
    double confidence;   /* from 0 to 1 */
    const char *kind;    /* of a deviation, and otherwise NULL */
    const char *message; /* for people; NULL for a step */
    double duration;     /* of a cycle */
    int ok;              /* whether a cycle had no deviation */
} StwEvent;

/* What it points to is valid until the tracker's next call, or until the callback returns. */
typedef struct {
    double time;
    const char *step; /* a name, or "background" */
    double since, confidence;
    double progress, step_progress; /* through the task and through the step, from 0 to 1 */
    const char *const *next;        /* the steps that may come next */
    const StwEvent *events;         /* since the last state */
    size_t event_count;
} StwState;

/* A tracker serves one thread at a time, and must be freed before its procedure. */
typedef struct StwTracker StwTracker;

/* rate is the pushes a second, or 0 for that of the procedure's own inputs. Its option is
 * "strictness". */
StwStatus stw_tracker_new(StwContext *context, StwProcedure *procedure, double rate,
                          const StwOptions *options, StwTracker **tracker);
void stw_tracker_free(StwTracker *tracker);

/* Each takes the next moment: a row, an RGB frame, or one of those for each of several streams,
 * whose count, rate and offset are not read. A stream that is left out keeps its last value.
 * `state` may be NULL. */
StwStatus stw_tracker_push_row(StwContext *context, StwTracker *tracker, const float *row,
                               size_t columns, StwState *state);
StwStatus stw_tracker_push_frame(StwContext *context, StwTracker *tracker,
                                 const unsigned char *frame, size_t height, size_t width,
                                 StwState *state);
StwStatus stw_tracker_push_streams(StwContext *context, StwTracker *tracker, const StwArray *arrays,
                                   size_t count, StwState *state);
/* Says that nothing more will come, which gives the last events. */
StwStatus stw_tracker_end(StwContext *context, StwTracker *tracker, StwState *state);

/* Tracks a file, "-", a camera or an address until it ends or the call is cancelled, which once it
 * has begun is STW_OK. `watcher` gets the state after each sample, and with the option "page"
 * `listening` gets the page's address. Both may be NULL. */
typedef void (*StwWatcher)(void *user, const StwState *state);
StwStatus stw_watch(StwContext *context, const char *procedure, const char *source,
                    StwWatcher watcher, StwListening listening, void *user,
                    const StwOptions *options, StwResult **result);

/* Planning. */

/* Trains on the procedure's segments, or on `inputs` (may be NULL) and the option "labels". */
StwStatus stw_train_planner(StwContext *context, const char *procedure, const char *const *inputs,
                            const StwOptions *options, StwResult **result);
/* Plans between "start" and "goal", between "from-step" and "to-step", for "queries", or from
 * the recording "so-far" to the end of the task. */
StwStatus stw_plan(StwContext *context, const char *procedure, const StwOptions *options,
                   StwResult **result);
/* Orders observations between "start" and "goal"; given NULL, it retrieves them. */
StwStatus stw_walk(StwContext *context, const char *procedure, const char *const *observations,
                   const StwOptions *options, StwResult **result);

/* Files and scores. */

/* Writes each recording's features as .npy into `folder`; with NULL it only fills the cache. */
StwStatus stw_features(StwContext *context, const char *const *inputs, const char *folder,
                       const StwOptions *options, StwResult **result);
/* Writes segments in another format. */
StwStatus stw_convert(StwContext *context, const char *input, const char *output,
                      const StwOptions *options, StwResult **result);
StwStatus stw_eval_steps(StwContext *context, const char *predicted, const char *truth,
                         const StwOptions *options, StwResult **result);
StwStatus stw_eval_plan(StwContext *context, const char *procedure, const char *const *inputs,
                        const StwOptions *options, StwResult **result);
StwStatus stw_eval_walk(StwContext *context, const char *procedure, const char *const *inputs,
                        const StwOptions *options, StwResult **result);
/* What the cache of features holds; the option "prune" first makes it smaller. */
StwStatus stw_cache(StwContext *context, const StwOptions *options, StwResult **result);
/* Renders synthetic videos with known steps into `folder`. */
StwStatus stw_demo(StwContext *context, const char *folder, const StwOptions *options,
                   StwResult **result);

#ifdef __cplusplus
}
#endif

#endif
