#include "plan/neural/mgail/transition.h"

InteriorCell interior_cell_declare(Parameters *parameters, const Tensors *stored, int steps) {
    bool takes_steps = tensors_find(stored, "cell.added.weight").rows > INTENT_SIZE;
    int action = INTENT_SIZE + (takes_steps ? steps : 0);
    InteriorCell cell = {
        linear_declare(parameters, "cell.forget", action + STATE_SIZE, STATE_SIZE)};
    cell.input = linear_declare(parameters, "cell.input", action + STATE_SIZE, STATE_SIZE);
    cell.kept = linear_declare(parameters, "cell.kept", STATE_SIZE + CUE_SIZE, STATE_SIZE);
    cell.added = linear_declare(parameters, "cell.added", action, STATE_SIZE);
    cell.takes_steps = takes_steps;
    return cell;
}

Node *interior_cell_advance(Tape *tape, const InteriorCell *cell, const Policy *policy,
                            Node *states, Node *steps, Node *cue) {
    Node *action = policy_intent(tape, policy, states);
    if (cell->takes_steps)
        action = nn_concat(tape, action, steps);
    Node *both = nn_concat(tape, action, states);
    Node *forget = nn_sigmoid(tape, linear_apply(tape, cell->forget, both));
    Node *input = nn_sigmoid(tape, linear_apply(tape, cell->input, both));
    Node *kept = linear_apply(tape, cell->kept, nn_concat(tape, states, cue));
    Node *added = linear_apply(tape, cell->added, action);
    Node *remembered = nn_multiply(tape, forget, kept);
    return nn_add(tape, remembered, nn_multiply(tape, input, added));
}
