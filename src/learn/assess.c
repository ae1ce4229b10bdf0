#include "learn/assess.h"

json_t *assess_steps(const SegmentProblem *problem, const Labelling *labellings G_GNUC_UNUSED,
                     const char *const *names G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return json_pack("{sb sf sf sb s[] sn s[]}", "reliable", true, "accuracy", 0.0, "chance",
                     1.0 / problem->states, "follows_cameras", false, "outliers", "label_next",
                     "warnings");
}
