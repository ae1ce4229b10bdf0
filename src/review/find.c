/* Two moments match when they look like the same part of the same step, in a space that plays down
 * what differs between scenes, and then when they look alike there. */
#include "review/find.h"

#include "math/linear.h"
#include "review/motion.h"
#include "review/phases.h"

enum { MOST_DEMONSTRATIONS = 96, MOTION_COLUMNS = 64, MOTION_REACH = 4 };
static const int CLASSES = 48; /* over all steps; more are finer, and have fewer rows each */
static const float SHRINKAGE = 0.15F;
static const float SHARPNESS = 10; /* of the classes' probabilities, for each unit of cosine */
static const float LOOKS = 0.2F;   /* the share of plain likeness in a score */
static const float PART = 0.6F;    /* the share of the part, beside that of the step */
static const float OWN = 0.3F;     /* the share of a row's own looks, beside its segment */
static const float MOTION = 0.43F; /* the length of a row's motion, beside that of its looks */

typedef struct {
    Reference reference;
    int parts;
    bool moving; /* whether the query has motion */
    Matrix phases;
    Looks looks;
    Matrix query;   /* one whitened row of unit length */
    Matrix chances; /* one row: how well a moment of each class would match */
    Match *matches;
} Search;

static void search_clear(Search *search) {
    matrix_clear(&search->phases);
    looks_clear(&search->looks);
    matrix_clear(&search->query);
    matrix_clear(&search->chances);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool rows_of(const Search *search, Matrix features, Matrix *rows, GError **error) {
    g_auto(Matrix) motion = {0};
    if (!search->moving)
        return matrix_copy(rows, features, error);
    return matrix_alloc(&motion, features.rows, MIN(features.cols, MOTION_COLUMNS), error) &&
           motion_directions(motion, features, error) &&
           matrix_join(rows, features, motion, MOTION * sqrtf((float)features.cols), error);
}

static bool example_of(const Search *search, int index, Example *example, GError **error) {
    const Recording *recording = recordings_at(search->reference.recordings, index);
    return matrix_copy(&example->rows, recording->features, error) &&
           example_classify(example, search->reference, recording, search->parts, error);
}

static bool fit(Search *search, GError **error) {
    g_autoptr(GArray) sample = reference_sample(search->reference, MOST_DEMONSTRATIONS);
    g_autoptr(GArray) examples = g_array_set_size(examples_new(), sample->len);
    Example *each = (Example *)examples->data;
    int count = (int)sample->len;
    int classes = task_graph_size(search->reference.graph) * search->parts + 1;
    for (int i = 0; i < count; i++)
        if (!example_of(search, g_array_index(sample, int, i), &each[i], error))
            return false;
    if (!phases_learn(&search->phases, each, count, classes, error))
        return false;
    for (int i = 0; i < count; i++) {
        g_auto(Matrix) features = matrix_steal(&each[i].rows);
        if (!rows_of(search, features, &each[i].rows, error))
            return false;
    }
    if (!looks_fit(&search->looks, each, count, (LooksOptions){classes, false, SHRINKAGE}, error))
        return false;
    matrix_normalise_rows(search->looks.means, 1);
    return true;
}

/* Allocates the whitened unit rows, and each class's probability at each. */
static bool classify(const Search *search, Matrix rows, Matrix *whitened, Matrix *chances,
                     GError **error) {
    const Looks *looks = &search->looks;
    if (!looks_whiten(looks, rows, whitened, error) ||
        !matrix_alloc(chances, rows.rows, looks->means.rows, error))
        return false;
    matrix_normalise_rows(*whitened, 1);
    matrix_multiply(*chances, SHARPNESS, *whitened, AS_IS, looks->means, TRANSPOSED, 0);
    for (int t = 0; t < rows.rows; t++) {
        for (int k = 0; k < chances->cols; k++)
            if (looks->counts[k] == 0)
                matrix_row(*chances, t)[k] = -2 * SHARPNESS;
        vector_softmax(matrix_row(*chances, t), chances->cols);
    }
    return true;
}

/* A class matches as well as its step is likely, and best for the likeliest part of that. */
static void spread_over_steps(float *chances, int classes, int parts) {
    for (int first = 0; first + parts < classes; first += parts) {
        float *own = chances + first, sum = 0, top = own[vector_argmax(own, parts)] + 1e-20F;
        for (int part = 0; part < parts; part++)
            sum += own[part];
        for (int part = 0; part < parts; part++)
            own[part] = sum * (1 - PART + PART * own[part] / top);
    }
}

static bool describe_query(Search *search, const Recording *query, double time, GError **error) {
    int row = isnan(time) ? 0 : recording_row(query, time), total = query->features.rows;
    int first = MAX(row - MOTION_REACH, 0);
    int end = isnan(time) ? total : MIN(row + MOTION_REACH + 1, total);
    g_auto(Matrix) rows = {0}, whitened = {0}, chances = {0};
    if (!rows_of(search, matrix_rows(query->features, first, end - first), &rows, error) ||
        !classify(search, isnan(time) ? rows : matrix_rows(rows, row - first, 1), &whitened,
                  &chances, error) ||
        !matrix_alloc(&search->query, 1, whitened.cols, error) ||
        !matrix_alloc(&search->chances, 1, chances.cols, error))
        return false;
    matrix_mean_row(whitened, search->query.data);
    matrix_normalise_rows(search->query, 1);
    matrix_mean_row(chances, search->chances.data);
    spread_over_steps(search->chances.data, chances.cols, search->parts);
    return true;
}

static bool search_one(int index, void *data, GError **error) {
    const Search *search = data;
    g_autoptr(GArray) examples = g_array_set_size(examples_new(), 1);
    Example *example = (Example *)examples->data;
    g_auto(Matrix) rows = {0}, whitened = {0}, chances = {0};
    if (!example_of(search, index, example, error))
        return false;
    g_autofree int *segmented = g_memdup2(example->classes, example->rows.rows * sizeof(int));
    if (!phases_assign(search->phases, example, error) ||
        !rows_of(search, example->rows, &rows, error) ||
        !classify(search, rows, &whitened, &chances, error))
        return false;
    const Recording *recording = recordings_at(search->reference.recordings, index);
    Match *best = &search->matches[index];
    for (int t = 0; t < whitened.rows; t++) {
        float by_class =
            (1 - OWN) * search->chances.data[example->classes[t]] +
            OWN * vector_dot(search->chances.data, matrix_row(chances, t), chances.cols);
        float alike = vector_dot(search->query.data, matrix_row(whitened, t), whitened.cols);
        /* The nearer two moments are to being the same picture, the less the classes count. */
        float share = LOOKS + (1 - LOOKS) * powf(fmaxf(alike, 0), 8);
        float score = fminf((1 - share) * by_class + share * alike, 1);
        int step = segmented[t] / search->parts;
        if (t == 0 || score > best->score)
            *best = (Match){
                index, (recording_time(recording, t) + recording_time(recording, t + 1)) / 2,
                step < task_graph_size(search->reference.graph) ? step : ROW_BACKGROUND, score};
    }
    return true;
}

static int compare_matches(const void *left, const void *right) {
    const Match *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

GArray *find_matches(Reference reference, const Recording *query, double time, Job *job,
                     GError **error) {
    int count = (int)reference.recordings->len;
    g_autoptr(GArray) matches = g_array_set_size(g_array_new(false, true, sizeof(Match)), count);
    g_auto(Search) search = {reference,
                             CLAMP((int)CLASSES / task_graph_size(reference.graph), 2, 12),
                             query->features.rows > 1, .matches = (Match *)matches->data};
    if (!fit(&search, error) || !describe_query(&search, query, time, error) ||
        !job_parallel(job, "Searching", count, search_one, &search, error))
        return NULL;
    g_array_sort(matches, compare_matches);
    return g_steal_pointer(&matches);
}
