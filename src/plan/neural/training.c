#include "plan/neural/training.h"

#include "math/linear.h"

enum { CURVE_POINTS = 50, CURVE_DECIMALS = 4 };
/* Up to this many actions get the usual number of updates, which then grows as their root. */
static const double USUAL_ACTIONS = 700;
/* A longer gradient is cut to this length, since one bad batch can wreck an unrolled network. */
static const float LONGEST_GRADIENT = 5;
/* Weights shrink by this times the rate in each step (AdamW); more forgets rare orders. */
static const float WEIGHT_DECAY = 0.1F;

bool learner_init(Learner *learner, Parameters *parameters, float rate, GError **error) {
    *learner = (Learner){tape_new(parameters), adam_new(parameters, rate, error), rate};
    return learner->adam != NULL;
}

void learner_clear(Learner *learner) {
    g_clear_pointer(&learner->tape, tape_free);
    g_clear_pointer(&learner->adam, adam_free);
}

static void scale_values(float *values, size_t size, float scale) {
    for (size_t i = 0; i < size; i++)
        values[i] *= scale;
}

bool learner_step(Learner *learner, Node *loss, float done, GError **error) {
    if (!tape_backward(learner->tape, loss, error))
        return false;
    Parameters *parameters = learner->adam->parameters;
    float *gradient = tape_gradient(learner->tape);
    float length = sqrtf(vector_dot(gradient, gradient, (int)parameters->size));
    if (!isfinite(length))
        return fail(error, ERROR_INPUT,
                    "the planner's training diverged; try another --seed or --planner");
    if (length > LONGEST_GRADIENT)
        scale_values(gradient, parameters->size, LONGEST_GRADIENT / length);
    learner->adam->rate = learner->first_rate * (1 - done);
    scale_values(parameters->values, parameters->size, 1 - WEIGHT_DECAY * learner->adam->rate);
    adam_step(learner->adam, gradient);
    return true;
}

/* Runs the updates from first up to end, and gives the mean of each figure. */
static bool run_stretch(const Schedule *schedule, int first, int end, Job *job, float *means,
                        GError **error) {
    for (int update = first; update < end; update++) {
        float figures[MOST_CURVES] = {0}, done = (float)update / (float)schedule->updates;
        if (!job_progress(job, schedule->stage, update, schedule->updates, error) ||
            !schedule->update(schedule->data, done, figures, error))
            return false;
        vector_add_scaled(means, 1 / (float)(end - first), figures, MOST_CURVES);
    }
    return true;
}

bool schedule_run(const Schedule *schedule, Job *job, json_t *curves, GError **error) {
    json_t *values[MOST_CURVES] = {0};
    for (int c = 0; c < MOST_CURVES; c++) {
        if (!schedule->curves[c])
            continue;
        values[c] = json_array();
        json_array_append_new(
            curves, json_pack("{ss so}", "name", schedule->curves[c], "values", values[c]));
    }
    int updates = schedule->updates, points = MIN(updates, CURVE_POINTS);
    for (int p = 0; p < points; p++) {
        float means[MOST_CURVES] = {0};
        if (!run_stretch(schedule, p * updates / points, (p + 1) * updates / points, job, means,
                         error))
            return false;
        for (int c = 0; c < MOST_CURVES; c++)
            if (values[c])
                json_array_append_new(values[c], json_rounded(means[c], CURVE_DECIMALS));
    }
    return job_progress(job, schedule->stage, updates, updates, error);
}

int updates_wanted(const PlannerProblem *problem, const char *setting, int usual) {
    if (settings_given(problem->settings, setting))
        return settings_int(problem->settings, setting);
    return (int)(usual * sqrt(fmax(1, problem->shown->count / USUAL_ACTIONS)));
}
