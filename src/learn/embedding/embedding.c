#include "learn/embedding.h"

#include "learn/embedding/agreement.h"
#include "learn/embedding/trainer.h"

#include <math.h>
#include <string.h>

static const Setting schedule_settings[] = {
    {"embedding.pairs", SETTING_INT, "4000", "N", "Pairs of clips to train on", 0, 1e7},
    {"embedding.held-out", SETTING_REAL, "0.25", "SHARE",
     "Share of the recordings that wait out the first half of training, to be scored", 0, 0.5},
    {0},
};

enum { LOSS_POINTS = 20 }; /* of the training's record */

void embedding_list_settings(GPtrArray *tables) {
    g_ptr_array_add(tables, (Setting *)head_input_settings);
    g_ptr_array_add(tables, (Setting *)head_settings);
    g_ptr_array_add(tables, (Setting *)trainer_settings);
    g_ptr_array_add(tables, (Setting *)schedule_settings);
    losses_list_settings(tables);
}

bool embedding_check_name(const char *name, GError **error) {
    LossSum losses = 0;
    return loss_sum_parse(name, &losses, error);
}

typedef struct {
    const EmbeddingProblem *problem;
    Tensors *model;
    LossSum losses;
    HeadInput *inputs; /* of the recordings, shuffled */
    int *order;
    Head head;
} Fit;

static void fit_clear(Fit *fit) {
    for (int i = 0; fit->inputs && i < fit->problem->count; i++)
        head_input_clear(&fit->inputs[i]);
    g_free(fit->inputs);
    g_free(fit->order);
    head_clear(&fit->head);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)

static bool prepare_one(int index, void *data, GError **error) {
    const Fit *fit = data;
    return head_input_prepare(fit->model, fit->problem->settings,
                              fit->problem->features[fit->order[index]], &fit->inputs[index],
                              error);
}

static bool prepare_all(Fit *fit, GError **error) {
    const EmbeddingProblem *problem = fit->problem;
    fit->inputs = alloc_new(HeadInput, problem->count, error);
    fit->order = fit->inputs ? alloc_new(int, problem->count, error) : NULL;
    if (!fit->order)
        return false;
    for (int i = 0; i < problem->count; i++)
        fit->order[i] = i;
    Random random = random_seeded((uint64_t)settings_int(problem->settings, "seed"), UINT32_MAX);
    random_shuffle(&random, fit->order, problem->count);
    return head_input_fit(problem, fit->model, error) &&
           job_parallel(problem->job, NULL, problem->count, prepare_one, fit, error);
}

/* Scores the head as it would be if training ended here. */
static bool score_held_out(const Fit *fit, const Trainer *trainer, int held, json_t *training,
                           const char *key, GError **error) {
    double score = 0;
    json_object_set_new(training, key, json_null());
    if (!held)
        return true;
    const Parameters *parameters = fit->head.parameters;
    g_autofree float *values = g_memdup2(parameters->values, parameters->size * sizeof(float));
    if (!trainer_weigh(trainer, error) ||
        !head_order_agreement(&fit->head, (InputSet){fit->inputs, held},
                              (InputSet){fit->inputs + held, fit->problem->count - held}, &score,
                              error))
        return false;
    memcpy(parameters->values, values, parameters->size * sizeof(float));
    json_object_set_new(training, key, json_real(round(1000 * score) / 1000));
    return true;
}

static bool train(Fit *fit, json_t *training, GError **error) {
    const EmbeddingProblem *problem = fit->problem;
    int pairs = settings_int(problem->settings, "embedding.pairs");
    int updates = (pairs + PAIRS_AN_UPDATE - 1) / PAIRS_AN_UPDATE;
    double share = settings_real(problem->settings, "embedding.held-out"), loss = 0;
    int held = MAX(2, (int)(share * problem->count));
    held = share > 0 && problem->count >= held + 2 ? held : 0;
    g_autoptr(Trainer) trainer =
        trainer_new(&fit->head, fit->losses, updates, problem->settings, problem->job, error);
    json_t *losses = json_array();
    json_object_set_new(training, "pairs", json_integer((json_int_t)updates * PAIRS_AN_UPDATE));
    json_object_set_new(training, "losses", losses);
    if (!trainer || !score_held_out(fit, trainer, held, training, "alignment_before", error) ||
        (!updates && !score_held_out(fit, trainer, held, training, "alignment", error)))
        return false;
    g_autofree float *noise = head_input_noise_new(fit->inputs, problem->count);
    int half = (updates + 1) / 2, span = (updates + LOSS_POINTS - 1) / LOSS_POINTS;
    for (int done = 1; done <= updates; done++) {
        int waiting = done <= half ? held : 0;
        InputSet set = {fit->inputs + waiting, problem->count - waiting, noise};
        if (!trainer_update(trainer, set, &loss, error) ||
            (done == half && !score_held_out(fit, trainer, held, training, "alignment", error)) ||
            !job_progress(problem->job, "Training the embedding", done, updates, error))
            return false;
        if (done % span == 0) {
            json_array_append_new(losses, json_real(round(1e4 * loss / span) / 1e4));
            loss = 0;
        }
    }
    return trainer_weigh(trainer, error);
}

bool embedding_fit(const EmbeddingProblem *problem, Tensors *model, json_t *training,
                   GError **error) {
    g_auto(Fit) fit = {problem, model};
    if (!loss_sum_parse(problem->name, &fit.losses, error) || !prepare_all(&fit, error))
        return false;
    fit.head = head_declare(fit.inputs->rows.cols, fit.inputs->grid, problem->settings, NULL);
    return train(&fit, training, error) && parameters_save(fit.head.parameters, model, error);
}

bool embedding_apply(const Tensors *model, const Settings *settings, Matrix features,
                     Matrix *embedded, GError **error) {
    g_auto(HeadInput) input = {0};
    if (!head_input_prepare(model, settings, features, &input, error))
        return false;
    g_auto(Head) head = head_declare(input.rows.cols, input.grid, settings, model);
    return parameters_load(head.parameters, model, error) &&
           head_embed(&head, &input, embedded, error);
}
