#include "learn/embedding.h"

#include "learn/embedding/trainer.h"

#include <math.h>
#include <string.h>

static const Setting stopping_settings[] = {
    {"embedding.pairs", SETTING_INT, "120", "N", "The most pairs of clips to train on", 0, 1e7},
    {"embedding.held-out", SETTING_REAL, "0.25", "SHARE",
     "Share of the recordings that say when to stop; 0 trains on every pair", 0, 0.5},
    {0},
};

enum {
    JUDGE_EVERY = 5, /* updates */
    PATIENCE = 15,   /* updates without a better held-out loss */
    BLOCK_ROWS = 256 /* embedded at once */
};

void embedding_list_settings(GPtrArray *tables) {
    g_ptr_array_add(tables, (Setting *)head_input_settings);
    g_ptr_array_add(tables, (Setting *)head_settings);
    g_ptr_array_add(tables, (Setting *)trainer_settings);
    g_ptr_array_add(tables, (Setting *)stopping_settings);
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
        matrix_clear(&fit->inputs[i].rows);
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

/* Trained long, the head learns each recording by heart and becomes a clock. A trial without some
 * recordings lowers *updates to where the loss on those was least. */
static bool choose_updates(Fit *fit, int *updates, GError **error) {
    const EmbeddingProblem *problem = fit->problem;
    double share = settings_real(problem->settings, "embedding.held-out");
    int held = MAX(2, (int)(share * problem->count)), most = *updates;
    if (share == 0 || problem->count < held + 2)
        return true;
    g_autoptr(Trainer) trainer =
        trainer_new(&fit->head, (InputSet){fit->inputs + held, problem->count - held}, fit->losses,
                    problem->settings, problem->job, error);
    double least = INFINITY;
    for (int done = 1; trainer && done <= MIN(most, *updates + PATIENCE); done++) {
        double loss = INFINITY;
        if (!trainer_update(trainer, error) ||
            (done % JUDGE_EVERY == 0 &&
             !trainer_judge(trainer, (InputSet){fit->inputs, held}, &loss, error)) ||
            !job_progress(problem->job, "Trying the embedding", done, most, error))
            return false;
        if (loss < least) {
            least = loss;
            *updates = done;
        }
    }
    return trainer != NULL;
}

static bool train(Fit *fit, int updates, GError **error) {
    const EmbeddingProblem *problem = fit->problem;
    g_autoptr(Trainer) trainer = trainer_new(&fit->head, (InputSet){fit->inputs, problem->count},
                                             fit->losses, problem->settings, problem->job, error);
    for (int done = 1; trainer && done <= updates; done++)
        if (!trainer_update(trainer, error) ||
            !job_progress(problem->job, "Training the embedding", done, updates, error))
            return false;
    return trainer != NULL;
}

bool embedding_fit(const EmbeddingProblem *problem, Tensors *model, GError **error) {
    g_auto(Fit) fit = {problem, model};
    if (!loss_sum_parse(problem->name, &fit.losses, error) || !prepare_all(&fit, error))
        return false;
    fit.head = head_declare(fit.inputs->rows.cols, problem->settings);
    int pairs = settings_int(problem->settings, "embedding.pairs");
    int updates = (pairs + PAIRS_AN_UPDATE - 1) / PAIRS_AN_UPDATE;
    if (!choose_updates(&fit, &updates, error) || !train(&fit, updates, error))
        return false;
    float seen = (float)updates * PAIRS_AN_UPDATE;
    return parameters_save(fit.head.parameters, model, error) &&
           tensors_put_copy(model, "embedding.pairs", (Matrix){1, 1, &seen}, error);
}

bool embedding_apply(const Tensors *model, const Settings *settings, Matrix features,
                     Matrix *embedded, GError **error) {
    HeadInput input = {0};
    bool prepared = head_input_prepare(model, settings, features, &input, error);
    g_auto(Matrix) rows = input.rows;
    if (!prepared)
        return false;
    g_auto(Head) head = head_declare(rows.cols, settings);
    if (!parameters_load(head.parameters, model, error) ||
        !matrix_alloc(embedded, rows.rows, rows.cols, error))
        return false;
    g_autoptr(Tape) tape = tape_new(NULL);
    for (int first = 0; first < rows.rows; first += BLOCK_ROWS) {
        Matrix block = matrix_rows(*embedded, first, MIN(BLOCK_ROWS, rows.rows - first));
        tape_reset(tape);
        HeadBatch batch = head_batch_new(tape, block.rows, block.cols);
        for (int i = 0; batch.rows && i < block.rows; i++)
            head_batch_set(batch, i, &input, first + i);
        Node *result = head_apply(tape, &head, batch, NULL);
        if (!tape_check(tape, error))
            return false;
        memcpy(block.data, result->value.data, matrix_size(block) * sizeof(float));
    }
    return true;
}
