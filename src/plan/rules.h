/* The task graph's rules, as they bear on a plan that may start anywhere in the task. */
#pragma once

#include "base/graph.h"

/* Over a planner's steps. One that the graph lacks is bound by nothing. */
typedef struct {
    int steps;
    bool *before; /* [a * steps + b]: a must come before b, directly or through other steps */
    bool *required, *once;
    int *least, *most;  /* for the first step of a loop, its counts; 0 for any other */
    int *loop;          /* for each step: the first step of its loop, or -1 */
    bool loops_by_user; /* otherwise their counts bind only a plan to the end */
    bool by_user;       /* otherwise they were learned from the recordings */
    /* What a plan keeps of its weight when it breaks any, so that there is one when all do. */
    double odds;
} PlanRules;

/* `steps` are the planner's, and are matched to the graph's by name. by_user says that the graph
 * was edited. */
bool plan_rules_init(PlanRules *rules, const TaskGraph *steps, const TaskGraph *graph, bool by_user,
                     GError **error);
void plan_rules_clear(PlanRules *rules);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanRules, plan_rules_clear)

/* breaks gets, for each step, whether it would break a rule right after these: by coming again
 * though it does not repeat, or more often than its loop, by leaving a loop early, by coming after
 * one that needs it, or by leaving out a required step that it needs and that cannot have been done
 * before the plan. */
void plan_rules_forbid(const PlanRules *rules, const int *steps, int count, bool *breaks);

/* The same after all the steps from a recording's start; among says which steps its task has.
 * Returns whether it may end there. It is too late for a step that one of these needed. */
bool plan_rules_forbid_rest(const PlanRules *rules, const int *steps, int count, const bool *among,
                            bool *breaks);

/* Whether these steps from a recording's start lack a required one that they need. */
bool plan_rules_passed_over(const PlanRules *rules, const int *steps, int count, int step);

/* The place of the first step that breaks a rule, or -1. */
int plan_rules_first_broken(const PlanRules *rules, const int *steps, int count);
