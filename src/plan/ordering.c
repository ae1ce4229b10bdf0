#include "plan/ordering.h"

#include <math.h>
#include <stdint.h>

/* The greatest distance costs this much, which is less than floats can tell apart. */
static const double TIE_BREAK = 1e-8;
static const double LEAST_GAIN = 1e-11;
enum { LONGEST_STRETCH = 8, MOST_PASSES = 200 };

typedef struct {
    OrderScores scores;
    int count;
    double distance_weight;
} Search;

static double link_score(const Search *search, int i, int j) {
    return matrix_row(search->scores.next, i)[j] -
           search->distance_weight * matrix_row(search->scores.distance, i)[j];
}

static double precedence(const Search *search, int i, int j) {
    return matrix_row(search->scores.before, i)[j];
}

/* Held and Karp (1962). Bit m of a set is member m + 1, and best[set * size + m] is the most that
 * the set's members earn when that one is the last of them. */
static void extend(const Search *search, unsigned set, int last, double *best, uint8_t *previous) {
    int size = search->count - 2;
    unsigned rest = set & ~(1U << last);
    size_t cell = (size_t)set * size + last;
    double earned = 0, top = rest ? -INFINITY : link_score(search, 0, last + 1);
    for (int m = 0; m < size; m++) {
        if (!(rest >> m & 1))
            continue;
        earned += precedence(search, m + 1, last + 1);
        double total = best[(size_t)rest * size + m] + link_score(search, m + 1, last + 1);
        if (total > top) {
            top = total;
            previous[cell] = (uint8_t)m;
        }
    }
    best[cell] = top + earned;
}

static bool search_exactly(const Search *search, int *order, GError **error) {
    int size = search->count - 2, goal = size + 1;
    unsigned all = (1U << size) - 1;
    g_autofree double *best = alloc_new(double, (size_t)size << size, error);
    g_autofree uint8_t *previous = best ? alloc_new(uint8_t, (size_t)size << size, error) : NULL;
    if (!previous)
        return false;
    for (unsigned set = 1; set <= all; set++)
        for (int last = 0; last < size; last++)
            if (set >> last & 1)
                extend(search, set, last, best, previous);
    const double *whole = best + (size_t)all * size;
    int last = 0;
    for (int m = 1; m < size; m++)
        if (whole[m] + link_score(search, m + 1, goal) >
            whole[last] + link_score(search, last + 1, goal))
            last = m;
    for (int place = size; place > 0; place--) {
        order[place] = last + 1;
        int earlier = previous[(size_t)all * size + last];
        all &= ~(1U << last);
        last = earlier;
    }
    return true;
}

/* Fills each place with the member that earns most there. */
static void order_greedily(const Search *search, int *order) {
    int goal = search->count - 1;
    for (int place = 1; place < goal; place++) {
        int chosen = place;
        double top = -INFINITY;
        for (int i = place; i < goal; i++) {
            double earned = link_score(search, order[place - 1], order[i]);
            for (int j = place; j < goal; j++)
                earned +=
                    precedence(search, order[i], order[j]) - precedence(search, order[j], order[i]);
            chosen = earned > top ? i : chosen;
            top = fmax(top, earned);
        }
        int member = order[chosen];
        order[chosen] = order[place];
        order[place] = member;
    }
}

static void reverse(int *members, int count) {
    for (int i = 0, j = count - 1; i < j; i++, j--) {
        int member = members[i];
        members[i] = members[j];
        members[j] = member;
    }
}

/* Lets the stretch from `first` up to `middle` change places with that from there up to `end`, if
 * that gains. `crossing` is what precedence gains by it. */
static bool exchange(const Search *search, int *order, int first, int middle, int end,
                     double crossing) {
    int a = order[first - 1], b = order[first], c = order[middle - 1];
    int d = order[middle], e = order[end - 1], f = order[end];
    double gain = link_score(search, a, d) + link_score(search, e, b) + link_score(search, c, f) -
                  link_score(search, a, b) - link_score(search, c, d) - link_score(search, e, f);
    if (gain + crossing <= LEAST_GAIN)
        return false;
    reverse(order + first, middle - first);
    reverse(order + middle, end - middle);
    reverse(order + first, end - first);
    return true;
}

/* What precedence gains when a member goes from behind a stretch to before it. */
static double overtaking(const Search *search, int member, const int *stretch, int length) {
    double gain = 0;
    for (int i = 0; i < length; i++)
        gain += precedence(search, member, stretch[i]) - precedence(search, stretch[i], member);
    return gain;
}

static bool move_stretch(const Search *search, int *order, int first, int end) {
    double crossing = 0;
    for (int place = end; place < search->count - 1; place++) {
        crossing += overtaking(search, order[place], order + first, end - first);
        if (exchange(search, order, first, end, place + 1, crossing))
            return true;
    }
    crossing = 0;
    for (int place = first - 1; place > 0; place--) {
        crossing -= overtaking(search, order[place], order + first, end - first);
        if (exchange(search, order, place, first, end, crossing))
            return true;
    }
    return false;
}

static void search_locally(const Search *search, int *order) {
    order_greedily(search, order);
    bool moved = true;
    for (int pass = 0; moved && pass < MOST_PASSES; pass++) {
        moved = false;
        for (int first = 1; first < search->count - 1; first++)
            for (int end = first + 1; end < MIN(search->count, first + 1 + LONGEST_STRETCH); end++)
                moved |= move_stretch(search, order, first, end);
    }
}

bool order_find(OrderScores scores, int *order, GError **error) {
    float farthest = FLT_MIN;
    for (size_t i = 0; i < matrix_size(scores.distance); i++)
        farthest = fmaxf(farthest, scores.distance.data[i]);
    Search search = {scores, scores.next.rows, TIE_BREAK / farthest};
    for (int i = 0; i < search.count; i++)
        order[i] = i;
    int size = search.count - 2;
    if (size > EXACT_ORDER_SIZE)
        search_locally(&search, order);
    return size < 2 || size > EXACT_ORDER_SIZE || search_exactly(&search, order, error);
}
