#include "learn/embedding/trainer.h"

#include "learn/segmenters/rows.h"
#include "math/linear.h"
#include "nn/adam.h"

#include <math.h>

const Setting trainer_settings[] = {
    {"embedding.clip", SETTING_INT, "32", "N", "Rows drawn from each recording of a pair", 2, 1024},
    {"embedding.rate", SETTING_REAL, "0.01", "R", "Adam's first learning rate", 0, 1},
    {0},
};

static const float WEIGHT_DECAY = 1e-5F;
static const float STRAIN_SPANS = 8; /* the strain remembers one over this of the training */

struct Trainer {
    const Head *head;
    LossSum losses;
    int updates;
    const Settings *settings;
    Job *job;
    Adam *adam;
    Tape *tapes[PAIRS_AN_UPDATE];
    int pairs_seen;
    Matrix strain; /* see head_constrain_gradient; mostly of the last updates */
};

static Random random_for(const Settings *settings, int stream) {
    return random_seeded((uint64_t)settings_int(settings, "seed"), (uint64_t)stream);
}

Trainer *trainer_new(Head *head, LossSum losses, int updates, const Settings *settings, Job *job,
                     GError **error) {
    Random random = random_for(settings, -1);
    Adam *adam =
        head_initialise(head, &random, error)
            ? adam_new(head->parameters, (float)settings_real(settings, "embedding.rate"), error)
            : NULL;
    if (!adam)
        return NULL;
    adam->weight_decay = WEIGHT_DECAY;
    g_autoptr(Trainer) trainer = g_new(Trainer, 1);
    *trainer = (Trainer){head, losses, updates, settings, job, adam};
    for (int i = 0; i < PAIRS_AN_UPDATE; i++)
        trainer->tapes[i] = tape_new(head->parameters);
    return matrix_alloc(&trainer->strain, head->columns, head->columns, error)
               ? g_steal_pointer(&trainer)
               : NULL;
}

void trainer_free(Trainer *trainer) {
    if (!trainer)
        return;
    adam_free(trainer->adam);
    matrix_clear(&trainer->strain);
    for (int i = 0; i < PAIRS_AN_UPDATE; i++)
        tape_free(trainer->tapes[i]);
    g_free(trainer);
}

static void draw_clip(HeadBatch batch, int at, int size, const HeadInput *input, Random *random) {
    for (int i = 0; i < size; i++)
        head_batch_set(batch, at + i, input, row_in_stretch(i, size, input->rows.rows, random));
}

static void add_noise(Matrix rows, const float *noise, Random *random) {
    for (int i = 0; i < rows.rows; i++)
        for (int first = 0; first < rows.cols; first += 32) {
            float *row = matrix_row(rows, i) + first;
            uint32_t signs = (uint32_t)random_bits(random);
            for (int c = 0; c < MIN(32, rows.cols - first); c++)
                row[c] += noise[first + c] * (float)(2 * (int)(signs >> c & 1) - 1);
        }
}

typedef struct {
    const Trainer *trainer;
    InputSet set;
    float losses[PAIRS_AN_UPDATE];
} Round;

static bool run_pair(int index, void *data, GError **error) {
    Round *round = data;
    const Trainer *trainer = round->trainer;
    int number = trainer->pairs_seen + index, count = round->set.count;
    Random random = random_for(trainer->settings, number);
    int first = random_below(&random, count);
    const HeadInput *x = &round->set.inputs[first];
    const HeadInput *y = &round->set.inputs[(first + 1 + random_below(&random, count - 1)) % count];
    int clip = settings_int(trainer->settings, "embedding.clip");
    int n = MIN(clip, x->rows.rows), m = MIN(clip, y->rows.rows);

    Tape *tape = trainer->tapes[index];
    tape_reset(tape);
    HeadBatch batch = head_batch_new(tape, n + m, x);
    if (!tape_check(tape, error))
        return false;
    draw_clip(batch, 0, n, x, &random);
    draw_clip(batch, n, m, y, &random);
    if (round->set.noise)
        add_noise(batch.rows->value, round->set.noise, &random);
    Node *clips = head_apply(tape, trainer->head, batch, &random);
    Node *loss = loss_sum_record(tape, trainer->losses, clips, n, number, trainer->settings, error);
    if (!loss)
        return false;
    round->losses[index] = loss->value.data[0];
    return tape_backward(tape, loss, error);
}

/* Leaves the mean of all gradients in the first tape's, and zeros in the others. */
static float *mean_gradient(const Trainer *trainer) {
    float *sum = tape_gradient(trainer->tapes[0]);
    size_t size = trainer->head->parameters->size;
    for (int t = 1; t < PAIRS_AN_UPDATE; t++) {
        float *part = tape_gradient(trainer->tapes[t]);
        float scale = t == PAIRS_AN_UPDATE - 1 ? 1.0F / PAIRS_AN_UPDATE : 1;
#pragma omp simd
        for (size_t i = 0; i < size; i++) {
            sum[i] = scale * (sum[i] + part[i]);
            part[i] = 0;
        }
    }
    return sum;
}

bool trainer_update(Trainer *trainer, InputSet set, double *loss, GError **error) {
    Round round = {trainer, set};
    if (!job_parallel(trainer->job, NULL, PAIRS_AN_UPDATE, run_pair, &round, error))
        return false;
    float *gradient = mean_gradient(trainer);
    if (!head_constrain_gradient(trainer->head, gradient, trainer->strain, error))
        return false;
    trainer->adam->rate = (float)settings_real(trainer->settings, "embedding.rate") *
                          (1 - (float)trainer->adam->steps / (float)trainer->updates);
    adam_step(trainer->adam, gradient);
    head_constrain(trainer->head);
    trainer->pairs_seen += PAIRS_AN_UPDATE;
    for (int i = 0; i < PAIRS_AN_UPDATE; i++)
        *loss += (double)round.losses[i] / PAIRS_AN_UPDATE;
    float forgotten = fminf(STRAIN_SPANS / (float)trainer->updates, 0.5F);
    vector_add_scaled(trainer->strain.data, -forgotten, trainer->strain.data,
                      (int)matrix_size(trainer->strain));
    return true;
}

bool trainer_weigh(const Trainer *trainer, GError **error) {
    return trainer->pairs_seen == 0 || head_weigh_columns(trainer->head, trainer->strain, error);
}
