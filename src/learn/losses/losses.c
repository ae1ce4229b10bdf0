#include "learn/losses/losses.h"

#include "math/distances.h"
#include "nn/ops.h"

#include <string.h>

static const Loss *const LOSSES[] = {
    &transport_loss, &cidm_loss, &inter_loss, &tcc_loss, &dtw_loss,
};

static const struct {
    const char *name, *sum;
} NAMED_SUMS[] = {{"opel", "ot+cidm+inter"}, {"lav", "dtw+cidm"}, {"cnc", "tcc+cidm"}};

void losses_list_settings(GPtrArray *tables) {
    for (size_t i = 0; i < G_N_ELEMENTS(LOSSES); i++)
        g_ptr_array_add(tables, (Setting *)LOSSES[i]->settings);
}

static bool add_term(const char *term, LossSum *sum, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED_SUMS); i++) {
        if (g_str_equal(term, NAMED_SUMS[i].name))
            return loss_sum_parse(NAMED_SUMS[i].sum, sum, error);
        g_string_append_printf(names, "%s, ", NAMED_SUMS[i].name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(LOSSES); i++) {
        if (g_str_equal(term, LOSSES[i]->name)) {
            *sum |= 1U << i;
            return true;
        }
        g_string_append_printf(names, "%s, ", LOSSES[i]->name);
    }
    return fail(error, ERROR_USAGE,
                "there is no embedding '%s'; give none, one of %sor a sum such as ot+tcc", term,
                names->str);
}

bool loss_sum_parse(const char *name, LossSum *sum, GError **error) {
    g_auto(GStrv) terms = g_strsplit(name, "+", -1);
    for (char **term = terms; *term; term++)
        if (!add_term(*term, sum, error))
            return false;
    return true;
}

static Distances distances_new(Tape *tape, Matrix a, Matrix b) {
    Distances distances = {tape_matrix(tape, a.rows, b.rows), tape_matrix(tape, a.rows, b.rows)};
    if (distances.slope.data) {
        squared_distances(distances.value, a, b);
        memset(distances.slope.data, 0, matrix_size(distances.slope) * sizeof(float));
    }
    return distances;
}

Node *loss_sum_record(Tape *tape, LossSum sum, Node *clips, int x_rows, int number,
                      const Settings *settings, GError **error) {
    Matrix slope = {0};
    Node *total = nn_loss(tape, clips, &slope);
    if (!tape_check(tape, error))
        return NULL;
    int y_rows = slope.rows - x_rows;
    Matrix x = matrix_rows(clips->value, 0, x_rows), y = matrix_rows(clips->value, x_rows, y_rows);
    ClipPair pair = {distances_new(tape, x, y),
                     {distances_new(tape, x, x), distances_new(tape, y, y)},
                     number,
                     settings,
                     tape};
    if (!tape_check(tape, error))
        return NULL;

    double value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(LOSSES); i++) {
        float weight = sum >> i & 1 ? (float)settings_real(settings, LOSSES[i]->settings->name) : 0;
        if (weight > 0 && !LOSSES[i]->add(&pair, weight, &value, error))
            return NULL;
    }
    total->value.data[0] = (float)value;

    Matrix x_slope = matrix_rows(slope, 0, x_rows), y_slope = matrix_rows(slope, x_rows, y_rows);
    squared_distances_backward(pair.between.slope, x, y, x_slope, y_slope);
    squared_distances_backward(pair.within[0].slope, x, x, x_slope, x_slope);
    squared_distances_backward(pair.within[1].slope, y, y, y_slope, y_slope);
    return total;
}
