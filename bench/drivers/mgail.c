/* Times Ext-MGAIL's training step on random demonstrations, for bench/speed_rows/mgail.py.
 *
 *     bench_mgail features|pixels UPDATES STEPS HORIZON WIDTH THREADS */
#include "plan/neural/mgail/mgail.h"
#include "media/picture.h"
#include "plan/neural/training.h"

#include <stdio.h>
#include <time.h>

enum { ACTIONS = 128 };

typedef struct {
    double wall, cpu;
} Seconds;

/* Its clocks run from the first update to the last. */
static int watch(void *user, const char *stage, double done, double total) {
    Seconds *seconds = user;
    if (g_str_equal(stage, TRAINING_STAGE) && (done == 0 || done == total)) {
        seconds->wall = (double)g_get_monotonic_time() / G_USEC_PER_SEC - seconds->wall;
        seconds->cpu = (double)clock() / CLOCKS_PER_SEC - seconds->cpu;
    }
    return 0;
}

static GBytes *random_jpeg(Random *random) {
    uint8_t rgb[OBSERVATION_PIXELS];
    for (int i = 0; i < OBSERVATION_PIXELS; i++)
        rgb[i] = (uint8_t)random_bits(random);
    return picture_to_jpeg((Picture){OBSERVATION_SIDE, OBSERVATION_SIDE, rgb}, NULL);
}

static void make_up(Demonstrations *shown) {
    Random random = random_seeded(0, 0);
    for (size_t i = 0; i < matrix_size(shown->states); i++)
        shown->states.data[i] = (float)random_normal(&random);
    for (int i = 0; i < ACTIONS; i++) {
        GBytes *jpeg = shown->pictures ? random_jpeg(&random) : NULL;
        shown->actions[i] = (Action){.step = random_below(&random, shown->steps),
                                     .remaining = ACTIONS - i,
                                     .opening = {matrix_rows(shown->states, 2 * i, 1), jpeg},
                                     .closing = {matrix_rows(shown->states, 2 * i + 1, 1), jpeg}};
    }
}

static int number(const char *text) {
    return (int)g_ascii_strtoll(text, NULL, 10);
}

int main(int argc, char **argv) {
    if (argc != 7) {
        fputs("usage: bench_mgail features|pixels UPDATES STEPS HORIZON WIDTH THREADS\n", stderr);
        return 2;
    }
    Action actions[ACTIONS];
    Demonstrations shown = {.count = ACTIONS,
                            .actions = actions,
                            .steps = number(argv[3]),
                            .width = number(argv[5]),
                            .pictures = g_str_equal(argv[1], "pixels")};
    g_autoptr(Settings) settings = settings_new();
    settings_put(settings, "mgail.updates", argv[2]);
    settings_put(settings, "mgail.hindsight", "0"); /* so that every batch has one size */
    Seconds seconds = {0};
    Job job = {.threads = number(argv[6]), .progress = watch, .progress_user = &seconds};
    PlannerProblem problem = {&shown, number(argv[4]), number(argv[4]), settings, &job};
    g_autoptr(Tensors) tensors = tensors_new();
    g_autoptr(json_t) curves = json_array();
    g_autoptr(GError) error = NULL;
    g_autoptr(Network) network = NULL;
    if (settings_declare(settings, mgail_settings, &error) &&
        matrix_alloc(&shown.states, 2 * ACTIONS, shown.width, &error)) {
        make_up(&shown);
        if (ext_mgail_planner.train(&problem, tensors, curves, &error))
            network = ext_mgail_planner.load(&(PlannerModel){tensors, settings, &shown}, &error);
    }
    if (!network) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    printf("{\"seconds\": %g, \"cpu_seconds\": %g, \"weights\": %zu}\n",
           seconds.wall / number(argv[2]), seconds.cpu / number(argv[2]),
           network->parameters->size);
    return 0;
}
