#include "plan/neural/mgail/transition.h"

enum { HIDDEN_SIZE = 128 };
/* A one-hot step is made this large, to be heard beside the state and the cue. */
static const float STEP_SCALE = 3;

ExteriorModel exterior_model_declare(Parameters *parameters, int steps) {
    const int widths[] = {STATE_SIZE + steps + CUE_SIZE, HIDDEN_SIZE, 2 * STATE_SIZE};
    return (ExteriorModel){mlp_declare(parameters, "transition", 2, widths)};
}

Gaussian exterior_model_advance(Tape *tape, const ExteriorModel *model, Node *states, Node *steps,
                                Node *cue) {
    Node *move = nn_concat(tape, states, nn_scale(tape, steps, STEP_SCALE));
    Node *input = nn_concat(tape, move, cue);
    return gaussian_from_columns(tape, mlp_apply(tape, &model->mlp, input, NULL));
}
