/* "levels.NAME" has a row for each run of one step, "levels.NAME.ids" the steps' ids and numbers,
 * and "levels.NAME.word" a digest of what the user had said. */
#include "procedure/kept_levels.h"

#include "base/labelling.h"
#include "procedure/names.h"
#include "procedure/step_model.h"

#include <string.h>

const char *const LEVEL_NAMES[LEVELS] = {"coarse", "usual", "fine"};

enum { RUN_RECORDING, RUN_FIRST, RUN_END, RUN_STATE, RUN_CONFIDENCE, RUN_COLUMNS };

typedef struct {
    char text[32];
} TensorName;

static TensorName name_of(Level level, const char *part) {
    TensorName name;
    g_snprintf(name.text, sizeof name.text, "levels.%s%s", LEVEL_NAMES[level], part);
    return name;
}

Level procedure_level(const Procedure *procedure) {
    Matrix stored = tensors_find(procedure->model, "levels.present");
    float level = matrix_size(stored) == 1 ? stored.data[0] : LEVEL_USUAL;
    return level == LEVEL_COARSE ? LEVEL_COARSE : level == LEVEL_FINE ? LEVEL_FINE : LEVEL_USUAL;
}

bool procedure_set_level(Procedure *procedure, Level level, GError **error) {
    return tensors_put_copy(procedure->model, "levels.present", (Matrix){1, 1, &(float){level}},
                            error);
}

void procedure_forget_levels(Procedure *procedure) {
    tensors_remove(procedure->model, "levels.");
}

void kept_level_clear(KeptLevel *kept) {
    learned_clear(&kept->learned);
}

int kept_level_steps(const Procedure *procedure, Level level) {
    return MIN(tensors_find(procedure->model, name_of(level, ".ids").text).cols, LIMIT_STEPS);
}

bool kept_level_has(const Procedure *procedure, Level level, int id) {
    Matrix ids = tensors_find(procedure->model, name_of(level, ".ids").text);
    for (int i = 0; ids.rows > 0 && i < ids.cols; i++)
        if (ids.data[i] == (float)id)
            return true;
    return false;
}

/* A whole number that a tensor holds exactly, or 0. */
static int whole(float value) {
    return value >= 1 && value < 1 << 24 ? (int)value : 0;
}

int kept_levels_free_id(const Procedure *procedure) {
    int most = 0;
    for (int i = 0; i < task_graph_size(procedure->graph); i++)
        most = MAX(most, task_graph_step(procedure->graph, i)->id);
    for (Level level = 0; level < LEVELS; level++) {
        Matrix ids = tensors_find(procedure->model, name_of(level, ".ids").text);
        for (size_t i = 0; i < matrix_size(ids); i++)
            most = MAX(most, whole(ids.data[i]));
    }
    return most + 1;
}

static bool start(KeptLevel *kept, const Procedure *procedure, int states, GError **error) {
    kept->learned.states = states;
    if (!(kept->learned.labellings = alloc_new(Labelling, procedure->recordings->len, error)))
        return false;
    kept->learned.count = (int)procedure->recordings->len;
    return true;
}

bool kept_level_present(KeptLevel *kept, const Procedure *procedure, GError **error) {
    g_autoptr(GHashTable) index = segments_index_new(procedure->segments);
    bool done = start(kept, procedure, task_graph_size(procedure->graph), error);
    for (int step = 0; step < kept->learned.states; step++) {
        const Step *each = task_graph_step(procedure->graph, step);
        kept->ids[step] = each->id;
        if (step_name_is_made_up(each->name))
            kept->numbers[step] = whole(strtof(strchr(each->name, '-') + 1, NULL));
    }
    for (int i = 0; done && i < kept->learned.count; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        done = labelling_from_segments(&kept->learned.labellings[i], recording,
                                       segments_indexed(index, recording->name), procedure->graph,
                                       ROW_BACKGROUND, error);
    }
    return done;
}

static bool within(float value, int least, int end) {
    return value >= (float)least && value < (float)end;
}

