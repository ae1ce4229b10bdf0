#include "learn/hmm/study.h"

#include "base/random.h"

#include <string.h>

static int *order_new(const SegmentProblem *problem, GError **error) {
    int *order = alloc_new(int, problem->count, error), labelled = 0;
    if (!order)
        return NULL;
    for (int i = 0, last = problem->count; i < problem->count; i++)
        order[constraints_any(constraints_at(problem->constraints, i)) ? labelled++ : --last] = i;
    Random random = random_seeded((uint64_t)settings_int(problem->settings, "seed"), 0);
    random_shuffle(&random, order, labelled);
    random_shuffle(&random, order + labelled, problem->count - labelled);
    return order;
}

typedef struct {
    Study *study;
    const SegmentProblem *problem;
    Matrix *features;
    TaskRows *footage;
} Work;

static void work_clear(Work *work) {
    for (int i = 0; work->footage && i < work->study->count; i++)
        g_free((bool *)work->footage[i].left_out);
    g_free(work->footage);
    g_free(work->features);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static bool find_foreign(int index, void *data, GError **error) {
    const Work *work = data;
    bool *foreign = foreign_rows_new(
        &work->study->landmarks, work->features[index], index,
        constraints_at(work->problem->constraints, work->study->order[index]), NULL, error);
    work->footage[index] = (TaskRows){work->features[index], foreign};
    return foreign != NULL;
}

static bool make_cells(int index, void *data, GError **error) {
    const Work *work = data;
    return search_cells_of(&work->study->cells[index], &work->study->view, work->footage[index],
                           error);
}

void study_labels_to_cells(const Study *study, int index, const Labelling *labelling, int *labels) {
    const float *place = study->cells[index].place;
    labels += study->corpus.first[index];
    for (int cell = 0, row = 0, nearest = -1; cell < corpus_size(&study->corpus, index); cell++) {
        for (float middle = (float)cell + 0.5F; row < labelling->rows; row++) {
            if (place[row] < 0)
                continue;
            if (nearest >= 0 && place[row] - middle > middle - place[nearest])
                break;
            nearest = row;
        }
        int step = labelling->step[nearest];
        labels[cell] = step >= 0 ? step : NO_STATE;
    }
}

static void time_cells(const float *place, int rows, float *time, int cells) {
    int kept = 0, before = 0;
    for (int row = 0; row < rows; row++)
        kept += place[row] >= 0;
    for (int cell = 0, row = 0; cell < cells; cell++) {
        for (; row < rows && place[row] < (float)cell + 0.5F; row++)
            before += place[row] >= 0;
        time[cell] = (float)before / (float)kept;
    }
}

static bool gather(Study *study, const SegmentProblem *problem, GError **error) {
    Corpus *corpus = &study->corpus;
    g_autofree int *sizes = alloc_new(int, study->count, error);
    for (int i = 0; sizes && i < study->count; i++)
        sizes[i] = study->cells[i].values.rows;
    if (!sizes ||
        !corpus_alloc(corpus, sizes, study->count, search_view_width(&study->view), error))
        return false;
    corpus->looks = study->view.axes.rows;
    corpus->length = study->view.length;
    for (int i = 0; i < study->count; i++) {
        SearchCells *cells = &study->cells[i];
        memcpy(matrix_row(corpus->values, corpus->first[i]), cells->values.data,
               matrix_size(cells->values) * sizeof(float));
        memcpy(corpus->novelty + corpus->first[i], cells->novelty, sizes[i] * sizeof(float));
        matrix_clear(&cells->values);
        time_cells(cells->place, problem->features[study->order[i]].rows,
                   corpus->time + corpus->first[i], sizes[i]);
    }
    return true;
}

bool study_prepare(Study *study, const SegmentProblem *problem, int states, int most, Matrix axes,
                   GError **error) {
    int count = MIN(problem->count, most);
    g_auto(Work) work = {study, problem};
    study->order = order_new(problem, error);
    study->cells = study->order ? alloc_new(SearchCells, count, error) : NULL;
    work.features = study->cells ? alloc_new(Matrix, count, error) : NULL;
    work.footage = work.features ? alloc_new(TaskRows, count, error) : NULL;
    if (!work.footage)
        return false;
    study->count = count;
    for (int i = 0; i < count; i++)
        work.features[i] = problem->features[study->order[i]];
    return landmarks_fit(&study->landmarks, work.features, count, error) &&
           job_parallel(problem->job, NULL, count, find_foreign, &work, error) &&
           search_view_fit(&study->view, work.footage, count, states, axes, error) &&
           job_parallel(problem->job, NULL, count, make_cells, &work, error) &&
           gather(study, problem, error);
}

void study_clear(Study *study) {
    for (int i = 0; i < study->count; i++)
        search_cells_clear(&study->cells[i]);
    g_free(study->cells);
    g_free(study->order);
    landmarks_clear(&study->landmarks);
    search_view_clear(&study->view);
    corpus_release(&study->corpus);
}
