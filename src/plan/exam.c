#include "plan/exam.h"

#include "base/random.h"
#include "eval/plans.h"

enum { DECIMALS = 4 };

typedef struct {
    const Exam *exam;
    GArray *windows;
    int *numbers;   /* horizon numbers for each window */
    Plan *plans;    /* the best for each window, in planning */
    bool published; /* in walk-through: by the score of the planner's paper */
} Answers;

static void answers_clear(Answers *answers) {
    g_clear_pointer(&answers->windows, g_array_unref);
    g_free(answers->numbers);
    g_free(answers->plans);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answers, answers_clear)

static int *answer_to(const Answers *answers, int index) {
    return answers->numbers + (size_t)index * answers->exam->horizon;
}

static bool answer_all(Answers *answers, JobWork answer, GError **error) {
    const Exam *exam = answers->exam;
    answers->windows = windows_new(exam->truth, exam->horizon, exam->horizon);
    int count = (int)answers->windows->len;
    answers->numbers = alloc_new(int, (size_t)count * exam->horizon, error);
    answers->plans = answers->numbers ? alloc_new(Plan, count, error) : NULL;
    return answers->plans && job_parallel(exam->job, "Scoring", count, answer, answers, error);
}

static Observation observation(const Exam *exam, Window window, int t) {
    Observation observation = window_observation(exam->truth, window, t);
    return exam->stills ? observation_still(observation, observation.rows.rows / 2) : observation;
}

static bool plan_window(int index, void *data, GError **error) {
    const Answers *answers = data;
    const Exam *exam = answers->exam;
    Window window = g_array_index(answers->windows, Window, index);
    PlanQuery query = {.from_step = NO_STEP,
                       .to_step = NO_STEP,
                       .horizon = exam->horizon,
                       .top = 1,
                       .seed = index};
    Plan *best = &answers->plans[index];
    if (exam->truth->width) {
        query.start = observation(exam, window, 0);
        query.goal = observation(exam, window, window.horizon);
    } else {
        query.from_step = window_step(exam->truth, window, 0);
        query.to_step = window_step(exam->truth, window, window.horizon - 1);
    }
    if (MAX(query.from_step, query.to_step) >= exam->trained->corpus.shown.steps) {
        for (int t = 0; t < exam->horizon; t++)
            best->steps[t] = NO_STEP; /* it cannot be asked about a step that it never saw */
        return true;
    }
    g_autoptr(GArray) plans = trained_plan(exam->trained, query, error);
    if (plans)
        *best = g_array_index(plans, Plan, 0);
    return plans != NULL;
}

json_t *exam_plans(const Exam *exam, GError **error) {
    g_auto(Answers) answers = {exam};
    if (!answer_all(&answers, plan_window, error))
        return NULL;
    const Corpus *trained = &exam->trained->corpus;
    PlanTally tally = {0};
    int tasks_right = 0;
    for (int i = 0; i < (int)answers.windows->len; i++) {
        Window window = g_array_index(answers.windows, Window, i);
        const Plan *best = &answers.plans[i], truth = plan_of_window(exam->truth, window, 1);
        plan_tally_add(&tally, best->steps, best->probability, truth.steps, exam->horizon);
        tasks_right += g_str_equal(trained->tasks->pdata[best->task],
                                   exam->tasks->pdata[exam->truth->actions[window.first].task]);
    }
    json_t *result = plan_tally_to_json(tally);
    bool named = exam->tasks->len > 1 || *(const char *)exam->tasks->pdata[0];
    if (trained->shown.tasks > 1 && named)
        json_object_set_new(result, "task_accuracy",
                            json_rounded(100.0 * tasks_right / tally.count, DECIMALS));
    return result;
}

/* The observations are shuffled first, so that a planner with no opinion gains nothing. */
static bool walk_window(int index, void *data, GError **error) {
    const Answers *answers = data;
    const Exam *exam = answers->exam;
    Window window = g_array_index(answers->windows, Window, index);
    int count = window.horizon + 1, places[LIMIT_HORIZON + 1], order[LIMIT_HORIZON + 1];
    for (int t = 0; t < count; t++)
        places[t] = t;
    Random random = random_seeded(0, index);
    random_shuffle(&random, places + 1, count - 2);
    Observation observations[LIMIT_HORIZON + 1];
    for (int i = 0; i < count; i++)
        observations[i] = observation(exam, window, places[i]);
    if (!(answers->published ? trained_walk_as_published
                             : trained_walk)(exam->trained, observations, count, order, error))
        return false;
    for (int t = 1; t < count - 1; t++)
        answer_to(answers, index)[t - 1] = places[order[t]] - 1;
    return true;
}

static json_t *score_walks(const Exam *exam, bool published, GError **error) {
    g_auto(Answers) answers = {exam, .published = published};
    if (!answer_all(&answers, walk_window, error))
        return NULL;
    WalkTally tally = {0};
    for (int i = 0; i < (int)answers.windows->len; i++)
        walk_tally_add(&tally, answer_to(&answers, i), exam->horizon - 1);
    return walk_tally_to_json(tally);
}

json_t *exam_walks(const Exam *exam, GError **error) {
    g_autoptr(json_t) result = score_walks(exam, false, error);
    if (!result || !exam->trained->kind->score_as_published)
        return g_steal_pointer(&result);
    g_autoptr(json_t) published = score_walks(exam, true, error);
    if (!published)
        return NULL;
    json_object_set(result, "paper_hamming", json_object_get(published, "hamming"));
    json_object_set(result, "paper_pair_accuracy", json_object_get(published, "pair_accuracy"));
    return g_steal_pointer(&result);
}
