#include "plan/neural/mgail/discriminator.h"

#include "nn/choice.h"
#include "plan/neural/mgail/policy.h"

enum { HIDDEN_SIZE = 48 };

Discriminator discriminator_declare(Parameters *parameters, int steps) {
    const int widths[] = {STATE_SIZE + steps, HIDDEN_SIZE, HIDDEN_SIZE, 1};
    return (Discriminator){mlp_declare(parameters, "discriminator", 3, widths)};
}

Node *discriminator_scores(Tape *tape, const Discriminator *discriminator, Moves moves) {
    return mlp_apply(tape, &discriminator->mlp, nn_concat(tape, moves.states, moves.steps), NULL);
}

Node *discriminator_loss(Tape *tape, const Discriminator *discriminator, Moves expert,
                         Moves generated) {
    Node *missed = nn_logistic_loss(tape, discriminator_scores(tape, discriminator, expert), true);
    Node *fooled =
        nn_logistic_loss(tape, discriminator_scores(tape, discriminator, generated), false);
    return nn_add(tape, missed, fooled);
}
