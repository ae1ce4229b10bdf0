/* What a performance is expected to do, in the terms that reading one needs. */
#pragma once

#include "review/reference.h"

typedef struct {
    Reference reference;
    int steps;
    bool *before; /* [a * steps + b]: a must come before b, directly or not */
    double rate;  /* rows a second at which recordings are read, at most */
    float usual;  /* rows in a usual segment, at that rate */
    float *size;  /* of each step's segments, with 1 for a usual one */
    float *brief; /* rows in a short segment of each step */
    /* (steps + 1) squared: how much it is against the rules to go from the row's step straight to
     * the column's. The last row is the start, and the last column the end. */
    Matrix surprise;
} Rules;

bool rules_make(Rules *rules, Reference reference, GError **error);
void rules_clear(Rules *rules);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rules, rules_clear)

static inline bool rules_before(const Rules *rules, int a, int b) {
    return rules->before[a * rules->steps + b];
}
