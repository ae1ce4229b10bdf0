/* Training and loading the default planner. */
#include "plan/default/hints.h"
#include "plan/default/model.h"

static const char *const DIRECTION_NAMES[DIRECTIONS] = {"forward", "backward"};
enum { CURVE_DECIMALS = 4 };

/* The name is that of format 1. */
static TensorName sequence_tensor(int family, Direction direction) {
    TensorName name;
    g_snprintf(name.text, sizeof name.text, "default.habit.%d.%s", family,
               DIRECTION_NAMES[direction]);
    return name;
}

/* The parts are fitted side by side: first each side's hints, then each family's sequence models.
 */
typedef struct {
    Matrix weights;
    GArray *trace;
} Part;

typedef struct {
    Families families;
    Job *job;
    int sides, count;
    Part *parts;
} Fitting;

static void fitting_clear(Fitting *fitting) {
    for (int i = 0; fitting->parts && i < fitting->count; i++) {
        matrix_clear(&fitting->parts[i].weights);
        g_clear_pointer(&fitting->parts[i].trace, g_array_unref);
    }
    g_free(fitting->parts);
    families_clear(&fitting->families);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fitting, fitting_clear)

static bool fit_part(int index, void *data, GError **error) {
    const Fitting *fitting = data;
    const Families *families = &fitting->families;
    Part *part = &fitting->parts[index];
    part->trace = g_array_new(false, false, sizeof(double));
    if (index < fitting->sides)
        return hints_fit(&part->weights, families, (Side)index, error);
    int sequence = index - fitting->sides, family = sequence / DIRECTIONS;
    return matrix_alloc(&part->weights, 1, sequence_size(families->families[family].roles),
                        error) &&
           sequence_fit(families, family, (Direction)(sequence % DIRECTIONS), part->weights.data,
                        part->trace, fitting->job, error);
}

/* The mean of the parts' traces; one that has ended stays at its last value. */
static void add_curve(json_t *curves, const char *name, const Part *parts, int count) {
    guint longest = 0;
    for (int i = 0; i < count; i++)
        longest = MAX(longest, parts[i].trace->len);
    json_t *values = json_array();
    for (guint at = 0; at < longest; at++) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += g_array_index(parts[i].trace, double, MIN(at, parts[i].trace->len - 1));
        json_array_append_new(values, json_rounded(sum / count, CURVE_DECIMALS));
    }
    json_array_append_new(curves, json_pack("{ss so}", "name", name, "values", values));
}

static bool train(const PlannerProblem *problem, Tensors *tensors, json_t *curves, GError **error) {
    const Demonstrations *shown = problem->shown;
    g_auto(Fitting) fitting = {.job = problem->job, .sides = shown->width ? SIDES : 0};
    if (!families_fit(shown, tensors, error) ||
        !families_load(&fitting.families, shown, tensors, error))
        return false;
    int sequences = DIRECTIONS * fitting.families.count;
    fitting.count = fitting.sides + sequences;
    fitting.parts = g_new0(Part, fitting.count);
    if (!job_parallel(problem->job, "Training the planner", fitting.count, fit_part, &fitting,
                      error))
        return false;
    for (int side = 0; side < fitting.sides; side++)
        tensors_take(tensors, side_tensor(side, "hints").text, &fitting.parts[side].weights);
    for (int i = 0; i < sequences; i++)
        tensors_take(tensors, sequence_tensor(i / DIRECTIONS, i % DIRECTIONS).text,
                     &fitting.parts[fitting.sides + i].weights);
    add_curve(curves, "loss on the next step", fitting.parts + fitting.sides, sequences);
    return !shown->width || (recogniser_fit(&fitting.families, tensors, problem->job, error) &&
                             walk_model_fit(shown, tensors, error));
}

static void model_free(void *planner) {
    DefaultModel *model = planner;
    for (int i = 0; model->family_models && i < model->families.count; i++)
        matrix_clear(&model->family_models[i].chain);
    g_free(model->family_models);
    families_clear(&model->families);
    walk_model_clear(&model->walk);
    g_free(model);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DefaultModel, model_free)

static bool load_family(DefaultModel *model, int family, const Tensors *tensors, GError **error) {
    FamilyModel *own = &model->family_models[family];
    int roles = model->families.families[family].roles;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        Matrix weights;
        if (!tensors_need(tensors, sequence_tensor(family, direction).text, 1, sequence_size(roles),
                          &weights, error))
            return false;
        own->sequences[direction] = (SequenceModel){roles, weights.data};
    }
    if (!matrix_alloc(&own->chain, roles, roles + 1, error))
        return false;
    for (int role = 0; role < roles; role++)
        sequence_next(own->sequences[FORWARD], &role, 1, matrix_row(own->chain, role));
    return true;
}

static bool load_hints(DefaultModel *model, Side side, const Tensors *tensors, GError **error) {
    const Demonstrations *shown = model->families.shown;
    return tensors_need(tensors, side_tensor(side, "hints").text, shown->steps, shown->width,
                        &model->hints[side], error);
}

static void *load(const PlannerModel *stored, GError **error) {
    const Demonstrations *shown = stored->shown;
    g_autoptr(DefaultModel) model = g_new0(DefaultModel, 1);
    const Families *families = &model->families;
    if (!families_load(&model->families, shown, stored->tensors, error))
        return NULL;
    model->family_models = g_new0(FamilyModel, families->count);
    for (int family = 0; family < families->count; family++)
        if (!load_family(model, family, stored->tensors, error))
            return NULL;
    for (int i = 0; i < shown->count; i++) {
        FamilyModel *own = &model->family_models[families->roles[families->role_of[i]].family];
        own->longest = MAX(own->longest, shown->actions[i].remaining);
    }
    if (shown->width && (!recogniser_load(&model->recogniser, families, stored->tensors, error) ||
                         !load_hints(model, OPENING, stored->tensors, error) ||
                         !load_hints(model, CLOSING, stored->tensors, error) ||
                         !walk_model_load(&model->walk, shown, stored->tensors, error)))
        return NULL;
    return g_steal_pointer(&model);
}

/* The roots of the probabilities of each family and of each end's step, so that distances between
 * contexts are Hellinger's. The family counts for more than both steps together. */
static bool give_context(const void *planner, Observation start, Observation goal, Matrix *context,
                         GError **error) {
    static const float FAMILY_WEIGHT = 2;
    const DefaultModel *model = planner;
    const Families *families = &model->families;
    int steps = families->shown->steps;
    g_autofree float *ratios = g_new(float, families->role_count);
    if (!matrix_alloc(context, 1, SIDES * steps + families->count, error))
        return false;
    for (int side = 0; side < SIDES; side++) {
        recogniser_apply(&model->recogniser, (Side)side, side == OPENING ? start : goal, ratios);
        for (int r = 0; r < families->role_count; r++) {
            const Role *role = &families->roles[r];
            float chance = ratios[r] * role_share(families, r);
            context->data[side * steps + role->step] += chance;
            context->data[SIDES * steps + role->family] += FAMILY_WEIGHT * chance;
        }
    }
    for (int i = 0; i < context->cols; i++)
        context->data[i] = sqrtf(context->data[i]);
    return true;
}

const Planner default_planner = {
    .name = "default",
    .takes_steps = true,
    .chooses_horizon = true,
    .knows_tasks = true,
    .weighs_rules = true,
    .train = train,
    .load = load,
    .free = model_free,
    .plan = default_plan,
    .plan_rest = default_plan_rest,
    .weigh = default_weigh,
    .score_transitions = default_score_transitions,
    .score_precedence = default_score_precedence,
    .context = give_context,
};
