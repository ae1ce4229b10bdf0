/* A plan's weight is how often the recordings are expected to hold it, times what the two
 * observations say for it. Each family and horizon is searched by a beam, which looks ahead along
 * the family's first-order chain. */
#include "math/linear.h"
#include "plan/default/hints.h"
#include "plan/default/model.h"

enum { BEAM_WIDTH = 128 };
G_STATIC_ASSERT((int)BEAM_WIDTH >= (int)LIMIT_PLANS);
/* A family and horizon, or a beginning of a plan, that promises this share of the best is passed
 * over. */
static const double NEGLIGIBLE = 1e-5;
/* The sequence models count as this many sightings of a plan, against the times that it was seen.
 */
static const double PRIOR_STRENGTH = 5;
/* The same for how far apart its ends are, when the horizon is to be chosen. */
static const double LENGTH_STRENGTH = 0.1;
/* A named step leaves this to the other roles, so that two steps of different families still get
 * a plan. */
static const float OTHER_STEP = 1e-15F;

/* What the query says, for each role and for each step. */
typedef struct {
    const DefaultModel *model;
    const PlanQuery *query;
    Matrix ratios, factors; /* a row for each side */
    GArray *found;          /* of Plan, with weights for probabilities */
    double total;           /* of all plans' weights, found or not */
    Matrix ends;            /* steps x steps: that total by first and last step, over `promise` */
    double promise;         /* of the best family and horizon */
    double all_promise;     /* of them all */
    GArray *searches;       /* of FamilySearch, one for each family */
    double *ahead;          /* the room for their tables */
} PlanWeights;

