/* ASOT (Xu and Gould, 2024): an MLP and a prototype for each step learn to predict their own
 * transport plans. */
#include "learn/segmenters/asot_plan.h"
#include "learn/segmenters/label_all.h"
#include "learn/segmenters/rows.h"
#include "math/kmeans.h"
#include "math/linear.h"
#include "nn/adam.h"
#include "nn/layers.h"

#include <math.h>
#include <string.h>

static const Setting asot_settings[] = {
    {"asot.updates", SETTING_INT, "300", "N", "Updates of the network", 0, 1e7},
    {"asot.rho", SETTING_REAL, "0.15", "W", "Weight that draws step k to the time k / K", 0, 100},
    {"asot.radius", SETTING_REAL, "0.04", "SHARE",
     "Rows within this share of a recording should agree", 1e-4, 1},
    {0},
};

enum {
    HIDDEN = 128,
    OUTPUTS = 40,
    BATCH = 2,
    CLIP_ROWS = 256,
    SAMPLE_ROWS = 4096,
    BLOCK_ROWS = 1024
};
static const float RATE = 1e-3F, TEMPERATURE = 0.1F;
static const AsotOptions IN_TRAINING = {.alpha = 0.3F, .epsilon = 0.07F, .lambda = 0.15F};
static const AsotOptions AT_THE_END = {.alpha = 0.6F, .epsilon = 0.04F, .lambda = 0.01F};

static AsotOptions with_settings(AsotOptions options, const Settings *settings) {
    options.rho = (float)settings_real(settings, "asot.rho");
    options.radius = (float)settings_real(settings, "asot.radius");
    return options;
}

typedef struct {
    Parameters *parameters;
    Mlp mlp;
    Parameter prototypes;
} Network;

static Network network_declare(int columns, int states) {
    Network network = {parameters_new()};
    network.mlp = mlp_declare(network.parameters, "asot.mlp", 2, (int[]){columns, HIDDEN, OUTPUTS});
    network.prototypes =
        parameters_declare(network.parameters, "asot", "prototypes", states, OUTPUTS, 1);
    return network;
}