static bool load_run(Learned *learned, const float *run) {
    if (!within(run[RUN_RECORDING], 0, learned->count) ||
        !within(run[RUN_STATE], ROW_BACKGROUND, learned->states))
        return false;
    Labelling *labelling = &learned->labellings[(int)run[RUN_RECORDING]];
    if (!within(run[RUN_FIRST], 0, labelling->rows) ||
        !within(run[RUN_END], 0, labelling->rows + 1))
        return false;
    for (int row = (int)run[RUN_FIRST]; row < (int)run[RUN_END]; row++) {
        labelling->step[row] = (int)run[RUN_STATE];
        labelling->confidence[row] = run[RUN_CONFIDENCE];
    }
    return true;
}

bool kept_level_load(KeptLevel *kept, const Procedure *procedure, Level level, GError **error) {
    Matrix runs, ids, word;
    if (!tensors_need(procedure->model, name_of(level, "").text, -1, RUN_COLUMNS, &runs, error) ||
        !tensors_need(procedure->model, name_of(level, ".ids").text, 2, -1, &ids, error) ||
        !tensors_need(procedure->model, name_of(level, ".word").text, 1, STAMP_BYTES, &word,
                      error) ||
        !start(kept, procedure, kept_level_steps(procedure, level), error))
        return false;
    for (int state = 0; state < kept->learned.states; state++) {
        kept->ids[state] = whole(matrix_row(ids, 0)[state]);
        kept->numbers[state] = whole(matrix_row(ids, 1)[state]);
    }
    for (int i = 0; i < kept->learned.count; i++)
        if (!labelling_alloc(&kept->learned.labellings[i],
                             recordings_at(procedure->recordings, i)->features.rows, error))
            return false;
    for (int i = 0; i < runs.rows; i++)
        if (!load_run(&kept->learned, matrix_row(runs, i)))
            return fail(error, ERROR_INPUT,
                        "the %s level of %s does not fit its recordings; learn it again",
                        LEVEL_NAMES[level], procedure->folder);
    float said[STAMP_BYTES];
    procedure_stamp_word(procedure, said);
    kept->unchanged = true;
    for (int i = 0; i < STAMP_BYTES; i++)
        kept->unchanged &= said[i] == word.data[i];
    return true;
}

bool kept_level_store(Procedure *procedure, Level level, const KeptLevel *kept, GError **error) {
    g_autoptr(GArray) runs = g_array_new(false, false, RUN_COLUMNS * sizeof(float));
    for (int i = 0; i < kept->learned.count; i++) {
        const Labelling *each = &kept->learned.labellings[i];
        for (int first = 0, end = 0; first < each->rows; first = end) {
            end = labelling_run_end(each, first);
            float run[RUN_COLUMNS] = {(float)i, (float)first, (float)end, (float)each->step[first],
                                      each->confidence[first]};
            g_array_append_vals(runs, run, 1);
        }
    }
    float ids[2 * LIMIT_STEPS] = {0}, said[STAMP_BYTES];
    bool same = kept->learned.states == kept_level_steps(procedure, level);
    for (int state = 0; state < kept->learned.states; state++) {
        ids[state] = (float)kept->ids[state];
        ids[kept->learned.states + state] = (float)kept->numbers[state];
        same &= kept_level_has(procedure, level, kept->ids[state]);
    }
    if (level == LEVEL_USUAL && !same)
        procedure_forget_levels(procedure);
    procedure_stamp_word(procedure, said);
    Tensors *model = procedure->model;
    return tensors_put_copy(model, name_of(level, "").text,
                            (Matrix){(int)runs->len, RUN_COLUMNS, (float *)(void *)runs->data},
                            error) &&
           tensors_put_copy(model, name_of(level, ".ids").text,
                            (Matrix){2, kept->learned.states, ids}, error) &&
           tensors_put_copy(model, name_of(level, ".word").text, (Matrix){1, STAMP_BYTES, said},
                            error);
}
