#include "procedure/learning.h"

#include "base/labelling.h"
#include "learn/join.h"
#include "learn/refine.h"
#include "learn/stream_worth.h"
#include "learn/task_graph.h"
#include "procedure/constraining.h"
#include "procedure/kept_levels.h"
#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/rules.h"
#include "procedure/saying.h"
#include "procedure/step_model.h"
#include "procedure/steps.h"
#include "procedure/stored.h"

/* A recording labelled this fully shows which steps there are. */
static const double NEARLY_WHOLE = 0.8;

/* What learning is told. */
typedef struct {
    TaskGraph *states; /* the steps that the user names, and when they are kept, the others */
    int named;
    bool added; /* whether some recording is new */
    bool final; /* see Knowledge */
    ConstraintList constraints;
    GArray *outline;    /* or NULL */
    Labelling *earlier; /* or NULL */
    int count;          /* of those */
    Settings *settings;
} Lesson;

static void lesson_clear(Lesson *lesson) {
    task_graph_free(lesson->states);
    constraint_list_clear(&lesson->constraints);
    g_clear_pointer(&lesson->outline, g_array_unref);
    for (int i = 0; i < lesson->count; i++)
        labelling_clear(&lesson->earlier[i]);
    g_free(lesson->earlier);
    settings_free(lesson->settings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lesson, lesson_clear)

static void add_states(TaskGraph *states, const TaskGraph *steps, GHashTable *only) {
    for (int i = 0; i < task_graph_size(steps); i++) {
        const char *name = task_graph_step(steps, i)->name;
        if (task_graph_find(states, name) < 0 && (!only || g_hash_table_contains(only, name)))
            task_graph_add_step(states, name);
    }
}

/* A search starts from the states in their order, so that is the usual one. */
static bool add_in_usual_order(TaskGraph *states, const Procedure *procedure, GError **error) {
    Words words = procedure_words(procedure);
    for (WordKind kind = WORD_KINDS; kind-- > 0;) {
        g_autoptr(Segments) said = rows_select_new(words.rows[kind], false, error);
        if (said && said->count == 0)
            continue;
        g_autoptr(TaskGraph) steps = said ? task_graph_from_segments(said, error) : NULL;
        if (!steps)
            return false;
        add_states(states, steps, NULL);
    }
    return true;
}

static bool lesson_open(Lesson *lesson, const Procedure *procedure, bool keeping, Job *job,
                        GError **error) {
    g_autoptr(GHashTable) named = words_names_new(procedure_words(procedure));
    lesson->states = task_graph_new();
    if (!(lesson->settings = learn_settings_from_json(procedure->settings, error)) ||
        (!keeping && !add_in_usual_order(lesson->states, procedure, error)))
        return false;
    add_states(lesson->states, procedure->graph, named);
    lesson->named = task_graph_size(lesson->states);
    if (keeping)
        add_states(lesson->states, procedure->graph, NULL);
    lesson->outline = outline_steps_new(procedure->outline, lesson->states);
    if (!constraints_from_words(&lesson->constraints, procedure_words(procedure), procedure->every,
                                procedure->recordings, lesson->states, job, error))
        return false;
    return (!lesson->constraints.each && !lesson->outline) ||
           learn_uses_step_model(lesson->settings) ||
           fail(error, ERROR_USAGE,
                "the segmenter '%s' cannot use your labels; learn with the default method, or "
                "leave the labels out",
                settings_text(lesson->settings, "segmenter"));
}

static bool assess_streams(Procedure *procedure, GError **error) {
    if (join_count(procedure->model) < 2 || procedure->recordings->len < 2)
        return true;
    json_t *worth =
        stream_worth_new(procedure->model, json_object_get(procedure->recipe, "streams"),
                         procedure->recordings, procedure->segments, procedure->graph, error);
    json_object_set_new(procedure->quality, "streams", worth);
    return worth != NULL;
}

/* Check's trials number the steps by their places, so they last only while those do. */
static GBytes *step_ids_new(const Procedure *procedure) {
    int size = task_graph_size(procedure->graph), *ids = g_new(int, size);
    for (int i = 0; i < size; i++)
        ids[i] = task_graph_step(procedure->graph, i)->id;
    return g_bytes_new_take(ids, size * sizeof *ids);
}

static bool lesson_learn(Lesson *lesson, Procedure *procedure, int states, Job *job,
                         GError **error) {
    g_autofree char *text = states ? g_strdup_printf("%d", states) : NULL;
    settings_put(lesson->settings, "steps", text);
    Knowledge knowledge = {lesson->named,
                           lesson->constraints.each,
                           lesson->outline,
                           lesson->earlier,
                           lesson->earlier ? procedure->quality : NULL,
                           lesson->final};
    if (!lesson->earlier)
        procedure_forget_levels(procedure);
    g_auto(Learned) learned = {0};
    if (!learn_steps(procedure->recordings, knowledge, lesson->settings, job, procedure->model,
                     &learned, error))
        return false;
    for (int i = 0; i < learned.count && !lesson->final; i++)
        refine_boundaries(&learned.labellings[i], procedure->model,
                          recordings_at(procedure->recordings, i)->features,
                          constraints_at(lesson->constraints.each, i));
    g_autoptr(GBytes) before = step_ids_new(procedure);
    if (!procedure_adopt(procedure, &learned,
                         (States){lesson->states, lesson->named, lesson->earlier != NULL}, job,
                         error))
        return false;
    g_autoptr(GBytes) after = step_ids_new(procedure);
    if (!learned.onward || lesson->added || !g_bytes_equal(before, after))
        tensors_remove(procedure->model, TRIALS);
    return procedure_stamp_step_model(procedure, error) && assess_streams(procedure, error);
}

static bool names_all_steps(const Procedure *procedure, const ConstraintList *constraints) {
    if (procedure->marks->count || procedure->transcripts->count || procedure->outline->count)
        return true;
    bool all_labelled = constraints->count > 0;
    for (int i = 0; i < constraints->count; i++) {
        const Labelling *given = &constraints->each[i].given;
        int covered = 0;
        for (int row = 0; row < given->rows; row++)
            covered += given->step[row] != ROW_UNKNOWN;
        if (given->rows && covered >= NEARLY_WHOLE * given->rows)
            return true;
        all_labelled &= given->rows > 0;
    }
    return all_labelled;
}

/* The steps that the user has named in any way, and those of which nothing is known but a name. */
typedef struct {
    int owned, bare, new_and_bare;
} StepCounts;

static StepCounts count_steps(const Procedure *procedure) {
    g_autoptr(GHashTable) named = words_names_new(procedure_words(procedure));
    g_autoptr(GHashTable) timed = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < procedure->segments->count; i++)
        g_hash_table_add(timed, (char *)procedure->segments->rows[i].step);
    for (int i = 0; i < procedure->marks->count; i++)
        g_hash_table_add(timed, (char *)procedure->marks->rows[i].step);
    StepCounts counts = {0};
    for (int i = 0, size = task_graph_size(procedure->graph); i < size; i++) {
        const char *name = task_graph_step(procedure->graph, i)->name;
        bool said = g_hash_table_contains(named, name), seen = g_hash_table_contains(timed, name);
        counts.owned += said || (seen && !step_name_is_made_up(name));
        counts.bare += said && !seen;
        counts.new_and_bare += said && !seen && i >= size - procedure->new_steps;
    }
    return counts;
}

