/* Any sequence of edits, commands and interruptions keeps the latest word. The test holds its own
 * account of what was said: a step, a mark and a note for each second of each recording. */
#include "support/takes.h"

#include "base/files.h"
#include "procedure/procedure.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stepwise/stepwise.h>
#include <string.h>

enum { TAKES = 3, SECONDS = 14, STEPS = 3, UNSAID = -1, SEQUENCES = 12, MOVES = 25 };

/* From that many renames on, nothing more reaches the disk, as after a kill. */
static int renames_left = -1;

int rename(const char *old, const char *new) {
    if (renames_left == 0) {
        errno = EIO;
        return -1;
    }
    renames_left -= renames_left > 0;
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}

int fsync(int fd);
int fsync(int fd G_GNUC_UNUSED) {
    return 0;
}

typedef struct {
    int segment[TAKES][SECONDS], mark[TAKES][SECONDS]; /* a step, or UNSAID */
    const char *names[STEPS];
    int notes;   /* "<note 0>"... are in segments.csv */
    int members; /* that were added to steps in procedure.json */
} Account;

typedef struct {
    GRand *random;
    const char *folder, *first_labels, *story;
    Account account;
    int files;
    bool interrupted; /* the last command */
} World;

static int pick(World *world, int count) {
    return g_rand_int_range(world->random, 0, count);
}

static const char *path_of(const World *world, const char *name) {
    return text_of("%s/%s", world->folder, name);
}

static const char *takes(void) {
    static const char *folder;
    return folder = folder ? folder : takes_folder("takes", "ABC", TAKES);
}

static int step_named(const Account *account, const char *name) {
    for (int step = 0; step < STEPS; step++)
        if (g_str_equal(account->names[step], name))
            return step;
    return STEPS;
}

static int take_of(const Segment *row) {
    return row->recording[strlen("take-")] - '1';
}

/* What the user's own rows give the moment. */
static int step_at(const Account *account, const Segments *rows, int take, double time) {
    for (int i = 0; i < rows->count; i++) {
        const Segment *row = &rows->rows[i];
        if (take_of(row) == take && !segment_is_guess(row) && row->start <= time &&
            (time < row->end || time == row->start))
            return step_named(account, row->step);
    }
    return UNSAID;
}

/* Marks are in the middle of a second, and a segment is looked at there and at its start. */
static const char *fault_in(const World *world, const Account *account) {
    g_autoptr(Procedure) procedure = NULL;
    assert_ok(procedure = procedure_open(world->folder, PROCEDURE_READ, &error));
    for (int i = 0; i < task_graph_size(procedure->graph); i++)
        if (step_named(account, task_graph_step(procedure->graph, i)->name) == STEPS)
            return text_of("there is a step '%s'", task_graph_step(procedure->graph, i)->name);
    for (int take = 0; take < TAKES; take++) {
        for (int second = 0; second < SECONDS; second++) {
            int said = account->segment[take][second], mark = account->mark[take][second];
            int middle = step_at(account, procedure->segments, take, second + 0.5);
            if (step_at(account, procedure->marks, take, second + 0.5) != mark)
                return text_of("the mark of take-%d at %d.5 s", take + 1, second);
            if ((said != UNSAID && step_at(account, procedure->segments, take, second) != said) ||
                (mark != UNSAID && middle != UNSAID && middle != mark && said != UNSAID))
                return text_of("the segment of take-%d at %d s", take + 1, second);
        }
    }
    for (int i = 0; i < procedure->segments->count; i++)
        if (take_of(&procedure->segments->rows[i]) == TAKES - 1 &&
            !segment_is_guess(&procedure->segments->rows[i]))
            return "a guess became the user's word";
    size_t members = 0;
    for (int i = 0; i < task_graph_size(procedure->graph); i++)
        members += json_object_size(task_graph_step(procedure->graph, i)->notes.other);
    if (members != (size_t)account->members)
        return "a step's member is gone";
    for (int note = 0; note < account->notes; note++) {
        bool kept = false;
        for (int i = 0; i < procedure->segments->count; i++) {
            const char *notes = procedure->segments->rows[i].notes;
            kept |= notes && strstr(notes, text_of("<note %d>", note));
        }
        if (!kept)
            return text_of("note %d is gone", note);
    }
    return NULL;
}

typedef enum { LEARN, RELEARN, RENAME } Verb;

