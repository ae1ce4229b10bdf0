#include "plan/default/families.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

static const char FAMILIES[] = "default.families";
enum { MOST_FAMILIES = 256, ROUNDS = 5 };
/* A smaller group has too few orders to learn from, and joins one that it shares a step with. */
enum { LEAST_MEMBERS = 5 };
/* A recording joins a group when the cosine between their sets of steps is above this. */
static const float KINSHIP = 0.5F;

/* k-means on the sphere, over which steps each recording has. */
typedef struct {
    int count;
    Matrix sums; /* of each group's sets of steps */
    float lengths[MOST_FAMILIES];
    int members[MOST_FAMILIES];
    float *set; /* of the recording at hand, of length 1 */
} Grouping;

static void take_set(Grouping *grouping, const Action *first) {
    memset(grouping->set, 0, grouping->sums.cols * sizeof(float));
    for (int i = 0; i < first->remaining; i++)
        grouping->set[first[i].step] = 1;
    matrix_normalise_rows((Matrix){1, grouping->sums.cols, grouping->set}, 1);
}

/* Among those with enough members; -1 when none has a cosine above the least. */
static int nearest_group(const Grouping *grouping, int least_members, float least_cosine) {
    int nearest = -1;
    for (int g = 0; g < grouping->count; g++) {
        if (grouping->members[g] < least_members)
            continue;
        float cosine =
            vector_dot(grouping->set, matrix_row(grouping->sums, g), grouping->sums.cols) /
            grouping->lengths[g];
        nearest = cosine > least_cosine ? g : nearest;
        least_cosine = fmaxf(least_cosine, cosine);
    }
    return nearest;
}

static void join(Grouping *grouping, int group) {
    float *sum = matrix_row(grouping->sums, group);
    vector_add_scaled(sum, 1, grouping->set, grouping->sums.cols);
    grouping->lengths[group] = sqrtf(vector_dot(sum, sum, grouping->sums.cols));
    grouping->members[group]++;
}

static int compare_lengths(const void *left, const void *right) {
    return (*(const Action *const *)right)->remaining - (*(const Action *const *)left)->remaining;
}

/* The longest recordings found the groups, since they show the most of a task. */
static void found_groups(Grouping *grouping, GPtrArray *firsts) {
    g_ptr_array_sort(firsts, compare_lengths);
    for (guint i = 0; i < firsts->len; i++) {
        take_set(grouping, firsts->pdata[i]);
        int group = nearest_group(grouping, 1, grouping->count < MOST_FAMILIES ? KINSHIP : -1);
        join(grouping, group < 0 ? grouping->count++ : group);
    }
}

static void regroup(Grouping *grouping, const GPtrArray *firsts, float *group_of) {
    for (guint i = 0; i < firsts->len; i++) {
        const Action *first = firsts->pdata[i];
        take_set(grouping, first);
        int group = nearest_group(grouping, LEAST_MEMBERS, 0);
        group_of[first->recording] = (float)(group < 0 ? nearest_group(grouping, 1, -1) : group);
    }
    memset(grouping->sums.data, 0, matrix_size(grouping->sums) * sizeof(float));
    memset(grouping->members, 0, sizeof grouping->members);
    for (guint i = 0; i < firsts->len; i++) {
        const Action *first = firsts->pdata[i];
        take_set(grouping, first);
        join(grouping, (int)group_of[first->recording]);
    }
}

bool families_fit(const Demonstrations *shown, Tensors *tensors, GError **error) {
    g_auto(Matrix) group_of = {0}, sums = {0}, set = {0};
    if (!matrix_alloc(&group_of, shown->recordings, 1, error) ||
        !matrix_alloc(&sums, MOST_FAMILIES, shown->steps, error) ||
        !matrix_alloc(&set, 1, shown->steps, error))
        return false;
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (int i = 0; i < shown->count; i += shown->actions[i].remaining) {
        g_ptr_array_add(firsts, &shown->actions[i]);
        group_of.data[shown->actions[i].recording] = (float)shown->actions[i].task;
    }
    if (shown->tasks < 2 || shown->tasks > MOST_FAMILIES) {
        Grouping grouping = {.sums = sums, .set = set.data};
        found_groups(&grouping, firsts);
        for (int round = 0; round < ROUNDS; round++)
            regroup(&grouping, firsts, group_of.data);
    }
    tensors_take(tensors, FAMILIES, &group_of);
    return true;
}

/* Adds a group as the next family, unless it is empty. role_of_step is room to work in. */
static void add_family(Families *families, const float *group_of, int group, int *role_of_step) {
    const Demonstrations *shown = families->shown;
    int first_role = families->role_count;
    for (int i = 0; i < shown->count; i++) {
        int step = shown->actions[i].step;
        if ((int)group_of[shown->actions[i].recording] != group)
            continue;
        if (role_of_step[step] < first_role) {
            role_of_step[step] = families->role_count++;
            families->roles[role_of_step[step]] = (Role){step, families->count, 0, -1};
        }
        Role *role = &families->roles[families->role_of[i] = role_of_step[step]];
        families->next_action[i] = role->first_action;
        role->first_action = i;
        role->count++;
    }
    if (families->role_count > first_role)
        families->families[families->count++] =
            (Family){first_role, families->role_count - first_role,
                     shown->actions[families->roles[first_role].first_action].task};
}

bool families_load(Families *families, const Demonstrations *shown, const Tensors *tensors,
                   GError **error) {
    Matrix group_of;
    if (!tensors_need(tensors, FAMILIES, shown->recordings, 1, &group_of, error))
        return false;
    for (int i = 0; i < group_of.rows; i++)
        if (!(group_of.data[i] >= 0 && group_of.data[i] < MOST_FAMILIES))
            return fail(error, ERROR_INPUT, "the tensor '%s' is out of range", FAMILIES);
    *families = (Families){shown, .families = g_new(Family, MOST_FAMILIES)};
    if (!(families->roles = alloc_new(Role, shown->count, error)) ||
        !(families->role_of = alloc_new(int, shown->count, error)) ||
        !(families->next_action = alloc_new(int, shown->count, error)))
        return false;
    g_autofree int *role_of_step = g_new(int, shown->steps);
    for (int step = 0; step < shown->steps; step++)
        role_of_step[step] = -1;
    for (int group = 0; group < MOST_FAMILIES; group++)
        add_family(families, group_of.data, group, role_of_step);
    return true;
}

void families_clear(Families *families) {
    g_free(families->families);
    g_free(families->roles);
    g_free(families->role_of);
    g_free(families->next_action);
}
