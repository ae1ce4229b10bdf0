#include "guide/describe.h"

#include "guide/markup.h"
#include "guide/pictures.h"
#include "procedure/names.h"

#include <string.h>

enum { PICTURE_SIDE = 512 };
enum { LONGEST_NAME = 60, LONGEST_DESCRIPTION = 600 }; /* characters */

/* Spread over the most typical segment, so that the model sees what changes. */
static GArray *moments_new(const GArray *examples, int count) {
    GArray *moments = g_array_new(false, false, sizeof(Example));
    for (int i = 0; i < count && examples->len; i++) {
        Example example = g_array_index(examples, Example, 0);
        example.time = example.start + (example.end - example.start) * (i + 0.5) / count;
        g_array_append_val(moments, example);
    }
    return moments;
}

static char *prompt_new(const TaskGraph *graph, int index, const char *task, const json_t *taken) {
    const Step *step = task_graph_step(graph, index);
    GString *prompt = g_string_new("");
    g_string_printf(prompt, "These pictures show, in order, step %d of %d of a manual task. ",
                    index + 1, task_graph_size(graph));
    if (task)
        g_string_append_printf(prompt, "The task is: %s. ", task);
    if (!step_name_is_made_up(step->name))
        g_string_append_printf(prompt, "The step is known as \"%s\". ", step->name);
    for (size_t i = 0; i < json_array_size(taken); i++)
        g_string_append_printf(prompt, "%s\"%s\"%s", i ? "" : "The steps before it are ",
                               json_get_text(json_array_get(taken, i), "name"),
                               i + 1 < json_array_size(taken) ? ", " : ". ");
    g_string_append(
        prompt, "Write its entry in the work instructions, saying only what can be seen. "
                "Answer with a JSON object alone. Its \"name\" is a verb and its object, in two "
                "to four words. Its \"description\" is one or two sentences that tell a new "
                "worker what to do.");
    return g_string_free(prompt, false);
}

static bool add_pictures(json_t *content, const GArray *moments, Job *job, GError **error) {
    for (guint i = 0; i < moments->len; i++) {
        g_auto(Still) still = {0};
        if (!still_take(&still, g_array_index(moments, Example, i), PICTURE_SIDE, job, error))
            return false;
        g_autofree char *url = still.jpeg ? data_url_new("image/jpeg", still.jpeg) : NULL;
        if (url)
            json_array_append_new(
                content, json_pack("{ss s{ss}}", "type", "image_url", "image_url", "url", url));
    }
    return true;
}

/* A member of the answer on one line; NULL when it is missing, has no letter or is too long. */
static char *line_new(const json_t *answer, const char *key, int longest) {
    const char *text = json_get_text(answer, key);
    if (!text || !g_regex_match_simple("\\pL", text, 0, 0))
        return NULL;
    g_autoptr(GRegex) gaps = g_regex_new("[\\s\\p{Cc}]+", 0, 0, NULL);
    g_autofree char *line = g_strstrip(g_regex_replace_literal(gaps, text, -1, 0, " ", 0, NULL));
    return g_utf8_strlen(line, -1) <= longest ? g_steal_pointer(&line) : NULL;
}

static bool is_taken(const char *name, const TaskGraph *graph, int own, const json_t *suggested) {
    for (size_t i = 0; i < json_array_size(suggested); i++)
        if (g_str_equal(json_get_text(json_array_get(suggested, i), "name"), name))
            return true;
    int holder = task_graph_find(graph, name);
    return holder >= 0 && holder != own;
}

typedef struct {
    const TaskGraph *graph;
    const Endpoint *endpoint;
    const char *task;
    json_t *suggested; /* so far */
    Job *job;
} Asking;

