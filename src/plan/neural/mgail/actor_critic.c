#include "plan/neural/mgail/actor_critic.h"

#include "math/linear.h"
#include "nn/choice.h"
#include "nn/shape.h"

#include <math.h>

/* A higher cap on pi / beta is less biased and noisier. */
static const float LARGEST_RATIO = 2;

/* V(s), which is Q(s, a) averaged over the policy. */
static float state_value(Matrix chances, Matrix values, int row) {
    return vector_dot(matrix_row(chances, row), matrix_row(values, row), values.cols);
}

Node *actor_critic_loss(Tape *tape, Node *scores, Node *values, const Experience *experience) {
    Node *policy = nn_softmax(tape, nn_detach(tape, scores));
    if (!policy || !values)
        return NULL;
    Matrix pi = policy->value, q = values->value;
    float *returns = tape_alloc(tape, pi.rows * sizeof(float));
    Node *weights = nn_filled(tape, pi.rows, pi.cols, 0);
    if (!weights)
        return NULL;
    for (int i = 0; i < pi.rows; i++) {
        int step = experience->steps[i], next = i + experience->size;
        returns[i] =
            experience->rewards[i] + (next < pi.rows ? DISCOUNT * state_value(pi, q, next) : 0);
        float ratio = fminf(matrix_row(pi, i)[step] / experience->chances[i], LARGEST_RATIO);
        float advantage = matrix_row(q, i)[step] - state_value(pi, q, i);
        matrix_row(weights->value, i)[step] = ratio * advantage;
    }
    Node *actor = nn_soft_cross_entropy(tape, scores, weights->value);
    actor = nn_add_scaled(tape, actor, -ENTROPY_WEIGHT, nn_entropy(tape, scores));
    return nn_add(tape, actor, nn_chosen_error(tape, values, experience->steps, returns));
}
