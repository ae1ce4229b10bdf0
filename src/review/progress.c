#include "review/progress.h"

/* A step that is cut off counts as done once it has had this share of its usual effort. */
static const double NEARLY = 0.9;

/* Rows of one step and one direction. */
typedef struct {
    int first, end, step;
    bool backwards;
    double effort;
} Visit;

typedef struct {
    const Pace *pace;
    const Visit *visits;
    int count, steps;
    int *last;    /* for each step: its last visit, or -1 */
    double *done; /* for each step, from 0 to 1 */
} Account;

static GArray *visits_new(const Course *course) {
    GArray *visits = g_array_new(false, false, sizeof(Visit));
    for (int t = 0; t < course->steps.rows;) {
        Visit visit = {t, t, course->steps.step[t], course->backwards[t]};
        for (; t < course->steps.rows && course->steps.step[t] == visit.step &&
               course->backwards[t] == visit.backwards;
             visit.end = ++t)
            visit.effort += course->effort[t];
        if (visit.step >= 0)
            g_array_append_val(visits, visit);
    }
    return visits;
}

static bool precedes(const Account *account, int a, int b) {
    return account->pace->before[a * account->steps + b];
}

static bool repeats(const Account *account, int step) {
    return task_graph_step(account->pace->reference.graph, step)->repeats;
}

static bool counts(const Account *account, int step) {
    return account->last[step] >= 0 ||
           !task_graph_step(account->pace->reference.graph, step)->optional;
}

/* What a visit shows of the other steps: a recording that begins late has those before it behind
 * it, and going back to a step gives up those after it that will be done again. */
static void begin_visit(Account *account, int index) {
    Visit visit = account->visits[index];
    bool again =
        !visit.backwards && account->done[visit.step] >= 1 && !repeats(account, visit.step);
    for (int step = 0; step < account->steps; step++) {
        if (index == 0 &&
            (precedes(account, step, visit.step) || (step == visit.step && visit.backwards)))
            account->done[step] = 1;
        if (!precedes(account, visit.step, step) || account->done[step] == 0)
            continue;
        if (again && account->last[step] > index)
            account->done[visit.step] = 0;
        if (visit.backwards || (again && account->last[step] > index))
            account->done[step] = 0;
    }
}

/* How much of its step is done when a visit ends. */
static double end_of_visit(const Account *account, int index) {
    Visit visit = account->visits[index];
    double done = account->done[visit.step];
    double usual = visit.effort / fmax(NEARLY * account->pace->usual[visit.step].effort, 1e-9);
    bool is_last = index + 1 == account->count, more = false;
    for (int step = 0; is_last && step < account->steps; step++)
        more |= step != visit.step && account->done[step] == 0 &&
                !precedes(account, step, visit.step) &&
                !task_graph_step(account->pace->reference.graph, step)->optional;
    bool turns = !is_last && account->visits[index + 1].backwards != visit.backwards;
    if (visit.backwards)
        return is_last || turns ? fmax(0, done - usual) : 0;
    if (more || turns)
        return fmin(1, done + usual);
    double remaining = 0;
    for (int i = index; i <= account->last[visit.step]; i++) {
        Visit later = account->visits[i];
        if (later.backwards ||
            (!repeats(account, visit.step) && precedes(account, visit.step, later.step)))
            break;
        remaining += later.step == visit.step ? later.effort : 0;
    }
    return done + (1 - done) * visit.effort / remaining;
}

static double total(const Account *account) {
    double done = 0, whole = 0;
    for (int step = 0; step < account->steps; step++) {
        double worth = counts(account, step) ? account->pace->usual[step].effort : 0;
        done += worth * account->done[step];
        whole += worth;
    }
    return whole > 0 ? done / whole : 0;
}

double *progress_new(const Course *course, const Pace *pace, GError **error) {
    int steps = task_graph_size(pace->reference.graph), t = 0;
    g_autoptr(GArray) visits = visits_new(course);
    g_autofree int *last = g_new(int, steps);
    g_autofree double *done = g_new0(double, steps);
    Account account = {pace, (const Visit *)(void *)visits->data, (int)visits->len, steps, last,
                       done};
    for (int step = 0; step < steps; step++)
        last[step] = -1;
    for (int i = 0; i < account.count; i++)
        last[account.visits[i].step] = i;
    double *progress = alloc_new(double, course->steps.rows, error), to = 0;
    for (int i = 0; progress && i < account.count; i++) {
        Visit visit = account.visits[i];
        begin_visit(&account, i);
        double from = total(&account), spent = 0;
        for (; t < visit.first; t++)
            progress[t] = i == 0 ? from : to;
        done[visit.step] = end_of_visit(&account, i);
        to = total(&account);
        double effort = visit.effort - course->effort[visit.end - 1];
        for (; t < visit.end; spent += course->effort[t++])
            progress[t] = t + 1 == visit.end ? to : from + (to - from) * fmin(1, spent / effort);
    }
    for (; progress && t < course->steps.rows; t++)
        progress[t] = to;
    return progress;
}

double progress_at(const double *progress, const Recording *recording, double time) {
    int last = recording->features.rows - 1;
    double place = CLAMP((time - recording->start) * recording->rate, 0, last);
    int row = (int)place;
    return progress[row] + (place - row) * (progress[MIN(row + 1, last)] - progress[row]);
}
