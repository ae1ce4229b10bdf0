#include "report/page.h"

#include "base/files.h"

extern const char asset_page_html[], asset_page_css[], asset_timeline_css[], asset_chart_css[],
    asset_dom_js[], asset_numbers_js[], asset_steps_js[], asset_player_js[];

static const char *const STYLES[] = {asset_page_css, asset_timeline_css, asset_chart_css, NULL};
static const char *const SCRIPTS[] = {asset_dom_js, asset_numbers_js, asset_steps_js,
                                      asset_player_js, NULL};

Page page_begin(const char *path, const Procedure *procedure) {
    Page page = {path, procedure, .step_indexes = json_object()};
    page.data = procedure ? task_graph_to_json(procedure->graph) : json_pack("{s[]}", "steps");
    page.steps = json_object_get(page.data, "steps");
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach(page.steps, index, step) {
        json_object_set_new(page.step_indexes, json_get_text(step, "name"),
                            json_integer((json_int_t)index));
        json_object_set_new(step, "examples", json_array());
    }
    return page;
}

void page_clear(Page *page) {
    json_decref(page->data);
    json_decref(page->step_indexes);
    *page = (Page){0};
}

void page_put(Page *page, const char *key, json_t *value) {
    json_object_set_new(page->data, key, value ? value : json_null());
}

int page_step(Page *page, const char *name) {
    json_t *known = json_object_get(page->step_indexes, name);
    if (known)
        return (int)json_integer_value(known);
    int index = (int)json_array_size(page->steps);
    json_object_set_new(page->step_indexes, name, json_integer(index));
    json_array_append_new(page->steps, json_pack("{ss s[]}", "name", name, "examples"));
    return index;
}

/* With no "<" in it, nothing that a user named can end the script element that holds the data. */
static int append_json(const char *part, size_t size, void *text) {
    for (size_t i = 0; i < size; i++) {
        if (part[i] == '<')
            g_string_append(text, "\\u003c");
        else
            g_string_append_c(text, part[i]);
    }
    return 0;
}

static void append_all(GString *text, const char *const *parts) {
    for (; *parts; parts++)
        g_string_append(g_string_append(text, *parts), "\n");
}

/* Appends the template from *rest up to its next {{slot}}, and moves past that. */
static void append_to_slot(GString *text, const char **rest, const char *slot) {
    const char *at = strstr(*rest, slot);
    g_string_append_len(text, *rest, at - *rest);
    *rest = at + strlen(slot);
}

bool page_write(const Page *page, const char *title, const char *const *scripts, GError **error) {
    g_autofree char *valid_title = g_utf8_make_valid(title, -1);
    g_autofree char *escaped_title = g_markup_escape_text(valid_title, -1);
    g_autoptr(GString) text = g_string_new("");
    const char *rest = asset_page_html;
    append_to_slot(text, &rest, "{{title}}");
    g_string_append(text, escaped_title);
    append_to_slot(text, &rest, "{{style}}");
    append_all(text, STYLES);
    append_to_slot(text, &rest, "{{data}}");
    if (json_dump_callback(page->data, append_json, text, JSON_COMPACT | JSON_DIGITS) != 0)
        return fail(error, ERROR_MEMORY, "cannot write %s: out of memory", page->path);
    append_to_slot(text, &rest, "{{script}}");
    append_all(text, SCRIPTS);
    append_all(text, scripts);
    g_string_append(text, rest);
    return file_write(page->path, text->str, text->len, error);
}
