#include "learn/step_count.h"

bool step_count_choose(const SegmentProblem *problem, int *states, json_t **choice,
                       GError **error G_GNUC_UNUSED) {
    *states = problem->states ? problem->states : 5;
    *choice = json_pack("{si sf s[{si sf}]}", "chosen", *states, "clarity", 0.0, "candidates",
                        "steps", *states, "score", 0.0);
    return true;
}