/* One time in three it is interrupted, and then holds whole or not at all. */
static void command(World *world, Verb verb, const char *first, const char *second, Account after) {
    StwContext *context = stw_context_new();
    StwOptions *options = stw_options_new();
    stw_options_set(options, "threads", "1");
    stw_options_set(options, "labels", verb == RENAME ? NULL : first);
    stw_options_set(options, "rate", verb == LEARN ? "4" : NULL);
    renames_left = procedure_exists(world->folder) && pick(world, 3) == 0 ? pick(world, 9) : -1;
    world->story = text_of("%s (stopped at %d)", world->story, renames_left);
    StwStatus status =
        verb == LEARN
            ? stw_learn(context, (const char *[]){takes(), NULL}, world->folder, options, NULL)
        : verb == RELEARN ? stw_relearn(context, world->folder, NULL, options, NULL)
                          : stw_rename(context, world->folder, first, second, options, NULL);
    /* A search that finds no step for a name refuses to go on, which loses nothing. */
    if (status != STW_OK && renames_left != 0 &&
        !strstr(stw_context_error(context), "would be lost"))
        stop_test(__FILE__, __LINE__, "%s\n%s", stw_context_error(context), world->story);
    world->interrupted = renames_left == 0;
    renames_left = -1;
    if (status == STW_OK || !fault_in(world, &after))
        world->account = after;
    stw_options_free(options);
    stw_context_free(context);
}

typedef struct {
    int take, second, step;
} Word;

/* Of the last take nothing is ever said. */
static Word draw_word(World *world) {
    Word word = {pick(world, TAKES - 1)};
    word.second = pick(world, SECONDS);
    word.step = pick(world, STEPS);
    world->story =
        text_of("%s take-%d %d s, step %d", world->story, word.take + 1, word.second, word.step);
    return word;
}

static Account with_segment(Account account, Word word) {
    account.segment[word.take][word.second] = word.step;
    if (account.mark[word.take][word.second] != word.step)
        account.mark[word.take][word.second] = UNSAID;
    return account;
}

static Account with_mark(Account account, Word word) {
    account.mark[word.take][word.second] = word.step;
    return account;
}

static const char *segment_line(Word word, const char *const *names) {
    return text_of("take-%d,%d,%d,%s\n", word.take + 1, word.second, word.second + 1,
                   names[word.step]);
}

static const char *mark_line(Word word, const char *const *names) {
    return text_of("take-%d,%d.5,%s\n", word.take + 1, word.second, names[word.step]);
}

static const char *new_file(World *world, const char *header, const char *line) {
    return scratch_file(text_of("%s-%d.csv", strrchr(world->folder, '/') + 1, world->files++),
                        text_of("%s\n%s", header, line));
}

/* With the rows of the one just before it would be that file again, so each has one of its own. */
static void give_segment(World *world) {
    Word word = draw_word(world);
    const char *rest = text_of("take-1,14.%03d,15,background\n", world->files);
    command(world, pick(world, 4) ? RELEARN : LEARN,
            new_file(world, "recording,start,end,step",
                     text_of("%s%s", segment_line(word, world->account.names), rest)),
            NULL, with_segment(world->account, word));
}

static void give_mark(World *world) {
    Word word = draw_word(world);
    const char *rest = text_of("take-1,14.%03d,background\n", world->files);
    command(world, RELEARN,
            new_file(world, "recording,time,step",
                     text_of("%s%s", mark_line(word, world->account.names), rest)),
            NULL, with_mark(world->account, word));
}

static void learn_as_at_first(World *world) {
    command(world, LEARN, world->first_labels, NULL, world->account);
}

static void just_relearn(World *world) {
    command(world, RELEARN, NULL, NULL, world->account);
}

static void rename_step(World *world) {
    Account after = world->account;
    int step = pick(world, STEPS);
    after.names[step] = text_of("name %d", world->files++);
    command(world, RENAME, world->account.names[step], after.names[step], after);
}

/* Two edits count in the order of their files' times, which a test must set apart. */
static void save(const char *path, const char *text) {
    g_usleep(5000);
    assert_ok(file_write_text(path, text, &error));
}

/* Within one save of one sheet, words have no order; so a second is spoken of once in it. */
static bool is_free(const char *text, Word word) {
    return !strstr(text, text_of("\ntake-%d,%d,", word.take + 1, word.second)) &&
           !strstr(text, text_of("\ntake-%d,%d.5", word.take + 1, word.second)) &&
           !strstr(text, text_of("\ntake-%d,%d.000,%d.000,", word.take + 1, word.second,
                                 word.second + 1));
}

static bool is_typed(const World *world, const char *sheet, Word word) {
    const char *text = contents_of(path_of(world, sheet));
    return strstr(text, text_of("\ntake-%d,%d,", word.take + 1, word.second)) ||
           strstr(text, text_of("\ntake-%d,%d.5,", word.take + 1, word.second));
}

static void type_segment(World *world) {
    Word word = draw_word(world);
    const char *path = path_of(world, "segments.csv"), *text = contents_of(path);
    if (!is_free(text, word) || is_typed(world, "marks.csv", word))
        return;
    save(path, text_of("%s%s", text, segment_line(word, world->account.names)));
    world->account = with_segment(world->account, word);
}

static void type_mark(World *world) {
    Word word = draw_word(world);
    const char *path = path_of(world, "marks.csv"), *text = contents_of(path);
    if (!is_free(text, word) || is_typed(world, "segments.csv", word))
        return;
    save(path, text_of("%s%s", text, mark_line(word, world->account.names)));
    world->account = with_mark(world->account, word);
}

