/* bench_sinkhorn SIDE REGULARISER TOLERANCE REPEATS COST.f32 PLAN.f32
 * Solves a square problem with even marginals, writes the plan, and prints one solve's seconds. */
#include "math/sinkhorn.h"
#include "base/files.h"
#include "stopwatch.h"

#include <stdlib.h>

static bool run(char **arguments, GError **error) {
    int side = atoi(arguments[1]), repeats = atoi(arguments[4]);
    SinkhornOptions options = {strtof(arguments[2], NULL), .iterations = G_MAXINT,
                               .tolerance = strtof(arguments[3], NULL)};
    size_t size = 0;
    g_autofree void *cost = file_read(arguments[5], G_MAXSIZE, &size, error);
    g_auto(Matrix) plan = {0};
    if (!cost || !matrix_alloc(&plan, side, side, error))
        return false;
    if (size != matrix_size(plan) * sizeof(float))
        return fail(error, ERROR_INPUT, "%s is not %d x %d floats", arguments[5], side, side);
    Stopwatch watch = {0};
    for (int i = -1; i < repeats; i++) { /* the first warms up */
        if (i == 0)
            watch = stopwatch_start();
        if (!sinkhorn_solve(plan, (Matrix){side, side, cost}, (Matrix){0}, options, NULL, error))
            return false;
    }
    stopwatch_print(watch, repeats);
    return file_write(arguments[6], plan.data, size, error);
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    if (count == 7 && run(arguments, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "see the usage in bench/drivers/sinkhorn.c");
    return 2;
}
