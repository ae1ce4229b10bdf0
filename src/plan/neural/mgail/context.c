#include "plan/neural/mgail/context.h"

#include "nn/shape.h"
#include "plan/neural/network.h"

enum { FEATURE_CODE = 128 };
static const float DROPOUT = 0.2F; /* for pictures; features come varied already */
/* Nats for a mean squared error of 1, which is what the mean observation would give. It sets the
 * decoder's variance: much less, and the posterior collapses onto the prior. */
static const float FEATURE_NATS = 128, PIXEL_NATS = 1024;

ContextVae context_declare(Parameters *parameters, bool pixels) {
    ContextVae vae = {.pixels = pixels};
    int code = pixels ? DCGAN_CODE : FEATURE_CODE;
    if (pixels) {
        vae.dcgan = dcgan_declare(parameters);
    } else {
        vae.encoder = linear_declare(parameters, "context.encoder", SEEN_SIZE, code);
        vae.decoder = linear_declare(parameters, "context.decoder", code, SEEN_SIZE);
    }
    vae.heads[0] = linear_declare(parameters, "context.start_head", code, CONTEXT_SIZE);
    vae.heads[1] = linear_declare(parameters, "context.goal_head", code, CONTEXT_SIZE);
    vae.tails[0] = linear_declare(parameters, "context.start_tail", CONTEXT_SIZE, code);
    vae.tails[1] = linear_declare(parameters, "context.goal_tail", CONTEXT_SIZE, code);
    return vae;
}

Gaussian context_infer(Tape *tape, const ContextVae *vae, Node *ends, Random *random) {
    Node *codes = vae->pixels
                      ? nn_dropout(tape, dcgan_encode(tape, &vae->dcgan, ends), DROPOUT, random)
                      : nn_relu(tape, linear_apply(tape, vae->encoder, ends));
    int count = codes ? codes->value.rows / 2 : 0;
    Gaussian halves[2];
    for (int end = 0; end < 2; end++) {
        Node *code = nn_rows(tape, codes, end * count, count);
        halves[end] = gaussian_from_columns(tape, linear_apply(tape, vae->heads[end], code));
    }
    return (Gaussian){nn_concat(tape, halves[0].mean, halves[1].mean),
                      nn_concat(tape, halves[0].log_variance, halves[1].log_variance)};
}

static Node *rebuild_ends(Tape *tape, const ContextVae *vae, Node *context) {
    Node *halves[2];
    for (int end = 0; end < 2; end++)
        halves[end] = linear_apply(tape, vae->tails[end], context);
    Node *codes = nn_stack(tape, halves, 2);
    return vae->pixels ? dcgan_decode(tape, &vae->dcgan, codes)
                       : linear_apply(tape, vae->decoder, nn_relu(tape, codes));
}

ContextBound context_bound(Tape *tape, const ContextVae *vae, Node *ends, Gaussian posterior,
                           Node *sample) {
    ContextBound bound = {.error = nn_squared_error(tape, rebuild_ends(tape, vae, sample), ends)};
    bound.divergence = gaussian_divergence(tape, posterior);
    bound.loss =
        nn_add_scaled(tape, nn_scale(tape, bound.error, vae->pixels ? PIXEL_NATS : FEATURE_NATS),
                      CONTEXT_SIZE, bound.divergence);
    return bound;
}
