#include "learn/learn.h"

#include "base/limits.h"
#include "base/system.h"
#include "learn/assess.h"
#include "learn/content_order.h"
#include "learn/embedding.h"
#include "learn/first_guess.h"
#include "learn/loops/folding.h"
#include "learn/reduce.h"
#include "learn/step_count.h"
#include "math/linear.h"
#include "model/decode.h"
#include "model/fit.h"

#include <string.h>

/* With more recordings than this, a few more words are taken in by one round of fitting. */
enum { QUICK_TO_FIT = 40 };
/* They are few until they have grown by this share since the last full fit. */
static const float FEW_WORDS = 0.25F;

static const Segmenter *const SEGMENTERS[] = {
    &hmm_segmenter,  &graphcut_segmenter, &kmeans_segmenter, &subset_segmenter,
    &asot_segmenter, &equal_segmenter,    &random_segmenter,
};

static const struct {
    const char *name, *embedding, *segmenter;
} METHODS[] = {
    {"default", "none", "hmm"}, {"hmm", "none", "hmm"},     {"opel", "opel", "graphcut"},
    {"tcc", "tcc", "graphcut"}, {"lav", "lav", "graphcut"}, {"cnc", "cnc", "graphcut"},
    {"asot", "none", "asot"},   {"equal", "none", "equal"}, {"random", "none", "random"},
};

static const Setting method_settings[] = {
    {"steps", SETTING_INT, NULL, "K", "How many steps to find; chosen from the data if not given",
     1, LIMIT_STEPS},
    {"method", SETTING_TEXT, "default", "NAME",
     "How to find them: default, hmm, opel, tcc, lav, cnc, asot, equal or random"},
    {"embedding", SETTING_TEXT, NULL, "NAME",
     "In place of the method's: none, opel, tcc, lav, cnc, or a sum such as ot+tcc"},
    {"segmenter", SETTING_TEXT, NULL, "NAME",
     "In place of the method's: hmm, graphcut, kmeans, subset, asot, equal or random"},
    {"seed", SETTING_INT, "0", "N", "Seed of the random numbers", 0, G_MAXINT},
    {0},
};

static void list_settings(GPtrArray *tables, bool with_embedding, const Segmenter *only) {
    g_ptr_array_add(tables, (Setting *)method_settings);
    g_ptr_array_add(tables, (Setting *)reduce_settings);
    if (with_embedding)
        embedding_list_settings(tables);
    for (size_t i = 0; i < G_N_ELEMENTS(SEGMENTERS); i++)
        if (!only || only == SEGMENTERS[i])
            g_ptr_array_add(tables, (Setting *)SEGMENTERS[i]->settings);
}

void learn_list_settings(GPtrArray *tables) {
    list_settings(tables, true, NULL);
}

static const Segmenter *segmenter_of(const Settings *settings) {
    for (size_t i = 0; i < G_N_ELEMENTS(SEGMENTERS); i++)
        if (g_strcmp0(SEGMENTERS[i]->name, settings_text(settings, "segmenter")) == 0)
            return SEGMENTERS[i];
    return NULL;
}

static bool has_embedding(const Settings *settings) {
    return g_strcmp0(settings_text(settings, "embedding"), "none") != 0;
}

static bool unknown_name(const Settings *settings, const char *kind, GError **error) {
    return fail(error, ERROR_USAGE, "there is no %s '%s'; `stepwise learn --help` lists them", kind,
                settings_text(settings, kind));
}

bool learn_resolve_method(Settings *settings, GError **error) {
    size_t i = 0;
    while (i < G_N_ELEMENTS(METHODS) &&
           !g_str_equal(METHODS[i].name, settings_text(settings, "method")))
        i++;
    if (i == G_N_ELEMENTS(METHODS))
        return unknown_name(settings, "method", error);
    if (!settings_given(settings, "embedding"))
        settings_put(settings, "embedding", METHODS[i].embedding);
    if (!settings_given(settings, "segmenter"))
        settings_put(settings, "segmenter", METHODS[i].segmenter);
    if (!segmenter_of(settings))
        return unknown_name(settings, "segmenter", error);
    return !has_embedding(settings) ||
           embedding_check_name(settings_text(settings, "embedding"), error);
}

bool learn_uses_step_model(const Settings *settings) {
    return segmenter_of(settings)->apply == NULL;
}

