#include "learn/embedding/trainer.h"

#include "learn/segmenters/rows.h"
#include "nn/adam.h"

const Setting trainer_settings[] = {
    {"embedding.clip", SETTING_INT, "32", "N", "Rows drawn from each recording of a pair", 2, 1024},
    {"embedding.rate", SETTING_REAL, "0.001", "R", "Adam's learning rate", 0, 1},
    {0},
};

static const float WEIGHT_DECAY = 1e-5F;
enum { JUDGED_ROUNDS = 4 }; /* of PAIRS_AN_UPDATE pairs; fewer make the loss noisy */

struct Trainer {
    const Head *head;
    InputSet training;
    LossSum losses;
    const Settings *settings;
    Job *job;
    Adam *adam;
    Tape *tapes[PAIRS_AN_UPDATE];
    int pairs_seen;
};

static Random random_for(const Settings *settings, int stream) {
    return random_seeded((uint64_t)settings_int(settings, "seed"), (uint64_t)stream);
}

Trainer *trainer_new(Head *head, InputSet training, LossSum losses, const Settings *settings,
                     Job *job, GError **error) {
    Random random = random_for(settings, -1);
    Adam *adam =
        head_initialise(head, &random, error)
            ? adam_new(head->parameters, (float)settings_real(settings, "embedding.rate"), error)
            : NULL;
    if (!adam)
        return NULL;
    adam->weight_decay = WEIGHT_DECAY;
    Trainer *trainer = g_new(Trainer, 1);
    *trainer = (Trainer){head, training, losses, settings, job, adam};
    for (int i = 0; i < PAIRS_AN_UPDATE; i++)
        trainer->tapes[i] = tape_new(head->parameters);
    return trainer;
}

void trainer_free(Trainer *trainer) {
    if (!trainer)
        return;
    adam_free(trainer->adam);
    for (int i = 0; i < PAIRS_AN_UPDATE; i++)
        tape_free(trainer->tapes[i]);
    g_free(trainer);
}

static void draw_clip(HeadBatch batch, int at, int size, const HeadInput *input, Random *random) {
    for (int i = 0; i < size; i++)
        head_batch_set(batch, at + i, input, row_in_stretch(i, size, input->rows.rows, random));
}

/* PAIRS_AN_UPDATE pairs, to learn from or to judge. */
typedef struct {
    const Trainer *trainer;
    InputSet set;
    int first_pair;
    bool learning;
    float losses[PAIRS_AN_UPDATE];
} Round;

static bool run_pair(int index, void *data, GError **error) {
    Round *round = data;
    const Trainer *trainer = round->trainer;
    int number = round->first_pair + index, count = round->set.count;
    Random random = random_for(trainer->settings, number);
    int first = random_below(&random, count);
    const HeadInput *x = &round->set.inputs[first];
    const HeadInput *y = &round->set.inputs[(first + 1 + random_below(&random, count - 1)) % count];
    int clip = settings_int(trainer->settings, "embedding.clip");
    int n = MIN(clip, x->rows.rows), m = MIN(clip, y->rows.rows);

    Tape *tape = trainer->tapes[index];
    tape_reset(tape);
    HeadBatch batch = head_batch_new(tape, n + m, x->rows.cols);
    if (!tape_check(tape, error))
        return false;
    draw_clip(batch, 0, n, x, &random);
    draw_clip(batch, n, m, y, &random);
    Node *clips = head_apply(tape, trainer->head, batch, round->learning ? &random : NULL);
    Node *loss = loss_sum_record(tape, trainer->losses, clips, n, number, trainer->settings, error);
    if (!loss)
        return false;
    round->losses[index] = loss->value.data[0];
    return !round->learning || tape_backward(tape, loss, error);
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

bool trainer_update(Trainer *trainer, GError **error) {
    Round round = {trainer, trainer->training, trainer->pairs_seen, true};
    if (!job_parallel(trainer->job, NULL, PAIRS_AN_UPDATE, run_pair, &round, error))
        return false;
    adam_step(trainer->adam, mean_gradient(trainer));
    trainer->pairs_seen += PAIRS_AN_UPDATE;
    return true;
}

bool trainer_judge(Trainer *trainer, InputSet judged, double *loss, GError **error) {
    *loss = 0;
    for (int r = 0; r < JUDGED_ROUNDS; r++) {
        Round round = {trainer, judged, r * PAIRS_AN_UPDATE, false};
        if (!job_parallel(trainer->job, NULL, PAIRS_AN_UPDATE, run_pair, &round, error))
            return false;
        for (int i = 0; i < PAIRS_AN_UPDATE; i++)
            *loss += (double)round.losses[i] / (JUDGED_ROUNDS * PAIRS_AN_UPDATE);
    }
    return true;
}
