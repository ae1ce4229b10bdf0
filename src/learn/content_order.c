#include "learn/content_order.h"

#include "base/random.h"
#include "base/system.h"

static uint64_t scrambled(int rows) {
    Random random = random_seeded(0, (uint64_t)rows);
    return random_bits(&random);
}

static int compare(const void *first, const void *second, void *matrices) {
    int i = *(const int *)first, j = *(const int *)second;
    Matrix a = ((const Matrix *)matrices)[i], b = ((const Matrix *)matrices)[j];
    if (a.rows != b.rows)
        return scrambled(a.rows) < scrambled(b.rows) ? -1 : 1;
    for (size_t at = 0; at < MIN(matrix_size(a), matrix_size(b)); at++)
        if (a.data[at] != b.data[at])
            return a.data[at] < b.data[at] ? -1 : 1;
    return i - j;
}

int *content_order_new(const Matrix *matrices, int count) {
    int *order = g_new(int, count);
    for (int i = 0; i < count; i++)
        order[i] = i;
    system_sort(order, count, sizeof *order, compare, (void *)matrices);
    return order;
}