json_t *learn_settings_to_json(const Settings *settings) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    list_settings(tables, has_embedding(settings), segmenter_of(settings));
    json_t *object = json_object();
    for (guint i = 0; i < tables->len; i++)
        settings_save(settings, tables->pdata[i], object);
    return object;
}

Settings *learn_settings_from_json(const json_t *object, GError **error) {
    g_autoptr(Settings) settings = settings_load(object);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    learn_list_settings(tables);
    bool valid = true;
    for (guint i = 0; i < tables->len && valid; i++)
        valid = settings_declare(settings, tables->pdata[i], error);
    if (valid && learn_resolve_method(settings, error))
        return g_steal_pointer(&settings);
    g_prefix_error(error, "in the settings of procedure.json, ");
    return NULL;
}

void learned_clear(Learned *learned) {
    for (int i = 0; i < learned->count; i++)
        labelling_clear(&learned->labellings[i]);
    g_free(learned->labellings);
    json_decref(learned->quality);
    json_decref(learned->training);
    *learned = (Learned){0};
}

static bool allocate_labellings(Learned *learned, const SegmentProblem *problem, GError **error) {
    learned->labellings = alloc_new(Labelling, problem->count, error);
    if (!learned->labellings)
        return false;
    learned->count = problem->count;
    for (int i = 0; i < problem->count; i++)
        if (!labelling_alloc(&learned->labellings[i], problem->features[i].rows, error))
            return false;
    return true;
}

typedef struct {
    const SegmentProblem *problem;
    const Tensors *model;
    Matrix *embedded;
} Embedding;

static bool embed_one(int index, void *data, GError **error) {
    const Embedding *work = data;
    return embedding_apply(work->model, work->problem->settings, work->problem->features[index],
                           &work->embedded[index], error);
}

static bool fit_method(SegmentProblem problem, Tensors *model, Learned *learned, GError **error) {
    Labelling *labellings = learned->labellings;
    const Segmenter *segmenter = segmenter_of(problem.settings);
    if (!has_embedding(problem.settings))
        return segmenter->fit(&problem, model, labellings, error);
    EmbeddingProblem training = {settings_text(problem.settings, "embedding"),
                                 problem.count,
                                 problem.features,
                                 problem.states,
                                 problem.settings,
                                 problem.job};
    g_autofree Matrix *embedded = alloc_new(Matrix, problem.count, error);
    Embedding work = {&problem, model, embedded};
    learned->training = json_object();
    bool done = embedded && embedding_fit(&training, model, learned->training, error) &&
                job_parallel(problem.job, "Embedding", problem.count, embed_one, &work, error);
    problem.features = embedded;
    problem.axes = (Matrix){0};
    done = done && segmenter->fit(&problem, model, labellings, error);
    for (int i = 0; embedded && i < problem.count; i++)
        matrix_clear(&embedded[i]);
    return done;
}

/* Where steps are long and varied, the search finds the small actions that they are made of. Time
 * finds the steps themselves, if people roughly keep to one order. So both are tried. */
static bool guess_by_time(const SegmentProblem *problem, const Folding *folding,
                          Knowledge knowledge, Tensors *tensors, Learned *rival, GError **error) {
    SegmentProblem folded = folding_problem(folding, *problem);
    if (!allocate_labellings(rival, problem, error))
        return false;
    folding_shorten(folding, rival->labellings);
    if (!equal_segmenter.fit(&folded, tensors, rival->labellings, error))
        return false;
    folding_restore(folding, problem, rival->labellings);
    return first_guess_name(rival, problem->states, knowledge, error);
}

/* *final says whether the step model is to leave the labellings as they are. If not, `rival` may
 * get a second first guess. */
static bool search(SegmentProblem problem, const Folding *folding, Knowledge knowledge,
                   Tensors *tensors, Learned *learned, Learned *rival, bool *final,
                   GError **error) {
    *final = !learn_uses_step_model(problem.settings);
    if (*final)
        return fit_method(problem, tensors, learned, error);
    problem.states = first_guess_states(&problem);
    Finding finding = IN_ORDER;
    problem.finding = &finding;
    folding_shorten(folding, learned->labellings);
    if (!fit_method(folding_problem(folding, problem), tensors, learned, error))
        return false;
    folding_restore(folding, &problem, learned->labellings);
    if (!first_guess_name(learned, problem.states, knowledge, error))
        return false;
    *final =
        finding == NOTHING_SHARED && !folding->loops && first_guess_by_time(learned, knowledge);
    rival->states = learned->states;
    return *final || guess_by_time(&problem, folding, knowledge, tensors, rival, error);
}

