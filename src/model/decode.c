#include "model/decode.h"

#include "math/linear.h"

#include <math.h>

/* A foreign recording is unlike the steps, and further than usual by this share of the usual
 * distance and this many of the landmarks' spread. */
static const float FURTHER = 0.3F, SPREADS = 0.75F;
/* See Inference. More evidence follows the picture, and more order suits weak features. */
static const float EVIDENCE = 7, ORDER_WEIGHT = 1.5F;

void decoding_clear(Decoding *decoding) {
    cells_clear(&decoding->cells);
    g_clear_pointer(&decoding->likeness, g_free);
    posterior_clear(&decoding->posterior);
    g_clear_pointer(&decoding->guesses, g_array_unref);
}

Inference usual_inference(void) {
    return (Inference){EVIDENCE, ORDER_WEIGHT, .guess_weight = 1};
}

bool decoding_measure_likeness(Decoding *decoding, const Emissions *emissions, Matrix precision,
                               GError **error) {
    Matrix values = decoding->cells.values;
    g_auto(Matrix) weighted = {0};
    if (!matrix_alloc(&weighted, values.rows, values.cols, error))
        return false;
    matrix_multiply(weighted, 1, values, AS_IS, precision, AS_IS, 0);
    decoding->likeness = g_renew(float, decoding->likeness, values.rows);
    decoding->resemblance.likeness = 0;
    for (int t = 0; t < values.rows; t++) {
        int label = decoding->posterior.labels[t];
        const float *cell = matrix_row(weighted, t);
        float lengths = vector_dot(cell, matrix_row(values, t), values.cols) *
                        emissions_separation(emissions, label);
        decoding->likeness[t] = vector_dot(cell, matrix_row(emissions->means, label), values.cols) /
                                sqrtf(lengths + 1e-6F);
        decoding->resemblance.likeness += decoding->likeness[t] / (float)values.rows;
    }
    return true;
}

bool decode_cells(Decoding *decoding, const StepModel *model, const Parameters *parameters,
                  const Constraints *constraints, Inference inference, GError **error) {
    if (!posterior_infer(&decoding->posterior, parameters, inference, &decoding->cells, constraints,
                         error))
        return false;
    g_clear_pointer(&decoding->guesses, g_array_unref);
    decoding->guesses = inference.counts_only
                            ? NULL
                            : guesses_new(&decoding->posterior, parameters, &decoding->cells,
                                          constraints_give_order(constraints), model);
    return true;
}

bool decode(Decoding *decoding, const StepModel *model, Matrix features,
            const Constraints *constraints, Inference inference, GError **error) {
    g_autofree bool *foreign = foreign_rows_new(&model->landmarks, features, -1, constraints,
                                                &decoding->resemblance.distance, error);
    return foreign &&
           cells_of(&decoding->cells, &model->view, model->steps, (TaskRows){features, foreign},
                    constraints, error) &&
           decode_cells(decoding, model, &model->parameters, constraints, inference, error) &&
           decoding_measure_likeness(decoding, &model->parameters.emissions, model->precision,
                                     error);
}

bool decoding_is_far(const Decoding *decoding, const StepModel *model) {
    return decoding->resemblance.distance >
           (1 + FURTHER) * model->usual.distance + SPREADS * model->landmarks.spread;
}

bool decoding_is_foreign(const Decoding *decoding, const StepModel *model,
                         const Constraints *constraints) {
    return !constraints_any(constraints) && decoding_is_far(decoding, model) &&
           decoding->resemblance.likeness < UNLIKE * model->usual.likeness;
}

void warn_of_foreign(Job *job, const char *recording) {
    job_warn(job,
             "'%s' shows none of the steps, so it is all background; check that it is of this "
             "task, and not blank",
             recording);
}

void decoding_label(const Decoding *decoding, const StepModel *model,
                    const Constraints *constraints, Labelling *labelling) {
    for (int row = 0; row < labelling->rows; row++) {
        labelling->step[row] = ROW_BACKGROUND;
        labelling->confidence[row] = 1;
    }
    if (decoding_is_foreign(decoding, model, constraints))
        return;
    for (guint i = 0; i < decoding->guesses->len; i++) {
        const Guess *guess = &g_array_index(decoding->guesses, Guess, i);
        int label = decoding->posterior.labels[guess->first];
        float confidence = guess_confidence(guess, model->offset);
        for (int t = guess->first; t < guess->end; t++)
            for (int row = decoding->cells.spans[t].first; row < decoding->cells.spans[t].end;
                 row++) {
                labelling->step[row] = label < model->steps ? label : ROW_BACKGROUND;
                labelling->confidence[row] = confidence;
            }
    }
    for (int row = 0; constraints && row < constraints->given.rows; row++)
        if (constraints->given.step[row] != ROW_UNKNOWN) {
            labelling->step[row] = constraints->given.step[row];
            labelling->confidence[row] = 1;
        }
}

bool decode_recording(Labelling *labelling, const StepModel *model, const Recording *recording,
                      const Constraints *constraints, Inference inference, Job *job,
                      GError **error) {
    g_auto(Decoding) decoding = {0};
    if (!labelling_alloc(labelling, recording->features.rows, error) ||
        !decode(&decoding, model, recording->features, constraints, inference, error))
        return false;
    if (decoding_is_foreign(&decoding, model, constraints))
        warn_of_foreign(job, recording->name);
    decoding_label(&decoding, model, constraints, labelling);
    return true;
}
