#include "procedure/step_model.h"

#include "base/labelling.h"
#include "procedure/constraining.h"
#include "procedure/saying.h"

#define STAMP "steps.stamp"

static void add_number(GChecksum *sum, double value) {
    gint64 thousandths = GINT64_TO_LE(llround(1000 * value));
    g_checksum_update(sum, (const guchar *)&thousandths, sizeof thousandths);
}

static void finish_stamp(GChecksum *sum, float stamp[STAMP_BYTES]) {
    guint8 digest[STAMP_BYTES];
    gsize size = sizeof digest;
    g_checksum_get_digest(sum, digest, &size);
    for (int i = 0; i < STAMP_BYTES; i++)
        stamp[i] = digest[i];
}

/* Steps count by their places, so a new name changes nothing. */
static void make_stamp(const Procedure *procedure, float stamp[STAMP_BYTES]) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    Words words = procedure_words(procedure);
    add_number(sum, procedure->recordings->len);
    add_number(sum, task_graph_size(procedure->graph));
    add_number(sum, (double)json_object_size(procedure->every));
    for (guint state = 0; state < procedure->step_of_state->len; state++)
        add_number(sum, g_array_index(procedure->step_of_state, int, state));
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        for (int i = 0; i < words.rows[kind]->count; i++) {
            const Segment *row = &words.rows[kind]->rows[i];
            g_checksum_update(sum, (const guchar *)row->recording, -1);
            add_number(sum, 2 * kind + segment_is_guess(row));
            add_number(sum, row->start);
            add_number(sum, row->end);
            add_number(sum, task_graph_find(procedure->graph, row->step));
        }
    finish_stamp(sum, stamp);
}

void procedure_stamp_word(const Procedure *procedure, float stamp[STAMP_BYTES]) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    Words words = procedure_words(procedure);
    add_number(sum, procedure->recordings->len);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        for (int i = 0; i < words.rows[kind]->count; i++) {
            const Segment *row = &words.rows[kind]->rows[i];
            if (segment_is_guess(row))
                continue;
            g_checksum_update(sum, (const guchar *)row->recording, -1);
            add_number(sum, row->start);
            add_number(sum, row->end);
            g_checksum_update(sum, (const guchar *)row->step, -1);
        }
    finish_stamp(sum, stamp);
}

bool procedure_stamp_step_model(Procedure *procedure, GError **error) {
    float stamp[STAMP_BYTES];
    make_stamp(procedure, stamp);
    tensors_remove(procedure->model, "hmm."); /* format 1's */
    return tensors_put_copy(procedure->model, STAMP, (Matrix){1, STAMP_BYTES, stamp}, error);
}

bool procedure_step_model_is_current(const Procedure *procedure) {
    Matrix stored = tensors_find(procedure->model, STAMP);
    float stamp[STAMP_BYTES];
    make_stamp(procedure, stamp);
    bool same = stored.data && matrix_size(stored) == STAMP_BYTES;
    for (int i = 0; same && i < STAMP_BYTES; i++)
        same = stored.data[i] == stamp[i];
    return same;
}

bool procedure_fit_step_model(const Procedure *procedure, StepModel *model, FitProblem problem,
                              GError **error) {
    int count = (int)procedure->recordings->len;
    g_auto(ConstraintList) constraints = {0};
    g_autofree Matrix *features = g_new(Matrix, count);
    g_autofree Labelling *labellings = g_new0(Labelling, count);
    g_autoptr(GHashTable) index = segments_index_new(procedure->segments);
    bool done = procedure_constraints(procedure, &constraints, problem.job, error);
    for (int i = 0; done && i < count; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        SegmentRun run = segments_indexed(index, recording->name);
        features[i] = recording->features;
        done = labelling_from_segments(&labellings[i], recording, run, procedure->graph,
                                       run.count ? ROW_BACKGROUND : ROW_UNKNOWN, error);
    }
    g_autoptr(GArray) outline = outline_steps_new(procedure->outline, procedure->graph);
    problem.outline = outline;
    problem.count = count;
    problem.features = features;
    problem.steps = task_graph_size(procedure->graph);
    problem.constraints = constraints.each;
    done = done && step_model_fit(model, problem, labellings, error);
    for (int i = 0; i < count; i++)
        labelling_clear(&labellings[i]);
    return done;
}

bool procedure_step_model(const Procedure *procedure, StepModel *model, Job *job, GError **error) {
    if (!procedure_need_model(procedure, error))
        return false;
    if (procedure->recordings->len == 0 || task_graph_size(procedure->graph) == 0)
        return fail(error, ERROR_INPUT, "%s has no steps left to recognise; learn it again",
                    procedure->folder);
    int columns = recordings_at(procedure->recordings, 0)->features.cols;
    if (step_model_is_in(procedure->model) &&
        !step_model_load(model, procedure->model, columns, error))
        return false;
    if (model->steps != (int)procedure->step_of_state->len ||
        !procedure_step_model_is_current(procedure))
        return procedure_fit_step_model(procedure, model, (FitProblem){.effort = FIT_AS_GIVEN, job},
                                        error);
    return step_model_renumber(model, (const int *)procedure->step_of_state->data,
                               task_graph_size(procedure->graph), error);
}