static void resume(const Labelling *earlier, Learned *learned) {
    for (int i = 0; i < learned->count; i++)
        for (int row = 0; row < earlier[i].rows; row++) {
            learned->labellings[i].step[row] = earlier[i].step[row];
            learned->labellings[i].confidence[row] = earlier[i].confidence[row];
        }
}

static FitEffort effort_of(const FitProblem *fit, const StepModel *earlier) {
    float grown = fabsf((float)fit_words(fit) - earlier->taught);
    bool few = grown < fmaxf(FEW_WORDS * earlier->taught, (float)fit->steps);
    return fit->count > QUICK_TO_FIT && earlier->steps == fit->steps && few ? FIT_ONWARD
                                                                            : FIT_IN_FULL;
}

/* An outline names steps by their order alone, so an answer may show that a name is another's. */
static bool names_may_be_misplaced(const StepModel *earlier, Knowledge knowledge, int states) {
    Matrix outlined = earlier->outlined;
    return knowledge.earlier && knowledge.constraints && knowledge.outline &&
           knowledge.named == states && vector_dot(outlined.data, outlined.data, outlined.cols) > 0;
}

typedef struct {
    const StepModel *model;
    const Constraints *constraints;
    bool *foreign; /* for each recording */
} Foreigners;

static void note_foreign(void *data, int recording, const Decoding *decoding) {
    Foreigners *found = data;
    found->foreign[recording] =
        decoding_is_foreign(decoding, found->model, constraints_at(found->constraints, recording));
}

static FitProblem fit_problem_of(const SegmentProblem *problem, Knowledge knowledge) {
    return (FitProblem){problem->count,        problem->features, problem->states,
                        knowledge.constraints, knowledge.outline, FIT_IN_FULL,
                        problem->job};
}

static bool fit_steps(FitProblem fit, const char *const *names, StepModel *model, Learned *learned,
                      GError **error) {
    g_autofree bool *foreign = g_new0(bool, fit.count);
    Foreigners found = {model, fit.constraints, foreign};
    fit.decoded = note_foreign;
    fit.data = &found;
    if (!step_model_fit(model, fit, learned->labellings, error))
        return false;
    for (int i = 0; i < fit.count; i++)
        if (foreign[i])
            warn_of_foreign(fit.job, names[i]);
    return true;
}

static bool learn_in_order(SegmentProblem problem, Knowledge knowledge, const char *const *names,
                           Tensors *tensors, Learned *learned, GError **error) {
    g_auto(StepModel) model = {0};
    g_auto(Folding) folding = {0};
    learned->states = settings_int(problem.settings, "steps");
    if (!knowledge.earlier && learn_uses_step_model(problem.settings) &&
        !folding_find(&folding, &problem, MAX(learned->states, knowledge.named) + 1, error))
        return false;
    SegmentProblem viewed = problem, folded = folding_problem(&folding, problem);
    if (!(knowledge.earlier && step_model_is_in(tensors)
              ? step_model_load(&model, tensors, problem.features->cols, error)
              : step_model_fit_view(&model, fit_problem_of(&folded, knowledge), error)))
        return false;
    viewed.axes = folded.axes = model.view.axes;
    g_autoptr(json_t) choice = json_incref(json_object_get(knowledge.quality, "step_count"));
    if (!learned->states && !step_count_choose(&folded, &learned->states, &choice, error))
        return false;
    problem.states = viewed.states = learned->states;
    g_auto(Learned) rival = {0};
    bool final = knowledge.final;
    if (!allocate_labellings(learned, &problem, error) ||
        (!knowledge.earlier &&
         !search(viewed, &folding, knowledge, tensors, learned, &rival, &final, error)))
        return false;
    if (knowledge.earlier)
        resume(knowledge.earlier, learned);
    FitProblem fit = fit_problem_of(&problem, knowledge);
    fit.effort = final ? FIT_AS_GIVEN : effort_of(&fit, &model);
    fit.rival = rival.labellings;
    if (fit.effort == FIT_IN_FULL && names_may_be_misplaced(&model, knowledge, learned->states) &&
        !first_guess_name(learned, learned->states, knowledge, error))
        return false;
    if (!fit_steps(fit, names, &model, learned, error) || !step_model_save(&model, tensors, error))
        return false;
    /* The assessment finds axes of its own: the model's were chosen to make recordings agree. */
    learned->onward = fit.effort == FIT_ONWARD;
    learned->quality = learned->onward && knowledge.quality
                           ? assess_carry_over(knowledge.quality, &problem, names)
                           : assess_steps(&problem, learned->labellings, names, error);
    json_t *training =
        learned->training ? learned->training : json_object_get(knowledge.quality, "training");
    if (learned->quality && choice)
        json_object_set(learned->quality, "step_count", choice);
    if (learned->quality && training)
        json_object_set(learned->quality, "training", training);
    return learned->quality != NULL;
}

