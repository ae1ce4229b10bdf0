/* Recordings that do the same task are a family. A step within one family is a role, so that
 * "stir" in a soup and "stir" in a cake each have their own emissions and their own neighbours. */
#pragma once

#include "base/tensors.h"
#include "plan/windows.h"

typedef struct {
    int step, family;
    int count;        /* of its actions */
    int first_action; /* Families.next_action leads to the others */
} Role;

/* Its roles are numbered in a row. */
typedef struct {
    int first_role, roles;
    int task; /* of one of its recordings */
} Family;

typedef struct {
    const Demonstrations *shown;
    int count, role_count;
    Family *families;
    Role *roles;
    int *role_of;     /* for each action */
    int *next_action; /* the next one with the same role, or -1 */
} Families;

/* Adds "default.families". They are the tasks where several are named, and otherwise groups of
 * recordings that share most of their steps. */
bool families_fit(const Demonstrations *shown, Tensors *tensors, GError **error);

bool families_load(Families *families, const Demonstrations *shown, const Tensors *tensors,
                   GError **error);
void families_clear(Families *families);

/* Of all actions. */
static inline float role_share(const Families *families, int role) {
    return (float)families->roles[role].count / (float)families->shown->count;
}