static bool ask_of_step(const Asking *asking, int step, const GArray *moments, json_t *entry,
                        GError **error) {
    g_autoptr(json_t) content = json_array();
    if (!add_pictures(content, moments, asking->job, error))
        return false;
    g_autofree char *prompt = prompt_new(asking->graph, step, asking->task, asking->suggested);
    json_array_append_new(content, json_pack("{ss so}", "type", "text", "text", json_text(prompt)));
    g_autoptr(json_t) schema = json_pack(
        "{ss s{s{ss si} s{ss si}} s[ss] sb}", "type", "object", "properties", "name", "type",
        "string", "maxLength", LONGEST_NAME, "description", "type", "string", "maxLength",
        LONGEST_DESCRIPTION, "required", "name", "description", "additionalProperties", false);
    g_autoptr(json_t) answer = endpoint_ask(asking->endpoint, content, schema, asking->job, error);
    if (!answer)
        return false;
    g_autofree char *name = line_new(answer, "name", LONGEST_NAME);
    g_autofree char *description = line_new(answer, "description", LONGEST_DESCRIPTION);
    if (!name || !description)
        return fail(error, ERROR_NETWORK,
                    "%s gave no %s of 1 to %d characters for '%s'; try another --model",
                    asking->endpoint->shown, name ? "description" : "name",
                    name ? LONGEST_DESCRIPTION : LONGEST_NAME, json_get_text(entry, "step"));
    if (step_name_is_made_up(name) || g_ascii_strcasecmp(name, BACKGROUND) == 0)
        return fail(error, ERROR_NETWORK,
                    "%s called '%s' '%s', which is no name; try another --model",
                    asking->endpoint->shown, json_get_text(entry, "step"), name);
    /* Another step's name would merge the two. */
    g_autoptr(GString) own = g_string_new(name);
    for (int n = 2; is_taken(own->str, asking->graph, step, asking->suggested); n++)
        g_string_printf(own, "%s %d", name, n);
    json_object_update_new(entry,
                           json_pack("{ss ss}", "name", own->str, "description", description));
    return true;
}

static json_t *entry_new(const Step *step, const GArray *moments) {
    json_t *pictures = json_array();
    for (guint i = 0; i < moments->len; i++) {
        Example moment = g_array_index(moments, Example, i);
        json_array_append_new(pictures, json_pack("{ss so}", "recording", moment.recording->name,
                                                  "time", json_rounded(moment.time, 3)));
    }
    return json_pack("{si ss so}", "id", step->id, "step", step->name, "pictures", pictures);
}

static bool announce(const Procedure *procedure, const GPtrArray *examples,
                     const Endpoint *endpoint, DescribeOptions options, Job *job, GError **error) {
    int steps = 0;
    for (guint i = 0; i < examples->len; i++)
        steps += ((GArray *)examples->pdata[i])->len > 0;
    if (steps == 0)
        return fail(error, ERROR_USAGE,
                    "%s has no pictures of its steps; describe needs one learned from videos",
                    procedure->folder);
    job_note(job,
             "%s %d pictures (%d of each of %d steps, up to %d pixels a side) and the steps' "
             "names%s to %s, %s.",
             options.dry_run ? "Would send" : "Sending", steps * options.pictures, options.pictures,
             steps, PICTURE_SIDE, options.task ? ", with your --task," : "", endpoint->shown,
             endpoint->key ? "with the key in " API_KEY_VARIABLE : "without a key");
    return true;
}

json_t *describe_steps(const Procedure *procedure, const Endpoint *endpoint,
                       DescribeOptions options, Job *job, GError **error) {
    g_autoptr(GPtrArray) examples = typical_examples_new(procedure, error);
    if (!examples || !announce(procedure, examples, endpoint, options, job, error))
        return NULL;
    g_autoptr(json_t) suggested = json_array();
    Asking asking = {procedure->graph, endpoint, options.task, suggested, job};
    for (int step = 0; step < (int)examples->len; step++) {
        g_autoptr(GArray) moments = moments_new(examples->pdata[step], options.pictures);
        if (moments->len == 0)
            continue;
        g_autoptr(json_t) entry = entry_new(task_graph_step(procedure->graph, step), moments);
        if (!options.dry_run && (!job_progress(job, "Describing", step, examples->len, error) ||
                                 !ask_of_step(&asking, step, moments, entry, error)))
            return NULL;
        json_array_append(suggested, entry);
    }
    return json_pack("{sO}", "steps", suggested);
}