/* A shallow copy of the items, in that order; NULL for none. */
static void *reordered(const void *items, size_t size, const int *order, int count) {
    char *copy = items ? g_malloc_n(count, size) : NULL;
    for (int i = 0; copy && i < count; i++)
        memcpy(copy + i * size, (const char *)items + order[i] * size, size);
    return copy;
}

bool learn_steps(const GPtrArray *recordings, Knowledge knowledge, const Settings *settings,
                 Job *job, Tensors *model, Learned *learned, GError **error) {
    int count = (int)recordings->len;
    g_autofree Matrix *features = g_new(Matrix, count);
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++)
        features[i] = recordings_at(recordings, i)->features;
    g_autofree int *order = content_order_new(features, count);
    for (int i = 0; i < count; i++) {
        features[i] = recordings_at(recordings, order[i])->features;
        names[i] = recordings_at(recordings, order[i])->name;
    }
    g_autofree Constraints *words = reordered(knowledge.constraints, sizeof *words, order, count);
    g_autofree Labelling *earlier = reordered(knowledge.earlier, sizeof *earlier, order, count);
    knowledge.constraints = words;
    knowledge.earlier = earlier;
    double rate = recordings_at(recordings, order[0])->rate;
    SegmentProblem problem = {count, features, rate, knowledge.named, words, settings, job};
    if (!learn_in_order(problem, knowledge, names, model, learned, error))
        return false;
    g_autofree Labelling *found = g_memdup2(learned->labellings, count * sizeof *found);
    for (int i = 0; i < count; i++)
        learned->labellings[order[i]] = found[i];
    return true;
}

bool learn_embed(const Tensors *model, const Settings *settings, Matrix reduced, Matrix *embedded,
                 GError **error) {
    return has_embedding(settings) ? embedding_apply(model, settings, reduced, embedded, error)
                                   : matrix_copy(embedded, reduced, error);
}

bool learn_apply(const Tensors *model, const Settings *settings, int states, Matrix reduced,
                 Labelling *labelling, GError **error) {
    g_auto(Matrix) embedded = {0};
    if (!learn_embed(model, settings, reduced, &embedded, error) ||
        !labelling_alloc(labelling, reduced.rows, error) ||
        !segmenter_of(settings)->apply(model, settings, states, embedded, labelling, error))
        return false;
    for (int row = 0; row < labelling->rows; row++)
        if (labelling->step[row] >= states)
            return fail(error, ERROR_INPUT,
                        "the stored model has more states than procedure.json lists; restore the "
                        "procedure from a copy, or learn it again");
    return true;
}

static int compare_times(const void *a, const void *b, void *times) {
    int first = *(const int *)a, second = *(const int *)b;
    const double *time = times;
    return time[first] != time[second] ? (time[first] < time[second] ? -1 : 1) : first - second;
}

void states_by_mean_time(const Labelling *labellings, int count, int states, int *order) {
    double time[LIMIT_STEPS] = {0}, rows[LIMIT_STEPS] = {0};
    for (const Labelling *each = labellings; each < labellings + count; each++) {
        for (int row = 0; row < each->rows; row++) {
            if (each->step[row] >= 0) {
                time[each->step[row]] += (row + 1.0) / each->rows;
                rows[each->step[row]]++;
            }
        }
    }
    for (int state = 0; state < states; state++) {
        order[state] = state;
        time[state] = rows[state] > 0 ? time[state] / rows[state] : INFINITY;
    }
    system_sort(order, states, sizeof *order, compare_times, time);
}