static void weights_clear(PlanWeights *weights) {
    matrix_clear(&weights->ratios);
    matrix_clear(&weights->factors);
    matrix_clear(&weights->ends);
    g_clear_pointer(&weights->searches, g_array_unref);
    g_free(weights->ahead);
    g_clear_pointer(&weights->found, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanWeights, weights_clear)

static void weigh_side(PlanWeights *weights, Side side, Observation observation, int step) {
    const DefaultModel *model = weights->model;
    float *ratios = matrix_row(weights->ratios, side),
          *factors = matrix_row(weights->factors, side);
    if (step == NO_STEP) {
        recogniser_apply(&model->recogniser, side, observation, ratios);
        hints_apply(model->hints[side], observation, factors);
        return;
    }
    for (int role = 0; role < weights->ratios.cols; role++)
        ratios[role] = model->families.roles[role].step == step ? 1 : OTHER_STEP;
    for (int k = 0; k < weights->factors.cols; k++)
        factors[k] = 1;
}

/* One family's side of the search. Its roles count from 0. */
typedef struct {
    PlanWeights *weights;
    const FamilyModel *model;
    int first_role, roles;
    double *ahead; /* [left * roles + role]: the goal's ratio, expected that many steps on */
} FamilySearch;

static const Role *role_at(const FamilySearch *family, int role) {
    return &family->weights->model->families.roles[family->first_role + role];
}

static double ratio_of(const FamilySearch *family, Side side, int role) {
    return matrix_row(family->weights->ratios, side)[family->first_role + role];
}

static FamilySearch look_ahead(PlanWeights *weights, int index, int longest) {
    Family own = weights->model->families.families[index];
    FamilySearch family = {weights, &weights->model->family_models[index], own.first_role,
                           own.roles, weights->ahead + (size_t)own.first_role * longest};
    for (int role = 0; role < own.roles; role++)
        family.ahead[role] = ratio_of(&family, CLOSING, role);
    for (int left = 1; left < longest; left++) {
        double *now = family.ahead + left * own.roles;
        for (int role = 0; role < own.roles; role++)
            for (int next = 0; next < own.roles; next++)
                now[role] += matrix_row(family.model->chain, role)[next] * now[next - own.roles];
    }
    return family;
}

/* The weight of all plans of a horizon, by the first-order chain. */
static double promise_of(const FamilySearch *family, int horizon) {
    double sum = 0;
    for (int role = 0; role < family->roles; role++)
        sum += role_at(family, role)->count * ratio_of(family, OPENING, role) *
               family->ahead[(horizon - 1) * family->roles + role];
    return sum;
}

typedef struct {
    int roles[LIMIT_HORIZON];
    double expected; /* sightings, by the forward model */
    double evidence; /* of the start, and of both sides' hints */
    bool broken;     /* whether it breaks a rule, which `evidence` has paid for */
} Beginning;

typedef struct {
    int parent, role;
    double expected, evidence, promise;
    bool broken;
} Extension;

static int compare_extensions(const void *left, const void *right) {
    const Extension *a = left, *b = right;
    return (a->promise < b->promise) - (a->promise > b->promise);
}

static double evidence_at(const FamilySearch *family, int role, int t, int horizon) {
    const Matrix factors = family->weights->factors;
    int step = role_at(family, role)->step, left = horizon - 1 - t;
    double evidence = t == 0 ? ratio_of(family, OPENING, role) : 1;
    if (t > 0 && t <= HINT_REACH)
        evidence *= matrix_row(factors, OPENING)[step];
    if (left > 0 && left <= HINT_REACH)
        evidence *= matrix_row(factors, CLOSING)[step];
    return evidence;
}

/* A named step stands in the plan whatever role is there. */
static int step_at(const FamilySearch *family, int role, int t, int horizon) {
    const PlanQuery *query = family->weights->query;
    if (t == horizon - 1 && query->to_step != NO_STEP)
        return query->to_step;
    return t == 0 && query->from_step != NO_STEP ? query->from_step : role_at(family, role)->step;
}

static void find_breaks(const FamilySearch *family, const int *roles, int count, int horizon,
                        bool *breaks) {
    int steps[LIMIT_HORIZON];
    for (int t = 0; t < count; t++)
        steps[t] = step_at(family, roles[t], t, horizon);
    plan_rules_forbid(family->weights->query->rules, steps, count, breaks);
}

/* What the recordings would have done against the user's rules, they now do in the ways that are
 * left. Otherwise a rule that is new would make it likelier that an end was misread. */
static void move_to_allowed(const FamilySearch *family, const bool *breaks, float *chances) {
    float all = 0, allowed = FLT_MIN;
    for (int role = 0; role < family->roles; role++) {
        all += chances[role];
        allowed += breaks[role_at(family, role)->step] ? 0 : chances[role];
    }
    for (int role = 0; role < family->roles; role++)
        if (!breaks[role_at(family, role)->step])
            chances[role] = chances[role] / allowed * all;
}

/* Fills `extensions` with the best ways to give the beginnings a step at t. */
static void extend(const FamilySearch *family, const Beginning *beam, int count, int t, int horizon,
                   GArray *extensions) {
    const double *ahead = family->ahead + (horizon - 1 - t) * family->roles;
    float chances[LIMIT_STEPS + 1];
    bool breaks[LIMIT_STEPS] = {0};
    double best = 0;
    g_array_set_size(extensions, 0);
    for (int parent = 0; parent < count; parent++) {
        if (t > 0) {
            sequence_next(family->model->sequences[FORWARD], beam[parent].roles, t, chances);
            find_breaks(family, beam[parent].roles, t, horizon, breaks);
            if (family->weights->query->rules->by_user && !beam[parent].broken)
                move_to_allowed(family, breaks, chances);
        }
        for (int role = 0; role < family->roles; role++) {
            double chance = t > 0 ? chances[role] : (double)role_at(family, role)->count;
            Extension next = {parent, role, beam[parent].expected * chance,
                              beam[parent].evidence * evidence_at(family, role, t, horizon)};
            next.broken = beam[parent].broken || breaks[step_at(family, role, t, horizon)];
            if (next.broken && !beam[parent].broken)
                next.evidence *= family->weights->query->rules->odds;
            next.promise = next.expected * next.evidence * ahead[role];
            best = fmax(best, next.promise);
            if (next.promise > NEGLIGIBLE * best)
                g_array_append_val(extensions, next);
        }
    }
    g_array_sort(extensions, compare_extensions);
    for (guint i = BEAM_WIDTH; i < extensions->len; i++)
        family->weights->total += g_array_index(extensions, Extension, i).promise;
    g_array_set_size(extensions, MIN(extensions->len, BEAM_WIDTH));
}

static double expected_backwards(const FamilySearch *family, const int *roles, int horizon) {
    int reversed[LIMIT_HORIZON];
    float chances[LIMIT_STEPS + 1];
    for (int t = 0; t < horizon; t++)
        reversed[t] = roles[horizon - 1 - t];
    double expected = role_at(family, roles[horizon - 1])->count;
    for (int t = 1; t < horizon; t++) {
        sequence_next(family->model->sequences[BACKWARD], reversed, t, chances);
        expected *= chances[reversed[t]];
    }
    return expected;
}

/* How often the recordings hold the plan, or with only_ends any of its length between its ends. */
static int sightings(const FamilySearch *family, const int *roles, int horizon, bool only_ends) {
    const Families *families = &family->weights->model->families;
    int seen = 0;
    for (int i = role_at(family, roles[0])->first_action; i >= 0; i = families->next_action[i]) {
        int t = only_ends ? horizon - 1 : 0;
        int length = MIN(horizon, families->shown->actions[i].remaining);
        while (t < length && families->role_of[i + t] == family->first_role + roles[t])
            t++;
        seen += t == horizon;
    }
    return seen;
}

/* Sightings are a Poisson count, whose rate has a gamma prior with the expected mean. This is the
 * posterior's mean over the prior's. */
static double correction(int seen, double expected, double strength) {
    return (seen + strength) / (expected + strength);
}

static double rate_of(const FamilySearch *family, const Beginning *whole, int horizon) {
    double expected = (whole->expected + expected_backwards(family, whole->roles, horizon)) / 2;
    return expected *
           correction(sightings(family, whole->roles, horizon, false), expected, PRIOR_STRENGTH);
}

/* Models that come from a few recordings expect shortcuts, so the number of steps between two ends
 * is mostly taken from the recordings themselves. */
static double length_correction(const FamilySearch *family, const Beginning *beam,
                                const double *rates, int count, const int *roles, int horizon) {
    double expected = 0;
    for (int i = 0; i < count; i++)
        if (beam[i].roles[0] == roles[0] && beam[i].roles[horizon - 1] == roles[horizon - 1])
            expected += rates[i];
    return correction(sightings(family, roles, horizon, true), expected, LENGTH_STRENGTH);
}

static void add_found(const FamilySearch *family, const Beginning *whole, int horizon,
                      double rate) {
    Plan plan = {horizon, .probability = rate * whole->evidence *
                                         ratio_of(family, CLOSING, whole->roles[horizon - 1])};
    plan.task = family->weights->model->families.families[role_at(family, 0)->family].task;
    for (int t = 0; t < horizon; t++)
        plan.steps[t] = step_at(family, whole->roles[t], t, horizon);
    family->weights->total += plan.probability;
    g_array_append_val(family->weights->found, plan);
}

static void finish(const FamilySearch *family, const Beginning *beam, int count, int horizon) {
    double rates[BEAM_WIDTH];
    for (int i = 0; i < count; i++)
        rates[i] = rate_of(family, &beam[i], horizon);
    for (int i = 0; i < count; i++) {
        double rate = rates[i];
        if (family->weights->query->horizon == 0)
            rate *= length_correction(family, beam, rates, count, beam[i].roles, horizon);
        add_found(family, &beam[i], horizon, rate);
    }
}

static float *weight_of_ends(const PlanWeights *weights, const Plan *plan) {
    return &matrix_row(weights->ends, plan->steps[0])[plan->steps[plan->horizon - 1]];
}

/* The last plans that were found stand for all of their family and horizon, which weigh `whole`. */
static void tally_ends(PlanWeights *weights, int count, double whole) {
    const Plan *plans = (const Plan *)weights->found->data + weights->found->len - count;
    double found = DBL_MIN;
    for (int i = 0; i < count; i++)
        found += plans[i].probability;
    for (int i = 0; i < count; i++)
        *weight_of_ends(weights, &plans[i]) +=
            (float)(plans[i].probability / found * whole / weights->promise);
}

static void search_beam(const FamilySearch *family, int horizon) {
    g_autofree Beginning *room = g_new0(Beginning, 2 * BEAM_WIDTH);
    g_autoptr(GArray) extensions = g_array_new(false, false, sizeof(Extension));
    Beginning *beam = room;
    beam[0].expected = beam[0].evidence = 1;
    int count = 1;
    double before = family->weights->total;
    for (int t = 0; t < horizon; t++) {
        extend(family, beam, count, t, horizon, extensions);
        Beginning *next = beam == room ? room + BEAM_WIDTH : room;
        for (count = 0; count < (int)extensions->len; count++) {
            Extension extension = g_array_index(extensions, Extension, count);
            next[count] = beam[extension.parent];
            next[count].roles[t] = extension.role;
            next[count].expected = extension.expected;
            next[count].evidence = extension.evidence;
            next[count].broken = extension.broken;
        }
        beam = next;
    }
    finish(family, beam, count, horizon);
    if (count > 0)
        tally_ends(family->weights, count, family->weights->total - before);
}

/* With no horizon given, a family is asked for no more steps than its longest recording has. */
static bool is_wanted(const FamilySearch *family, int horizon) {
    const PlanQuery *query = family->weights->query;
    if (query->horizon)
        return horizon == query->horizon;
    bool two_steps = query->from_step != query->to_step && query->from_step != NO_STEP &&
                     query->to_step != NO_STEP;
    return horizon == 1 ? !two_steps : horizon <= MAX(family->model->longest, 1 + two_steps);
}

/* Reads the query, and sees what each family and horizon promises. */
static bool survey(PlanWeights *weights, GError **error) {
    const Families *families = &weights->model->families;
    const PlanQuery *query = weights->query;
    int longest = query->horizon ? query->horizon : LIMIT_HORIZON;
    if (!matrix_alloc(&weights->ratios, SIDES, families->role_count, error) ||
        !matrix_alloc(&weights->factors, SIDES, families->shown->steps, error) ||
        !(weights->ahead = alloc_new(double, (size_t)families->role_count *longest, error)))
        return false;
    weigh_side(weights, OPENING, query->start, query->from_step);
    weigh_side(weights, CLOSING, query->goal, query->to_step);
    weights->searches = g_array_new(false, false, sizeof(FamilySearch));
    for (int i = 0; i < families->count; i++) {
        FamilySearch family = look_ahead(weights, i, longest);
        g_array_append_val(weights->searches, family);
        for (int horizon = 1; horizon <= longest; horizon++) {
            double promise = is_wanted(&family, horizon) ? promise_of(&family, horizon) : 0;
            weights->promise = fmax(weights->promise, promise);
            weights->all_promise += promise;
        }
    }
    return true;
}

static void search_families(PlanWeights *weights) {
    for (guint i = 0; i < weights->searches->len; i++) {
        const FamilySearch *family = &g_array_index(weights->searches, FamilySearch, i);
        for (int horizon = 1; horizon <= LIMIT_HORIZON; horizon++)
            if (is_wanted(family, horizon) &&
                promise_of(family, horizon) > NEGLIGIBLE * weights->promise)
                search_beam(family, horizon);
    }
}

/* A long way has many orders and a short way few, so the likeliest single plan is often a short one
 * that misreads an end. The best plan between the likeliest ends comes first in its place. */
static void lead_with_likeliest_ends(PlanWeights *weights) {
    const float *likeliest =
        weights->ends.data + vector_argmax(weights->ends.data, (int)matrix_size(weights->ends));
    GArray *found = weights->found;
    plans_keep_best(found, (int)found->len);
    for (guint i = 0; i < found->len; i++)
        if (weight_of_ends(weights, &g_array_index(found, Plan, i)) == likeliest) {
            g_array_remove_range(found, 0, i);
            return;
        }
}

bool default_plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error) {
    const DefaultModel *model = planner;
    g_auto(PlanWeights) weights = {model, query, .found = g_array_new(false, false, sizeof(Plan))};
    int steps = model->families.shown->steps;
    if (!matrix_alloc(&weights.ends, steps, steps, error) || !survey(&weights, error))
        return false;
    search_families(&weights);
    if (query->horizon == 0)
        lead_with_likeliest_ends(&weights);
    plans_keep_best(weights.found, 2 * BEAM_WIDTH);
    for (guint i = 0; i < weights.found->len; i++) {
        Plan *plan = &g_array_index(weights.found, Plan, i);
        plan->probability /= weights.total;
        if (plan->probability > 0)
            plans_add(plans, plan);
    }
    return true;
}

bool default_weigh(const void *planner, const PlanQuery *query, double *weight, GError **error) {
    g_auto(PlanWeights) weights = {planner, query};
    if (!survey(&weights, error))
        return false;
    *weight = weights.all_promise;
    return true;
}
