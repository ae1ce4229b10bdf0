/* Two moments match when they are the same phase of the same step, and then when they are alike in
 * a metric that plays down what differs between scenes. */
#include "review/find.h"

#include "base/labelling.h"
#include "learn/join.h"
#include "math/linear.h"
#include "model/decode.h"
#include "model/pictures.h"
#include "model/places.h"

enum {
    MOST_DEMONSTRATIONS = 96,
    ROWS_OF_EACH = 128,
    PHASES = 9, /* even parts of a segment, from its start to its end */
};
static const float SHARPNESS = 1.5F;   /* nats for each unit of a picture's score */
static const float PLAIN = 0.2F;       /* the share of plain likeness in a score */
static const float PHASE_REACH = 0.4F; /* in u, within which two phases match */

typedef struct {
    Reference reference;
    const StepModel *model;
    /* NULL, or the reducer for a lone picture. It has no motion, and would match only what is
     * still. */
    const Tensors *stills;
    PictureEmissions pictures;
    Matrix query;     /* one row of features */
    Matrix posterior; /* labels x PHASES: of the query */
    Match *matches;
} Finder;

static void finder_clear(Finder *finder) {
    picture_emissions_clear(&finder->pictures);
    matrix_clear(&finder->query);
    matrix_clear(&finder->posterior);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, finder_clear)

static bool locate_demonstration(const Finder *finder, int index, Located *located,
                                 GError **error) {
    Reference reference = finder->reference;
    const Recording *recording = recordings_at(reference.recordings, index);
    g_auto(Labelling) labelling = {0};
    return labelling_from_segments(&labelling, recording,
                                   segments_of(reference.segments, recording->name),
                                   reference.graph, ROW_BACKGROUND, error) &&
           locate_rows(located, finder->model, recording->features, &labelling, error);
}

static bool fit_pictures(Finder *finder, GError **error) {
    g_autoptr(GArray) sample = reference_sample(finder->reference, MOST_DEMONSTRATIONS);
    int count = (int)sample->len * ROWS_OF_EACH, labels = finder->model->steps + 1;
    g_auto(Matrix) rows = {0};
    g_autofree Shown *shown = g_new0(Shown, count);
    if (!matrix_alloc(&rows, count, finder->model->view.axes.cols, error))
        return false;
    for (int i = 0, at = 0; i < (int)sample->len; i++) {
        g_auto(Located) located = {0};
        if (!locate_demonstration(finder, g_array_index(sample, int, i), &located, error))
            return false;
        for (int j = 0; j < ROWS_OF_EACH; j++, at++) {
            int row = (int)((j + 0.5) * located.features.rows / ROWS_OF_EACH);
            vector_add_scaled(matrix_row(rows, at), 1, matrix_row(located.features, row),
                              rows.cols);
            shown[at] = (Shown){located.labels[row], located.places[row], 1};
        }
    }
    g_auto(Matrix) seen = {0};
    return join_without_motion(&seen, rows, finder->stills, error) &&
           picture_emissions_fit(&finder->pictures, seen, shown, labels,
                                 (float)ROWS_OF_EACH / (float)labels, error);
}

static float place_of_phase(int phase) {
    return (2 * (float)phase + 1) / PHASES - 1;
}

static float nearness(float place, int phase) {
    float apart = (place - place_of_phase(phase)) / PHASE_REACH;
    return expf(-apart * apart / 2);
}