static void delete_mark(World *world) {
    Word word = draw_word(world);
    const char *path = path_of(world, "marks.csv"), *text = contents_of(path);
    for (int i = 0; i < SECONDS && world->account.mark[word.take][word.second] == UNSAID; i++)
        word.second = i;
    int step = world->account.mark[word.take][word.second];
    const char *line = step == UNSAID ? NULL
                                      : text_of("take-%d,%d.500,%s\n", word.take + 1, word.second,
                                                world->account.names[step]);
    const char *at = line ? strstr(text, line) : NULL;
    if (!at || is_typed(world, "segments.csv", word))
        return;
    save(path, text_of("%.*s%s", (int)(at - text), text, at + strlen(line)));
    world->account.mark[word.take][word.second] = UNSAID;
}

static const char *with_note(World *world, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char **line = &lines[1 + pick(world, (int)g_strv_length(lines) - 2)];
    int commas = 0;
    for (const char *at = *line; *at; at++)
        commas += *at == ',';
    if (commas < 4)
        return text;
    const char *noted =
        text_of("%s%s<note %d>", *line, commas == 4 ? "," : "", world->account.notes++);
    g_free(*line);
    *line = g_strdup(noted);
    g_autofree char *rest = g_strjoinv("\n", lines + 1);
    return text_of("recording,start,end,step,confidence,notes\n%s", rest);
}

static void type_note(World *world) {
    const char *path = path_of(world, "segments.csv");
    save(path, with_note(world, contents_of(path)));
}

/* It is opened, a command changes a name and a guess, and it is saved with one row more. */
static void save_from_behind(World *world) {
    const char *path = path_of(world, "segments.csv"), *text = contents_of(path);
    Account before = world->account;
    rename_step(world);
    /* With the same guesses and names, it could not be told from an edit that takes a word back. */
    bool shows = false;
    for (int step = 0; step < STEPS; step++)
        shows |= before.names[step] != world->account.names[step] &&
                 strstr(text, text_of(",%s,", before.names[step]));
    if (!shows)
        return;
    Word said = {0, pick(world, SECONDS), pick(world, STEPS)};
    command(world, RELEARN,
            new_file(world, "recording,start,end,step",
                     text_of("%stake-1,14.%03d,15,background\n",
                             segment_line(said, world->account.names), world->files)),
            NULL, with_segment(world->account, said));
    Word word = draw_word(world);
    bool typing = is_free(text, word) && !is_typed(world, "marks.csv", word);
    save(path, text_of("%s%s", text, typing ? segment_line(word, before.names) : ""));
    world->account = typing ? with_segment(world->account, word) : world->account;
}

/* The same with procedure.json, in which a step gets a member more. */
static void save_manifest_from_behind(World *world) {
    const char *path = path_of(world, "procedure.json");
    g_autoptr(json_t) manifest = parse_json(contents_of(path));
    (pick(world, 2) ? rename_step : give_mark)(world);
    if (world->interrupted) /* such an update may then come undone */
        return;
    json_object_set_new(json_array_get(json_object_get(manifest, "steps"), pick(world, STEPS)),
                        text_of("member %d", world->account.members++), json_true());
    assert_ok(file_write_json(path, manifest, &error));
}

static const struct {
    const char *name;
    void (*make)(World *world);
} MOVE_KINDS[] = {
    {"give a segment", give_segment},
    {"give a mark", give_mark},
    {"learn as at first", learn_as_at_first},
    {"relearn", just_relearn},
    {"rename", rename_step},
    {"type a segment", type_segment},
    {"type a mark", type_mark},
    {"delete a mark", delete_mark},
    {"type a note", type_note},
    {"save from behind", save_from_behind},
    {"save the manifest from behind", save_manifest_from_behind},
};

static void play(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    World world = {random, scratch("procedure-%u", seed), .story = text_of("seed %u", seed),
                   .account.names = {"pick", "place", "turn"}};
    memset(world.account.segment, UNSAID, sizeof world.account.segment);
    memset(world.account.mark, UNSAID, sizeof world.account.mark);
    const char *lines = "";
    for (Word word = {0, 2, 0}; word.step < STEPS; word.step++, word.second += 5) {
        lines = text_of("%s%s", lines, mark_line(word, world.account.names));
        world.account = with_mark(world.account, word);
    }
    world.first_labels = new_file(&world, "recording,time,step", lines);
    learn_as_at_first(&world);
    for (int move = 0; move < MOVES; move++) {
        int kind = pick(&world, G_N_ELEMENTS(MOVE_KINDS));
        world.story = text_of("%s\n%s:", world.story, MOVE_KINDS[kind].name);
        MOVE_KINDS[kind].make(&world);
        const char *fault = fault_in(&world, &world.account);
        if (fault)
            stop_test(__FILE__, __LINE__, "%s, after\n%s", fault, world.story);
    }
}

TEST(any_sequence_of_edits_commands_and_interruptions_keeps_the_latest_word) {
    for (guint32 seed = 1; seed <= SEQUENCES; seed++)
        play(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sequence_of_edits_commands_and_interruptions_keeps_the_latest_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
