#include "plan/neural/mgail/discriminator.h"

#include "nn/choice.h"
#include "nn/shape.h"
#include "plan/neural/mgail/policy.h"

enum { HIDDEN_SIZE = 48 };

Discriminator discriminator_declare(Parameters *parameters, int steps) {
    const int widths[] = {STATE_SIZE, HIDDEN_SIZE, HIDDEN_SIZE, steps + 1};
    return (Discriminator){mlp_declare(parameters, "discriminator", 3, widths), steps};
}

/* A move's score is its step's column plus the last, which all steps share. */
static Node *scores_of(Tape *tape, const Discriminator *discriminator, Moves moves) {
    Node *parts = mlp_apply(tape, &discriminator->mlp, moves.states, NULL);
    Node *shared = nn_filled(tape, parts ? parts->value.rows : 0, 1, 1);
    Node *picked = nn_multiply(tape, parts, nn_concat(tape, moves.steps, shared));
    return nn_linear(tape, picked, nn_filled(tape, discriminator->steps + 1, 1, 1), NULL);
}

Node *discriminator_loss(Tape *tape, const Discriminator *discriminator, Moves expert,
                         Moves generated) {
    Node *missed = nn_logistic_loss(tape, scores_of(tape, discriminator, expert), true);
    Node *fooled = nn_logistic_loss(tape, scores_of(tape, discriminator, generated), false);
    return nn_add(tape, missed, fooled);
}

Node *discriminator_generator_loss(Tape *tape, const Discriminator *discriminator,
                                   Moves generated) {
    return nn_logistic_loss(tape, scores_of(tape, discriminator, generated), true);
}

Node *discriminator_rewards(Tape *tape, const Discriminator *discriminator, Node *states) {
    int steps = discriminator->steps;
    Node *parts = mlp_apply(tape, &discriminator->mlp, states, NULL);
    Node *rewards = parts ? tape_input(tape, parts->value.rows, steps) : NULL;
    for (int i = 0; rewards && i < parts->value.rows; i++) {
        const float *row = matrix_row(parts->value, i);
        for (int step = 0; step < steps; step++)
            matrix_row(rewards->value, i)[step] = log_sigmoid(row[step] + row[steps]);
    }
    return rewards;
}