/* A moment within a recording is also known by what comes before and after it. */
static bool add_decoding(Finder *finder, const Recording *query, int row, GError **error) {
    g_auto(Decoding) decoding = {0};
    g_auto(Labelling) labelling = {0};
    g_auto(Located) located = {0};
    if (!labelling_alloc(&labelling, query->features.rows, error) ||
        !decode(&decoding, finder->model, query->features, NULL, usual_inference(), error))
        return false;
    decoding_label(&decoding, finder->model, NULL, &labelling);
    if (!locate_rows(&located, finder->model, query->features, &labelling, error))
        return false;
    float share = labelling.step[row] >= 0 ? labelling.confidence[row] : 0, total = 0;
    for (int phase = 0; phase < PHASES; phase++)
        total += nearness(located.places[row], phase);
    for (size_t i = 0; i < matrix_size(finder->posterior); i++)
        finder->posterior.data[i] *= 1 - share;
    for (int phase = 0; phase < PHASES; phase++)
        matrix_row(finder->posterior, located.labels[row])[phase] +=
            share * nearness(located.places[row], phase) / total;
    return true;
}

static bool describe_query(Finder *finder, const Recording *query, double time, GError **error) {
    int row = isnan(time) ? 0 : recording_row(query, time);
    if (!matrix_alloc(&finder->query, 1, query->features.cols, error) ||
        !matrix_alloc(&finder->posterior, finder->model->steps + 1, PHASES, error))
        return false;
    g_auto(Matrix) seen = {0};
    if (!join_without_motion(&seen,
                             isnan(time) ? query->features : matrix_rows(query->features, row, 1),
                             finder->stills, error))
        return false;
    matrix_mean_row(seen, finder->query.data);
    int width = finder->query.cols;
    g_autofree float *scorer = g_new(float, width + 1);
    for (int i = 0; i < (int)matrix_size(finder->posterior); i++)
        finder->posterior.data[i] =
            picture_scorer(&finder->pictures, i / PHASES, place_of_phase(i % PHASES), scorer)
                ? SHARPNESS * (vector_dot(scorer, finder->query.data, width) + scorer[width])
                : -FLT_MAX;
    vector_softmax(finder->posterior.data, (int)matrix_size(finder->posterior));
    return isnan(time) || query->features.rows == 1 || add_decoding(finder, query, row, error);
}

static bool search_one(int index, void *data, GError **error) {
    const Finder *finder = data;
    const Recording *recording = recordings_at(finder->reference.recordings, index);
    g_auto(Located) located = {0};
    g_autofree float *cosines = alloc_new(float, recording->features.rows, error);
    g_auto(Matrix) seen = {0};
    if (!cosines || !locate_demonstration(finder, index, &located, error) ||
        !join_without_motion(&seen, recording->features, finder->stills, error) ||
        !picture_cosines(&finder->pictures, seen, finder->query.data, cosines, error))
        return false;
    Match *best = &finder->matches[index];
    for (int t = 0; t < recording->features.rows; t++) {
        float by_step = 0;
        for (int phase = 0; phase < PHASES; phase++)
            by_step += matrix_row(finder->posterior, located.labels[t])[phase] *
                       nearness(located.places[t], phase);
        /* The nearer two moments are to being the same picture, the less their steps count. */
        float share = PLAIN + (1 - PLAIN) * powf(fmaxf(cosines[t], 0), 8);
        float score = fminf((1 - share) * by_step + share * cosines[t], 1);
        if (t == 0 || score > best->score)
            *best = (Match){
                index, (recording_time(recording, t) + recording_time(recording, t + 1)) / 2,
                located.labels[t] < finder->model->steps ? located.labels[t] : ROW_BACKGROUND,
                score};
    }
    return true;
}

static int compare_matches(const void *left, const void *right) {
    const Match *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

GArray *find_matches(Reference reference, const StepModel *model, const Recording *query,
                     double time, Job *job, GError **error) {
    int count = (int)reference.recordings->len;
    g_autoptr(GArray) matches = g_array_set_size(g_array_new(false, true, sizeof(Match)), count);
    g_auto(Finder) finder = {reference, model, query->features.rows == 1 ? reference.reducer : NULL,
                             .matches = (Match *)matches->data};
    if (!fit_pictures(&finder, error) || !describe_query(&finder, query, time, error) ||
        !job_parallel(job, "Searching", count, search_one, &finder, error))
        return NULL;
    g_array_sort(matches, compare_matches);
    return g_steal_pointer(&matches);
}
