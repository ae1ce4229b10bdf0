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
/* The habits count as this many sightings of a plan, against the times that it was seen. */
static const double HABIT_STRENGTH = 5;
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
    GArray *lookouts;       /* of Lookout, one for each family */
    double *ahead;          /* the room for their tables */
} Search;

static void search_clear(Search *search) {
    matrix_clear(&search->ratios);
    matrix_clear(&search->factors);
    matrix_clear(&search->ends);
    g_clear_pointer(&search->lookouts, g_array_unref);
    g_free(search->ahead);
    g_clear_pointer(&search->found, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void weigh_side(Search *search, Side side, Observation observation, int step) {
    const DefaultModel *model = search->model;
    float *ratios = matrix_row(search->ratios, side), *factors = matrix_row(search->factors, side);
    if (step == NO_STEP) {
        recogniser_apply(model->recognisers[side], &model->families, observation, ratios);
        hints_apply(model->hints[side], observation, factors);
        return;
    }
    for (int role = 0; role < search->ratios.cols; role++)
        ratios[role] = model->families.roles[role].step == step ? 1 : OTHER_STEP;
    for (int k = 0; k < search->factors.cols; k++)
        factors[k] = 1;
}

/* One family's side of the search. Its roles count from 0. */
typedef struct {
    Search *search;
    const Customs *customs;
    int first_role, roles;
    double *ahead; /* [left * roles + role]: the goal's ratio, expected that many steps on */
} Lookout;

static const Role *role_at(const Lookout *lookout, int role) {
    return &lookout->search->model->families.roles[lookout->first_role + role];
}

static double ratio_of(const Lookout *lookout, Side side, int role) {
    return matrix_row(lookout->search->ratios, side)[lookout->first_role + role];
}

static Lookout look_ahead(Search *search, int family, int longest) {
    Family own = search->model->families.families[family];
    Lookout lookout = {search, &search->model->customs[family], own.first_role, own.roles,
                       search->ahead + (size_t)own.first_role * longest};
    for (int role = 0; role < own.roles; role++)
        lookout.ahead[role] = ratio_of(&lookout, CLOSING, role);
    for (int left = 1; left < longest; left++) {
        double *now = lookout.ahead + left * own.roles;
        for (int role = 0; role < own.roles; role++)
            for (int next = 0; next < own.roles; next++)
                now[role] += matrix_row(lookout.customs->chain, role)[next] * now[next - own.roles];
    }
    return lookout;
}

/* The weight of all plans of a horizon, by the first-order chain. */
static double promise_of(const Lookout *lookout, int horizon) {
    double sum = 0;
    for (int role = 0; role < lookout->roles; role++)
        sum += role_at(lookout, role)->count * ratio_of(lookout, OPENING, role) *
               lookout->ahead[(horizon - 1) * lookout->roles + role];
    return sum;
}

typedef struct {
    int roles[LIMIT_HORIZON];
    double expected; /* sightings, by the forward habit */
    double evidence; /* of the start, and of both sides' hints */
} Beginning;

typedef struct {
    int parent, role;
    double expected, evidence, promise;
} Extension;

static int compare_extensions(const void *left, const void *right) {
    const Extension *a = left, *b = right;
    return (a->promise < b->promise) - (a->promise > b->promise);
}

static double evidence_at(const Lookout *lookout, int role, int t, int horizon) {
    const Matrix factors = lookout->search->factors;
    int step = role_at(lookout, role)->step, left = horizon - 1 - t;
    double evidence = t == 0 ? ratio_of(lookout, OPENING, role) : 1;
    if (t > 0 && t <= HINT_REACH)
        evidence *= matrix_row(factors, OPENING)[step];
    if (left > 0 && left <= HINT_REACH)
        evidence *= matrix_row(factors, CLOSING)[step];
    return evidence;
}

/* Fills `extensions` with the best ways to give the beginnings a step at t. */
static void extend(const Lookout *lookout, const Beginning *beam, int count, int t, int horizon,
                   GArray *extensions) {
    const double *ahead = lookout->ahead + (horizon - 1 - t) * lookout->roles;
    float chances[LIMIT_STEPS + 1];
    double best = 0;
    g_array_set_size(extensions, 0);
    for (int parent = 0; parent < count; parent++) {
        if (t > 0)
            habit_next(lookout->customs->habits[FORWARD], beam[parent].roles, t, chances);
        for (int role = 0; role < lookout->roles; role++) {
            double chance = t > 0 ? chances[role] : (double)role_at(lookout, role)->count;
            Extension next = {parent, role, beam[parent].expected * chance,
                              beam[parent].evidence * evidence_at(lookout, role, t, horizon)};
            next.promise = next.expected * next.evidence * ahead[role];
            best = fmax(best, next.promise);
            if (next.promise > NEGLIGIBLE * best)
                g_array_append_val(extensions, next);
        }
    }
    g_array_sort(extensions, compare_extensions);
    for (guint i = BEAM_WIDTH; i < extensions->len; i++)
        lookout->search->total += g_array_index(extensions, Extension, i).promise;
    g_array_set_size(extensions, MIN(extensions->len, BEAM_WIDTH));
}

static double expected_backwards(const Lookout *lookout, const int *roles, int horizon) {
    int reversed[LIMIT_HORIZON];
    float chances[LIMIT_STEPS + 1];
    for (int t = 0; t < horizon; t++)
        reversed[t] = roles[horizon - 1 - t];
    double expected = role_at(lookout, roles[horizon - 1])->count;
    for (int t = 1; t < horizon; t++) {
        habit_next(lookout->customs->habits[BACKWARD], reversed, t, chances);
        expected *= chances[reversed[t]];
    }
    return expected;
}

/* How often the recordings hold the plan, or with only_ends any of its length between its ends. */
static int sightings(const Lookout *lookout, const int *roles, int horizon, bool only_ends) {
    const Families *families = &lookout->search->model->families;
    int seen = 0;
    for (int i = role_at(lookout, roles[0])->first_action; i >= 0; i = families->next_action[i]) {
        int t = only_ends ? horizon - 1 : 0;
        int length = MIN(horizon, families->shown->actions[i].remaining);
        while (t < length && families->role_of[i + t] == lookout->first_role + roles[t])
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

static double rate_of(const Lookout *lookout, const Beginning *whole, int horizon) {
    double expected = (whole->expected + expected_backwards(lookout, whole->roles, horizon)) / 2;
    return expected *
           correction(sightings(lookout, whole->roles, horizon, false), expected, HABIT_STRENGTH);
}

/* Habits that come from a few recordings expect shortcuts, so the number of steps between two ends
 * is mostly taken from the recordings themselves. */
static double length_correction(const Lookout *lookout, const Beginning *beam, const double *rates,
                                int count, const int *roles, int horizon) {
    double expected = 0;
    for (int i = 0; i < count; i++)
        if (beam[i].roles[0] == roles[0] && beam[i].roles[horizon - 1] == roles[horizon - 1])
            expected += rates[i];
    return correction(sightings(lookout, roles, horizon, true), expected, LENGTH_STRENGTH);
}

static void add_found(const Lookout *lookout, const Beginning *whole, int horizon, double rate) {
    const PlanQuery *query = lookout->search->query;
    Plan plan = {horizon, .probability = rate * whole->evidence *
                                         ratio_of(lookout, CLOSING, whole->roles[horizon - 1])};
    for (int t = 0; t < horizon; t++)
        plan.steps[t] = role_at(lookout, whole->roles[t])->step;
    if (query->from_step != NO_STEP)
        plan.steps[0] = query->from_step;
    if (query->to_step != NO_STEP)
        plan.steps[horizon - 1] = query->to_step;
    lookout->search->total += plan.probability;
    g_array_append_val(lookout->search->found, plan);
}

static void finish(const Lookout *lookout, const Beginning *beam, int count, int horizon) {
    double rates[BEAM_WIDTH];
    for (int i = 0; i < count; i++)
        rates[i] = rate_of(lookout, &beam[i], horizon);
    for (int i = 0; i < count; i++) {
        double rate = rates[i];
        if (lookout->search->query->horizon == 0)
            rate *= length_correction(lookout, beam, rates, count, beam[i].roles, horizon);
        add_found(lookout, &beam[i], horizon, rate);
    }
}

static float *weight_of_ends(const Search *search, const Plan *plan) {
    return &matrix_row(search->ends, plan->steps[0])[plan->steps[plan->horizon - 1]];
}

/* The last plans that were found stand for all of their family and horizon, which weigh `whole`. */
static void tally_ends(Search *search, int count, double whole) {
    const Plan *plans = (const Plan *)search->found->data + search->found->len - count;
    double found = DBL_MIN;
    for (int i = 0; i < count; i++)
        found += plans[i].probability;
    for (int i = 0; i < count; i++)
        *weight_of_ends(search, &plans[i]) +=
            (float)(plans[i].probability / found * whole / search->promise);
}

static void search_beam(const Lookout *lookout, int horizon) {
    g_autofree Beginning *room = g_new0(Beginning, 2 * BEAM_WIDTH);
    g_autoptr(GArray) extensions = g_array_new(false, false, sizeof(Extension));
    Beginning *beam = room;
    beam[0].expected = beam[0].evidence = 1;
    int count = 1;
    double before = lookout->search->total;
    for (int t = 0; t < horizon; t++) {
        extend(lookout, beam, count, t, horizon, extensions);
        Beginning *next = beam == room ? room + BEAM_WIDTH : room;
        for (count = 0; count < (int)extensions->len; count++) {
            Extension extension = g_array_index(extensions, Extension, count);
            next[count] = beam[extension.parent];
            next[count].roles[t] = extension.role;
            next[count].expected = extension.expected;
            next[count].evidence = extension.evidence;
        }
        beam = next;
    }
    finish(lookout, beam, count, horizon);
    if (count > 0)
        tally_ends(lookout->search, count, lookout->search->total - before);
}

/* With no horizon given, a family is asked for no more steps than its longest recording has. */
static bool is_wanted(const Lookout *lookout, int horizon) {
    const PlanQuery *query = lookout->search->query;
    if (query->horizon)
        return horizon == query->horizon;
    bool two_steps = query->from_step != query->to_step && query->from_step != NO_STEP &&
                     query->to_step != NO_STEP;
    return horizon == 1 ? !two_steps : horizon <= MAX(lookout->customs->longest, 1 + two_steps);
}

/* Reads the query, and sees what each family and horizon promises. */
static bool survey(Search *search, GError **error) {
    const Families *families = &search->model->families;
    const PlanQuery *query = search->query;
    int longest = query->horizon ? query->horizon : LIMIT_HORIZON;
    if (!matrix_alloc(&search->ratios, SIDES, families->role_count, error) ||
        !matrix_alloc(&search->factors, SIDES, families->shown->steps, error) ||
        !(search->ahead = alloc_new(double, (size_t)families->role_count *longest, error)))
        return false;
    weigh_side(search, OPENING, query->start, query->from_step);
    weigh_side(search, CLOSING, query->goal, query->to_step);
    search->lookouts = g_array_new(false, false, sizeof(Lookout));
    for (int family = 0; family < families->count; family++) {
        Lookout lookout = look_ahead(search, family, longest);
        g_array_append_val(search->lookouts, lookout);
        for (int horizon = 1; horizon <= longest; horizon++) {
            double promise = is_wanted(&lookout, horizon) ? promise_of(&lookout, horizon) : 0;
            search->promise = fmax(search->promise, promise);
            search->all_promise += promise;
        }
    }
    return true;
}

static void search_families(Search *search) {
    for (guint family = 0; family < search->lookouts->len; family++) {
        const Lookout *lookout = &g_array_index(search->lookouts, Lookout, family);
        for (int horizon = 1; horizon <= LIMIT_HORIZON; horizon++)
            if (is_wanted(lookout, horizon) &&
                promise_of(lookout, horizon) > NEGLIGIBLE * search->promise)
                search_beam(lookout, horizon);
    }
}

/* A long way has many orders and a short way few, so the likeliest single plan is often a short one
 * that misreads an end. The best plan between the likeliest ends comes first in its place. */
static void lead_with_likeliest_ends(Search *search) {
    const float *likeliest =
        search->ends.data + vector_argmax(search->ends.data, (int)matrix_size(search->ends));
    GArray *found = search->found;
    plans_keep_best(found, (int)found->len);
    for (guint i = 0; i < found->len; i++)
        if (weight_of_ends(search, &g_array_index(found, Plan, i)) == likeliest) {
            g_array_remove_range(found, 0, i);
            return;
        }
}

bool default_plan(const void *planner, const PlanQuery *query, GArray *plans, GError **error) {
    const DefaultModel *model = planner;
    g_auto(Search) search = {model, query, .found = g_array_new(false, false, sizeof(Plan))};
    int steps = model->families.shown->steps;
    if (!matrix_alloc(&search.ends, steps, steps, error) || !survey(&search, error))
        return false;
    search_families(&search);
    if (query->horizon == 0)
        lead_with_likeliest_ends(&search);
    plans_keep_best(search.found, 2 * BEAM_WIDTH);
    for (guint i = 0; i < search.found->len; i++) {
        Plan *plan = &g_array_index(search.found, Plan, i);
        plan->probability /= search.total;
        if (plan->probability > 0)
            plans_add(plans, plan);
    }
    return true;
}

bool default_weigh(const void *planner, const PlanQuery *query, double *weight, GError **error) {
    g_auto(Search) search = {planner, query};
    if (!survey(&search, error))
        return false;
    *weight = search.all_promise;
    return true;
}
