/* bench_opel_update THREADS UPDATES RECORDINGS ROWS COLUMNS INPUTS.f32
 * Trains OPEL's head on prepared recordings, and prints one update's seconds. */
#include "base/files.h"
#include "learn/embedding/trainer.h"
#include "learn/learn.h"
#include "stopwatch.h"

#include <stdlib.h>

enum { WARM_UP = 4 };

static bool time_updates(InputSet inputs, Job *job, int updates, GError **error) {
    g_autoptr(json_t) given = json_object();
    g_autoptr(Settings) settings = learn_settings_from_json(given, error);
    LossSum losses = 0;
    if (!settings || !loss_sum_parse("opel", &losses, error))
        return false;
    g_auto(Head) head = head_declare(inputs.inputs->rows.cols, (Grid){0}, settings, NULL);
    g_autoptr(Trainer) trainer =
        trainer_new(&head, losses, WARM_UP + updates, settings, job, error);
    Stopwatch watch = {0};
    double loss = 0;
    for (int i = -WARM_UP; i < updates; i++) {
        if (i == 0)
            watch = stopwatch_start();
        if (!trainer || !trainer_update(trainer, inputs, &loss, error))
            return false;
    }
    stopwatch_print(watch, updates);
    return true;
}

static bool run(char **arguments, GError **error) {
    int count = atoi(arguments[3]), rows = atoi(arguments[4]), columns = atoi(arguments[5]);
    size_t size = 0;
    g_autofree void *values = file_read(arguments[6], G_MAXSIZE, &size, error);
    g_autofree HeadInput *inputs = values ? alloc_new(HeadInput, count, error) : NULL;
    if (!inputs)
        return false;
    Matrix all = {count * rows, columns, values};
    if (size != matrix_size(all) * sizeof(float))
        return fail(error, ERROR_INPUT, "%s has another shape", arguments[6]);
    for (int i = 0; i < count; i++)
        inputs[i] = (HeadInput){matrix_rows(all, i * rows, rows)};
    Job job = {.threads = atoi(arguments[1])};
    g_autofree float *noise = head_input_noise_new(inputs, count);
    return time_updates((InputSet){inputs, count, noise}, &job, atoi(arguments[2]), error);
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    if (count == 7 && run(arguments, &error))
        return 0;
    fprintf(stderr, "%s\n",
            error ? error->message : "see the usage in bench/drivers/opel_update.c");
    return 2;
}
