#include "nn/choice.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

static void softmax_backward(const Node *y) {
    for (int i = 0; i < y->value.rows; i++) {
        const float *probability = matrix_row(y->value, i), *grad = matrix_row(y->grad, i);
        float *result = matrix_row(y->in[0]->grad, i);
        float expected = vector_dot(probability, grad, y->value.cols);
        for (int k = 0; k < y->value.cols; k++)
            result[k] += probability[k] * (grad[k] - expected);
    }
}

Node *nn_softmax(Tape *tape, Node *scores) {
    if (!scores)
        return NULL;
    Matrix x = scores->value;
    Node *y = tape_record(tape, x.rows, x.cols, softmax_backward, 0, scores, NULL, NULL);
    if (!y)
        return NULL;
    memcpy(y->value.data, x.data, matrix_size(x) * sizeof(float));
    for (int i = 0; i < x.rows; i++)
        vector_softmax(matrix_row(y->value, i), x.cols);
    return y;
}

Node *nn_entropy(Tape *tape, Node *scores) {
    Matrix slope = {0};
    Node *loss = nn_loss(tape, scores, &slope);
    for (int i = 0; i < slope.rows; i++) {
        const float *score = matrix_row(scores->value, i);
        float *row = memcpy(matrix_row(slope, i), score, slope.cols * sizeof(float));
        float log_sum = vector_softmax(row, slope.cols);
        float expected = vector_dot(row, score, slope.cols), share = 1.0F / (float)slope.rows;
        loss->value.data[0] += share * (log_sum - expected);
        for (int k = 0; k < slope.cols; k++)
            row[k] *= share * (expected - score[k]);
    }
    return loss;
}

float log_sigmoid(float score) {
    return fminf(score, 0) - log1pf(expf(-fabsf(score)));
}

Node *nn_logistic_loss(Tape *tape, Node *scores, bool truth) {
    Matrix slope = {0};
    Node *loss = nn_loss(tape, scores, &slope);
    float sign = truth ? 1 : -1;
    for (size_t i = 0; i < matrix_size(slope); i++) {
        float margin = sign * scores->value.data[i], share = 1.0F / (float)matrix_size(slope);
        loss->value.data[0] -= share * log_sigmoid(margin);
        slope.data[i] = -sign * share / (1 + expf(margin));
    }
    return loss;
}

Node *nn_chosen_error(Tape *tape, Node *values, const int *chosen, const float *targets) {
    Matrix slope = {0};
    Node *loss = nn_loss(tape, values, &slope);
    for (int i = 0; i < slope.rows; i++) {
        float gap = matrix_row(values->value, i)[chosen[i]] - targets[i];
        loss->value.data[0] += gap * gap / (float)slope.rows;
        matrix_row(slope, i)[chosen[i]] = 2 * gap / (float)slope.rows;
    }
    return loss;
}

void draw_choices(Matrix probabilities, Random *random, int *chosen) {
    for (int i = 0; i < probabilities.rows; i++) {
        const float *row = matrix_row(probabilities, i);
        double left = random_uniform(random);
        int k = 0;
        while (k < probabilities.cols - 1 && left >= row[k])
            left -= row[k++];
        chosen[i] = k;
    }
}