/* 0 leaves it to the data. */
static bool choose_step_count(const Procedure *procedure, const Lesson *lesson, int least,
                              int *steps, Job *job, GError **error) {
    int owned = count_steps(procedure).owned, size = task_graph_size(procedure->graph);
    *steps = settings_int(lesson->settings, "steps");
    /* It was enough until the user wrote a further name, perhaps by a slip. */
    if (*steps && *steps < owned && *steps == size - procedure->new_steps) {
        job_note(job, "With your new names there are %d steps, and not %d.", owned, *steps);
        *steps = owned;
    }
    if (*steps && *steps < lesson->named)
        return fail(error, ERROR_USAGE,
                    "--steps is %d, but your labels name %d steps; raise it, or leave it out",
                    *steps, lesson->named);
    if (!*steps && (least || names_all_steps(procedure, &lesson->constraints)))
        *steps = MAX(owned, procedure->outline->count ? 0 : least);
    return true;
}

bool procedure_learn(Procedure *procedure, int least_steps, Job *job, GError **error) {
    g_auto(Lesson) lesson = {0};
    int steps = 0;
    g_clear_pointer(&procedure->planner, json_decref);
    return lesson_open(&lesson, procedure, false, job, error) &&
           choose_step_count(procedure, &lesson, least_steps, &steps, job, error) &&
           lesson_learn(&lesson, procedure, steps, job, error);
}

