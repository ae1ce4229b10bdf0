#include "plan/neural/mgail/policy.h"

#include "nn/choice.h"
#include "nn/shape.h"

Policy policy_declare(Parameters *parameters, int steps) {
    Policy policy = {linear_declare(parameters, "policy.intent", STATE_SIZE, INTENT_SIZE)};
    policy.actor = linear_declare(parameters, "policy.actor", INTENT_SIZE, steps);
    policy.critic = linear_declare(parameters, "policy.critic", INTENT_SIZE, steps);
    return policy;
}

Node *policy_intent(Tape *tape, const Policy *policy, Node *states) {
    return nn_tanh(tape, linear_apply(tape, policy->intent, states));
}

Node *policy_scores(Tape *tape, const Policy *policy, Node *states) {
    return linear_apply(tape, policy->actor, policy_intent(tape, policy, states));
}

Node *policy_chances(Tape *tape, const Policy *policy, Node *states) {
    return nn_softmax(tape, nn_detach(tape, policy_scores(tape, policy, states)));
}