static void network_clear(Network *network) {
    parameters_free(network->parameters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Network, network_clear)

static Node *embed(Tape *tape, const Network *network, Node *rows) {
    return nn_normalise_rows(tape, mlp_apply(tape, &network->mlp, rows, NULL));
}

static Node *likeness_of(Tape *tape, const Network *network, Node *rows) {
    Node *prototypes = nn_normalise_rows(tape, tape_parameter(tape, network->prototypes));
    return nn_dots(tape, embed(tape, network, rows), prototypes);
}

/* Centred, with rows of length 1 on average. One scale serves all columns: scaling each would blow
 * up the weak axes of reduced features. */
static bool standardise(Matrix features, Matrix *rows, GError **error) {
    if (!centre_recording(features, rows, error))
        return false;
    double squares = 0;
    for (int i = 0; i < rows->rows; i++)
        squares += vector_dot(matrix_row(*rows, i), matrix_row(*rows, i), rows->cols);
    float scale = squares > 0 ? (float)sqrt(rows->rows / squares) : 0;
    for (size_t i = 0; i < matrix_size(*rows); i++)
        rows->data[i] *= scale;
    return true;
}

typedef struct {
    const SegmentProblem *problem;
    Network network;
    Matrix *rows; /* of each recording, standardised */
    Random random;
} Training;

static void training_clear(Training *training) {
    for (int i = 0; training->rows && i < training->problem->count; i++)
        matrix_clear(&training->rows[i]);
    g_free(training->rows);
    network_clear(&training->network);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Training, training_clear)

static bool start(Training *training, GError **error) {
    const SegmentProblem *problem = training->problem;
    training->rows = alloc_new(Matrix, problem->count, error);
    if (!training->rows)
        return false;
    for (int i = 0; i < problem->count; i++)
        if (!standardise(problem->features[i], &training->rows[i], error))
            return false;
    g_auto(Matrix) sample = {0};
    if (!parameters_initialise(training->network.parameters, &training->random, error) ||
        !sample_rows(training->rows, problem->count, SAMPLE_ROWS, &sample, error))
        return false;
    g_autoptr(Tape) tape = tape_new(NULL);
    Node *embedded = embed(tape, &training->network, tape_constant(tape, sample));
    Matrix prototypes = parameter_value(training->network.prototypes);
    if (!tape_check(tape, error) ||
        !kmeans_fit(prototypes, embedded->value, 1, &training->random, error))
        return false;
    matrix_normalise_rows(prototypes, 1);
    return true;
}

/* Adds the gradient of the cross-entropy from one random clip's plan to the network's guess. */
static bool learn_from_clip(Training *training, Tape *tape, GError **error) {
    Matrix rows = training->rows[random_below(&training->random, training->problem->count)];
    tape_reset(tape);
    Node *clip = tape_input(tape, MIN(CLIP_ROWS, rows.rows), rows.cols);
    for (int i = 0; clip && i < clip->value.rows; i++) {
        int row = row_in_stretch(i, clip->value.rows, rows.rows, &training->random);
        memcpy(matrix_row(clip->value, i), matrix_row(rows, row), rows.cols * sizeof(float));
    }
    Node *likeness = likeness_of(tape, &training->network, clip);
    Matrix plan = tape_matrix(tape, MIN(CLIP_ROWS, rows.rows), training->problem->states);
    return tape_check(tape, error) &&
           asot_plan(plan, likeness->value, with_settings(IN_TRAINING, training->problem->settings),
                     error) &&
           tape_backward(
               tape, nn_soft_cross_entropy(tape, nn_scale(tape, likeness, 1 / TEMPERATURE), plan),
               error);
}

static bool fit(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                GError **error) {
    g_auto(Training) training = {
        problem, network_declare(problem->features->cols, problem->states),
        .random = random_seeded((uint64_t)settings_int(problem->settings, "seed"), 0)};
    Parameters *parameters = training.network.parameters;
    g_autoptr(Adam) adam = start(&training, error) ? adam_new(parameters, RATE, error) : NULL;
    if (!adam)
        return false;
    g_autoptr(Tape) tape = tape_new(parameters);
    int updates = settings_int(problem->settings, "asot.updates");
    for (int done = 1; done <= updates; done++) {
        for (int clip = 0; clip < BATCH; clip++)
            if (!learn_from_clip(&training, tape, error))
                return false;
        adam_step(adam, tape_gradient(tape));
        if (!job_progress(problem->job, "Training ASOT", done, updates, error))
            return false;
    }
    return parameters_save(parameters, model, error) &&
           label_all(&asot_segmenter, problem, model, labellings, error);
}

static bool apply(const Tensors *model, const Settings *settings, int states, Matrix features,
                  Labelling *labelling, GError **error) {
    g_auto(Network) network = network_declare(features.cols, states);
    g_auto(Matrix) rows = {0}, likeness = {0}, plan = {0};
    if (!parameters_load(network.parameters, model, error) ||
        !standardise(features, &rows, error) ||
        !matrix_alloc(&likeness, rows.rows, states, error) ||
        !matrix_alloc(&plan, rows.rows, states, error))
        return false;
    g_autoptr(Tape) tape = tape_new(NULL);
    for (int first = 0; first < rows.rows; first += BLOCK_ROWS) {
        tape_reset(tape);
        Matrix block = matrix_rows(rows, first, MIN(BLOCK_ROWS, rows.rows - first));
        Node *found = likeness_of(tape, &network, tape_constant(tape, block));
        if (!tape_check(tape, error))
            return false;
        memcpy(matrix_row(likeness, first), found->value.data,
               matrix_size(found->value) * sizeof(float));
    }
    if (!asot_plan(plan, likeness, with_settings(AT_THE_END, settings), error))
        return false;
    for (int row = 0; row < rows.rows; row++) {
        labelling->step[row] = vector_argmax(matrix_row(plan, row), states);
        labelling->confidence[row] = matrix_row(plan, row)[labelling->step[row]];
    }
    return true;
}

const Segmenter asot_segmenter = {"asot", asot_settings, fit, apply};
