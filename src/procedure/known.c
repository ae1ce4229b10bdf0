#include "procedure/known.h"

#include "base/files.h"
#include "procedure/constraining.h"
#include "procedure/rows.h"
#include "procedure/saying.h"
#include "procedure/segmenting.h"

/* Of the features' energy. Processors round differently, and another take differs by far more. */
static const double MOST_DIFFERENCE = 1e-3;

char *procedure_whole_name_new(const Procedure *procedure, const Recording *recording) {
    const char *name = recording->name;
    const char *number = procedure_has_cycles(procedure) ? strrchr(name, '#') : NULL;
    return number ? g_strndup(name, number - name) : g_strdup(name);
}

bool recordings_agree(const Recording *a, const Recording *b) {
    if (a->rate != b->rate || a->features.cols != b->features.cols || a->start >= b->end ||
        b->start >= a->end)
        return false;
    int shift = (int)lround((a->start - b->start) * a->rate);
    double difference = 0, energy = 0;
    for (int row = MAX(0, -shift); row < MIN(a->features.rows, b->features.rows - shift); row++) {
        const float *x = matrix_row(a->features, row), *y = matrix_row(b->features, row + shift);
        for (int i = 0; i < a->features.cols; i++) {
            difference += (double)(x[i] - y[i]) * (x[i] - y[i]);
            energy += (double)x[i] * x[i];
        }
    }
    return difference <= MOST_DIFFERENCE * energy;
}

/* Of a recording that shares only some of its time, what was said of that time. */
static bool copy_word(Words to, json_t *every, const Recording *recording,
                      const Procedure *procedure, const Recording *own, GError **error) {
    Words from = procedure_words(procedure);
    bool whole = fabs(own->start - recording->start) < 0.5 / own->rate &&
                 own->features.rows == recording->features.rows;
    if (whole && json_object_get(procedure->every, own->name))
        json_object_set_new(every, recording->name, json_true());
    for (WordKind kind = WORD_SEGMENTS; kind <= (whole ? WORD_TRANSCRIPTS : WORD_MARKS); kind++) {
        SegmentRun run = segments_of(from.rows[kind], own->name);
        for (int i = 0; i < run.count; i++) {
            Segment row = run.rows[i];
            row.recording = recording->name;
            row.notes = NULL;
            if (kind == WORD_SEGMENTS) {
                row.start = fmax(row.start, recording->start);
                row.end = fmin(row.end, recording->end);
            }
            bool within = kind == WORD_SEGMENTS ? row.end - row.start > LEAST_OVERLAP
                                                : whole || (row.start >= recording->start &&
                                                            row.start < recording->end);
            if (within && !segment_is_guess(&row) && !segments_add(to.rows[kind], row, error))
                return false;
        }
    }
    return true;
}

static bool gather_word(Words to, json_t *every, const Procedure *procedure,
                        const GPtrArray *recordings, GError **error) {
    Words words = procedure_words(procedure);
    g_autoptr(GHashTable) spoken = g_hash_table_new(g_str_hash, g_str_equal);
    for (WordKind kind = WORD_SEGMENTS; kind <= WORD_TRANSCRIPTS; kind++)
        for (int i = 0; i < words.rows[kind]->count; i++)
            if (!segment_is_guess(&words.rows[kind]->rows[i]))
                g_hash_table_add(spoken, (char *)words.rows[kind]->rows[i].recording);
    for (int i = 0; i < (int)procedure->recordings->len; i++) {
        const Recording *own = recordings_at(procedure->recordings, i);
        g_autofree char *whole = procedure_whole_name_new(procedure, own);
        for (int j = 0; g_hash_table_contains(spoken, own->name) && j < (int)recordings->len; j++) {
            const Recording *recording = recordings_at(recordings, j);
            g_autofree char *name = procedure_whole_name_new(procedure, recording);
            bool may_be = procedure_has_cycles(procedure) || own->end == recording->end;
            if ((g_str_equal(whole, name) ||
                 (may_be && paths_same_file(own->path, recording->path))) &&
                recordings_agree(own, recording) &&
                !copy_word(to, every, recording, procedure, own, error))
                return false;
        }
    }
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        segments_sort(to.rows[kind]);
    return true;
}

Segments *procedure_segment_known_with(const Procedure *procedure, const StepModel *model,
                                       const GPtrArray *recordings, ConstraintList *constraints,
                                       Job *job, GError **error) {
    g_auto(Words) words = words_new();
    g_autoptr(json_t) every = json_object();
    if (!gather_word(words, every, procedure, recordings, error) ||
        !constraints_from_words(constraints, words, every, recordings, procedure->graph, job,
                                error))
        return NULL;
    g_autoptr(Segments) segments =
        model ? procedure_segment_with(procedure, model, recordings, constraints->each, job, error)
              : procedure_segment(procedure, recordings, constraints->each, job, error);
    return segments && rows_lay_over(&segments, words.rows[WORD_SEGMENTS], recordings, error)
               ? g_steal_pointer(&segments)
               : NULL;
}

Segments *procedure_segment_known(const Procedure *procedure, const GPtrArray *recordings, Job *job,
                                  GError **error) {
    g_auto(ConstraintList) constraints = {0};
    return procedure_segment_known_with(procedure, NULL, recordings, &constraints, job, error);
}