static bool add_earlier(Lesson *lesson, const Procedure *procedure, GError **error) {
    if (!(lesson->earlier = alloc_new(Labelling, procedure->recordings->len, error)))
        return false;
    lesson->count = (int)procedure->recordings->len;
    g_autoptr(GHashTable) index = segments_index_new(procedure->segments);
    for (int i = 0; i < lesson->count; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        SegmentRun run = segments_indexed(index, recording->name);
        bool known = written_has_recording(procedure, recording->name);
        lesson->added |= !known;
        if (known && !labelling_from_segments(&lesson->earlier[i], recording, run, lesson->states,
                                              ROW_BACKGROUND, error))
            return false;
    }
    return true;
}

bool procedure_refit(Procedure *procedure, bool final, Job *job, GError **error) {
    g_auto(Lesson) lesson = {.final = final};
    return lesson_open(&lesson, procedure, true, job, error) &&
           add_earlier(&lesson, procedure, error) &&
           lesson_learn(&lesson, procedure, task_graph_size(procedure->graph), job, error);
}

/* As where the user replaced "step-2" by a name throughout segments.csv. */
static bool drop_replaced_steps(Procedure *procedure, GError **error) {
    g_autoptr(GHashTable) used = words_names_new(procedure_words(procedure));
    for (int i = 0; i < procedure->segments->count; i++)
        g_hash_table_add(used, g_strdup(procedure->segments->rows[i].step));
    for (int i = task_graph_size(procedure->graph) - procedure->new_steps; i-- > 0;) {
        const Step *step = task_graph_step(procedure->graph, i);
        g_autofree char *name = g_strdup(step->name);
        if (!step_name_is_made_up(name) || step_notes_any(&step->notes) ||
            g_hash_table_contains(used, name))
            continue;
        if (!procedure_rename(procedure, name, BACKGROUND, &(bool){false}, error))
            return false;
        names_forget(procedure, name);
    }
    return true;
}

bool procedure_relearn(Procedure *procedure, Job *job, GError **error) {
    if (procedure->new_steps && !procedure->graph_edited && !drop_replaced_steps(procedure, error))
        return false;
    StepCounts counts = count_steps(procedure);
    int size = task_graph_size(procedure->graph);
    int wanted =
        MAX(counts.owned, json_integer_value(json_object_get(procedure->settings, "steps")));
    if (procedure_level(procedure) != LEVEL_USUAL)
        wanted = size;
    bool searching = counts.new_and_bare > 0 ||
                     (size > wanted && (counts.bare > 0 || procedure->outline->count > 0));
    g_auto(Lesson) lesson = {0};
    g_autoptr(Settings) settings = procedure_need_model(procedure, error)
                                       ? learn_settings_from_json(procedure->settings, error)
                                       : NULL;
    if (!settings)
        return false;
    if (procedure_step_model_is_current(procedure)) /* a recording may be newly called faulty */
        return procedure->graph_edited || procedure_learn_graph(procedure, error);
    searching |= !learn_uses_step_model(settings);
    if (!lesson_open(&lesson, procedure, !searching, job, error))
        return false;
    if (searching || procedure->new_steps)
        g_clear_pointer(&procedure->planner, json_decref);
    return (searching || add_earlier(&lesson, procedure, error)) &&
           lesson_learn(&lesson, procedure, searching ? wanted : size, job, error);
}
