/* Shortest augmenting paths with dual prices (Crouse, 2016). Ties fall as they do in SciPy's
 * linear_sum_assignment, so that scores agree with scripts that use it. */
#include "math/hungarian.h"

#include <math.h>

typedef struct {
    double price;
    int column;
} Row;

typedef struct {
    double price, distance;
    int row;       /* that holds it, or -1 */
    int came_from; /* the row before it on the shortest path */
} Column;

/* The cost seen with no more rows than columns. */
typedef struct {
    const double *cost;
    size_t row_stride, column_stride;
    int width;
    Row *rows;
    Column *columns;
    int *queue; /* the columns not yet reached, then those that are */
    int waiting;
} Problem;

/* Shortens the paths that are better through the row, and takes the nearest column waiting. */
static int reach_nearest(Problem *problem, int row, double distance) {
    const double *cost = problem->cost + row * problem->row_stride;
    int nearest = 0;
    double least = INFINITY;
    for (int k = 0; k < problem->waiting; k++) {
        int j = problem->queue[k];
        Column *column = &problem->columns[j];
        double through =
            distance + cost[j * problem->column_stride] - problem->rows[row].price - column->price;
        if (through < column->distance) {
            column->distance = through;
            column->came_from = row;
        }
        if (column->distance < least || (column->distance == least && column->row < 0)) {
            least = column->distance;
            nearest = k;
        }
    }
    int reached = problem->queue[nearest];
    problem->queue[nearest] = problem->queue[--problem->waiting];
    problem->queue[problem->waiting] = reached;
    return reached;
}

static void assign_row(Problem *problem, int row) {
    Column *columns = problem->columns;
    problem->waiting = problem->width;
    for (int j = 0; j < problem->width; j++) {
        problem->queue[j] = problem->width - 1 - j;
        columns[j].distance = INFINITY;
    }
    int end = reach_nearest(problem, row, 0);
    while (columns[end].row >= 0)
        end = reach_nearest(problem, columns[end].row, columns[end].distance);

    double length = columns[end].distance;
    problem->rows[row].price += length;
    for (int k = problem->waiting + 1; k < problem->width; k++) {
        Column *passed = &columns[problem->queue[k]];
        problem->rows[passed->row].price += length - passed->distance;
        passed->price -= length - passed->distance;
    }
    while (end >= 0) {
        Row *moved = &problem->rows[columns[end].came_from];
        int released = moved->column;
        columns[end].row = columns[end].came_from;
        moved->column = end;
        end = released;
    }
}

bool hungarian_solve(const double *cost, int rows, int cols, int *column_of, GError **error) {
    bool tall = rows > cols;
    int height = MIN(rows, cols), width = MAX(rows, cols);
    g_autofree Row *short_side = alloc_new(Row, height, error);
    g_autofree Column *long_side = short_side ? alloc_new(Column, width, error) : NULL;
    g_autofree int *queue = long_side ? alloc_new(int, width, error) : NULL;
    if (!queue)
        return false;
    Problem problem = {cost, tall ? 1 : cols, tall ? cols : 1, width, short_side, long_side, queue};
    for (int j = 0; j < width; j++)
        long_side[j].row = -1;
    for (int i = 0; i < height; i++) {
        short_side[i].column = -1;
        assign_row(&problem, i);
    }
    for (int i = 0; i < rows; i++)
        column_of[i] = tall ? long_side[i].row : short_side[i].column;
    return true;
}
