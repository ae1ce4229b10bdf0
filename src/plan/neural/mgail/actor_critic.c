#include "plan/neural/mgail/actor_critic.h"

#include "math/linear.h"
#include "nn/choice.h"
#include "nn/shape.h"

#include <math.h>

/* The policy's mean reward over these states. Every trajectory has one length, so taking it out
 * changes no choice, and the critic's untrained 0 is then neither a promise nor a threat. */
static float usual_reward(Matrix pi, Matrix rewards) {
    return vector_dot(pi.data, rewards.data, (int)matrix_size(pi)) / (float)pi.rows;
}

Node *actor_critic_loss(Tape *tape, Node *scores, Node *later, const Experience *experience) {
    Node *policy = nn_softmax(tape, nn_detach(tape, scores));
    if (!policy || !later)
        return NULL;
    Matrix pi = policy->value, rewards = experience->rewards;
    float *values = tape_alloc(tape, pi.rows * sizeof(float));
    float *targets = tape_alloc(tape, pi.rows * sizeof(float));
    Node *weights = nn_filled(tape, pi.rows, pi.cols, 0);
    if (!weights)
        return NULL;
    float usual = usual_reward(pi, rewards);
    for (int i = pi.rows - 1; i >= 0; i--) {
        int step = experience->steps[i], next = i + experience->size;
        const float *chances = matrix_row(pi, i), *now = matrix_row(rewards, i);
        const float *then = matrix_row(later->value, i);
        values[i] = vector_dot(chances, now, pi.cols) + vector_dot(chances, then, pi.cols) - usual;
        targets[i] = next < pi.rows ? DISCOUNT * values[next] : 0;
        float advantage = now[step] + then[step] - usual - values[i];
        matrix_row(weights->value, i)[step] =
            advantage * chances[step] / fmaxf(experience->chances[i], FLT_MIN);
    }
    Node *actor = nn_soft_cross_entropy(tape, scores, weights->value);
    actor = nn_add_scaled(tape, actor, -ENTROPY_WEIGHT, nn_entropy(tape, scores));
    return nn_add(tape, actor, nn_chosen_error(tape, later, experience->steps, targets));
}
