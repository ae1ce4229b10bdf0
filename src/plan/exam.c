#include "plan/exam.h"

#include "base/random.h"
#include "eval/plans.h"

#include <string.h>

typedef struct {
    const Exam *exam;
    GArray *windows;
    int *answers; /* horizon numbers for each window */
} Sitting;

static void sitting_clear(Sitting *sitting) {
    g_clear_pointer(&sitting->windows, g_array_unref);
    g_free(sitting->answers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sitting, sitting_clear)

static int *answer_to(const Sitting *sitting, int index) {
    return sitting->answers + (size_t)index * sitting->exam->horizon;
}

static bool sit(Sitting *sitting, JobWork answer, GError **error) {
    const Exam *exam = sitting->exam;
    sitting->windows = windows_new(exam->truth, exam->horizon, exam->horizon);
    int count = (int)sitting->windows->len;
    sitting->answers = alloc_new(int, (size_t)count * exam->horizon, error);
    return sitting->answers && job_parallel(exam->job, "Scoring", count, answer, sitting, error);
}

static Observation observation(const Exam *exam, Window window, int t) {
    Observation observation = window_observation(exam->truth, window, t);
    return exam->stills ? observation_still(observation, observation.rows.rows / 2) : observation;
}

static bool plan_window(int index, void *data, GError **error) {
    const Sitting *sitting = data;
    const Exam *exam = sitting->exam;
    Window window = g_array_index(sitting->windows, Window, index);
    PlanQuery query = {.from_step = NO_STEP,
                       .to_step = NO_STEP,
                       .horizon = exam->horizon,
                       .top = 1,
                       .seed = index};
    int *answer = answer_to(sitting, index);
    if (exam->truth->width) {
        query.start = observation(exam, window, 0);
        query.goal = observation(exam, window, window.horizon);
    } else {
        query.from_step = window_step(exam->truth, window, 0);
        query.to_step = window_step(exam->truth, window, window.horizon - 1);
    }
    if (MAX(query.from_step, query.to_step) >= exam->trained->corpus.shown.steps) {
        for (int t = 0; t < exam->horizon; t++)
            answer[t] = NO_STEP; /* it cannot be asked about a step that it never saw */
        return true;
    }
    g_autoptr(GArray) plans = trained_plan(exam->trained, query, error);
    if (plans)
        memcpy(answer, g_array_index(plans, Plan, 0).steps, exam->horizon * sizeof(int));
    return plans != NULL;
}

json_t *exam_plans(const Exam *exam, GError **error) {
    g_auto(Sitting) sitting = {exam};
    if (!sit(&sitting, plan_window, error))
        return NULL;
    PlanTally tally = {0};
    for (int i = 0; i < (int)sitting.windows->len; i++) {
        Plan truth = plan_of_window(exam->truth, g_array_index(sitting.windows, Window, i), 1);
        plan_tally_add(&tally, answer_to(&sitting, i), truth.steps, exam->horizon);
    }
    return plan_tally_to_json(tally);
}

/* The observations are shuffled first, so that a planner with no opinion gains nothing. */
static bool walk_window(int index, void *data, GError **error) {
    const Sitting *sitting = data;
    const Exam *exam = sitting->exam;
    Window window = g_array_index(sitting->windows, Window, index);
    int count = window.horizon + 1, places[LIMIT_HORIZON + 1], order[LIMIT_HORIZON + 1];
    for (int t = 0; t < count; t++)
        places[t] = t;
    Random random = random_seeded(0, index);
    random_shuffle(&random, places + 1, count - 2);
    Observation observations[LIMIT_HORIZON + 1];
    for (int i = 0; i < count; i++)
        observations[i] = observation(exam, window, places[i]);
    if (!trained_walk(exam->trained, observations, count, order, error))
        return false;
    for (int t = 1; t < count - 1; t++)
        answer_to(sitting, index)[t - 1] = places[order[t]] - 1;
    return true;
}

json_t *exam_walks(const Exam *exam, GError **error) {
    g_auto(Sitting) sitting = {exam};
    if (!sit(&sitting, walk_window, error))
        return NULL;
    WalkTally tally = {0};
    for (int i = 0; i < (int)sitting.windows->len; i++)
        walk_tally_add(&tally, answer_to(&sitting, i), exam->horizon - 1);
    return walk_tally_to_json(tally);
}
