/* The task graph's rules, in the form in which recordings are judged by them. */
#pragma once

#include "review/reference.h"

typedef struct {
    Reference reference;
    int steps;
    bool *before;    /* [a * steps + b]: a must come before b, directly or not */
    Segments *sound; /* of the recordings that are not known to be faulty */
    int *shown;      /* [a * steps + b]: how many of those first do a before they first do b */
} Rules;

bool rules_make(Rules *rules, Reference reference, GError **error);
void rules_clear(Rules *rules);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rules, rules_clear)

/* What fewer demonstrations than this show is how they happened to go, and no rule yet. */
enum { RULE_DEMONSTRATIONS = 5 };

static inline bool rules_before(const Rules *rules, int a, int b) {
    return rules->before[a * rules->steps + b];
}

static inline int rules_shown(const Rules *rules, int a, int b) {
    return rules->shown[a * rules->steps + b];
}
