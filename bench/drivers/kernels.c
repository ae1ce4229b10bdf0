/* bench_kernels
 * Prints how near each hot kernel comes to this processor's peak, for each set of x86-64. The peak
 * is a loop of the same arithmetic in registers alone, timed in turns with the kernel. */
#include "base/random.h"
#include "math/quantised.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#ifdef __x86_64__
/* A frame of 224 x 224 in the small model. */
enum { TOKENS = 257, WIDTH = 384, HIDDEN = 1536, HEAD = 64, KEYS = 272, QUERIES = 24 };
enum { ROUNDS = 41, TURNS = 20000, CHAINS = 12 };

/* The text, for each of CHAINS registers that depend on no other. */
#define PEAK(name, text)                                                                           \
    static void name(void) {                                                                       \
        __asm__ volatile("vzeroall" ::: "memory");                                                 \
        for (int turn = 0; turn < TURNS; turn++)                                                   \
            __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" text "\n.endr" ::: "memory");    \
        __asm__ volatile("vzeroupper");                                                            \
    }
PEAK(avx2_bytes, "vpmaddubsw %%ymm14,%%ymm15,%%ymm13; vpaddw %%ymm13,%%ymm\\n,%%ymm\\n")
PEAK(avx2_pairs, "vpmaddwd %%ymm14,%%ymm15,%%ymm13; vpaddd %%ymm13,%%ymm\\n,%%ymm\\n")
PEAK(avx2_floats, "vmulps %%ymm14,%%ymm15,%%ymm13; vaddps %%ymm13,%%ymm\\n,%%ymm\\n")
PEAK(avx512_bytes, "vpdpbusd %%zmm14,%%zmm15,%%zmm\\n")
PEAK(avx512_pairs, "vpdpwssd %%zmm14,%%zmm15,%%zmm\\n")
PEAK(avx512_floats, "vmulps %%zmm14,%%zmm15,%%zmm13; vaddps %%zmm13,%%zmm\\n,%%zmm\\n")

typedef enum { BYTES, PAIRS, FLOATS } Numbers;
static const struct {
    int bytes; /* of a register */
    void (*loops[3])(void);
} PEAKS[] = {{0},
             {32, {avx2_bytes, avx2_pairs, avx2_floats}},
             {64, {avx512_bytes, avx512_pairs, avx512_floats}}};

typedef enum { PRODUCT, GELU, EXPONENTIATE, NORMALISE, ROUND } Kind;
typedef struct {
    const char *name;
    Kind kind;
    Numbers numbers;
    int rows, depth;
    int each; /* columns of a product, or else the operations on each number */
} Case;

static const Case CASES[] = {
    {"product with weights, 8 bits", PRODUCT, BYTES, TOKENS, WIDTH, HIDDEN},
    {"product with weights, 16 bits", PRODUCT, PAIRS, TOKENS, WIDTH, HIDDEN},
    {"attention's scores", PRODUCT, PAIRS, QUERIES, HEAD, KEYS},
    {"attention's values", PRODUCT, PAIRS, QUERIES, KEYS, HEAD},
    {"GELU", GELU, FLOATS, QUERIES, HIDDEN, 17},
    {"softmax", EXPONENTIATE, FLOATS, QUERIES, KEYS, 19},
    {"LayerNorm", NORMALISE, FLOATS, QUERIES, WIDTH, 6},
    {"rounding to 16 bits", ROUND, FLOATS, QUERIES, KEYS, 7},
};

static void run(Case work, Arithmetic arithmetic, Matrix values, Product *product) {
    const Kernels *kernels = arithmetic.kernels;
    if (work.kind == PRODUCT)
        whole_multiply(arithmetic, *product);
    if (work.kind == ROUND)
        whole_rows_fill_16(&product->rows, kernels,
                           (Floats){values.data, work.depth, work.rows, work.depth});
    for (int row = 0; row < work.rows; row++) {
        float *line = matrix_row(values, row);
        if (work.kind == GELU)
            kernels->gelu(line, work.depth);
        if (work.kind == EXPONENTIATE)
            kernels->exponentiate(line, work.depth);
        if (work.kind == NORMALISE)
            kernels->normalise(line, line, work.depth, 1e-6F);
    }
}

static double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool measure(Case work, int level, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Arithmetic arithmetic = {kernels_at(level), work.numbers == BYTES ? 8 : 16};
    int columns = work.kind == PRODUCT ? work.each : LANES;
    Matrix values, out;
    Product product = {.stride = columns + LANES};
    if (!arena_matrix(arena, &values, MAX(work.rows, columns), work.depth, error) ||
        !arena_matrix(arena, &out, work.rows, product.stride, error) ||
        !whole_rows_alloc(&product.rows, work.rows, work.depth, arena, error) ||
        !whole_columns_alloc(&product.columns, arithmetic, columns, work.depth, arena, error))
        return false;
    product.out = out.data;
    Random random = random_seeded(0, 0);
    for (size_t i = 0; i < matrix_size(values); i++)
        values.data[i] = (float)(3 + random_normal(&random));
    for (int row = 0; row < work.rows; row++)
        whole_rows_put(&product.rows, arithmetic, row, matrix_row(values, row), work.depth);
    for (int column = 0; column < columns; column++)
        whole_columns_put(&product.columns, arithmetic, column, matrix_row(values, column),
                          work.depth, 0);

    double operations = (double)work.rows * work.depth * work.each * (work.kind == PRODUCT ? 2 : 1);
    double peak_operations = 2.0 * TURNS * CHAINS * (PEAKS[level].bytes >> work.numbers);
    int repeats = 1 + (int)(peak_operations / operations);
    double ours = INFINITY, peak = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        PEAKS[level].loops[work.numbers]();
        double middle = cpu_seconds();
        for (int repeat = 0; repeat < repeats; repeat++)
            run(work, arithmetic, values, &product);
        peak = fmin(peak, (middle - start) / peak_operations);
        ours = fmin(ours, (cpu_seconds() - middle) / (repeats * operations));
    }
    printf(" %.0f of %.0f (%.0f%%) |", 1e-9 / ours, 1e-9 / peak, 100 * peak / ours);
    return true;
}

int main(void) {
    printf("| 10⁹ operations a second, on one core |");
    for (int level = 1; kernels_at(level); level++)
        printf(" `%s` |", kernels_at(level)->name);
    printf("\n|---|");
    for (int level = 1; kernels_at(level); level++)
        printf("---|");
    putchar('\n');
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        printf("| %s |", CASES[i].name);
        for (int level = 1; kernels_at(level); level++)
            if (!measure(CASES[i], level, NULL))
                return 2;
        putchar('\n');
    }
    return 0;
}
#else
int main(void) {
    fputs("The peaks are written for x86-64 only.\n", stderr);
    return 2;
}
#endif
