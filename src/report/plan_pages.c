#include "report/page_data.h"
#include "report/pages.h"

extern const char asset_plan_js[], asset_walk_js[];

/* Of a procedure made from labels alone, only the name and the times are known. */
static json_t *example_new(const Page *page, const json_t *example) {
    const char *name = json_get_text(example, "recording");
    double start = json_get_number(example, "start"), end = json_get_number(example, "end");
    const Recording *recording = page_recording(page, name);
    if (recording)
        return page_stretch(page, recording, start, end);
    json_t *named =
        json_pack("{s{ss} sf sf}", "recording", "name", name, "start", start, "end", end);
    return named ? named : json_null();
}

static json_t *storyboard_new(Page *page, const json_t *plan) {
    const json_t *steps = json_object_get(plan, "steps");
    json_t *examples = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++) {
        /* A planner that was trained on labels knows steps that the graph lacks. */
        page_step(page, json_string_value(json_array_get(steps, i)));
        json_array_append_new(
            examples, example_new(page, json_array_get(json_object_get(plan, "examples"), i)));
    }
    json_t *storyboard = json_deep_copy(plan);
    json_object_set_new(storyboard, "examples", examples);
    return storyboard;
}

bool plan_page_write(const char *path, const Procedure *procedure, const json_t *result,
                     Moment start, Moment goal, GError **error) {
    g_auto(Page) page = page_begin(path, procedure);
    const json_t *plans = json_object_get(result, "plans");
    json_t *storyboards = json_array();
    for (size_t i = 0; i < json_array_size(plans); i++)
        json_array_append_new(storyboards, storyboard_new(&page, json_array_get(plans, i)));
    page_put(&page, "plans", storyboards);
    if (json_object_get(result, "done"))
        page_put(&page, "done", json_incref(json_object_get(result, "done")));
    page_put(&page, "warnings", json_incref(json_object_get(result, "warnings")));
    page_put(&page, "start", page_moment(&page, start));
    page_put(&page, "goal", page_moment(&page, goal));
    const char *const scripts[] = {asset_plan_js, NULL};
    return page_write(&page,
                      json_object_get(result, "done") ? "What is left to do"
                                                      : "From the start to the goal",
                      scripts, error);
}

bool walk_page_write(const char *path, const Procedure *procedure, const Moment *moments, int count,
                     GError **error) {
    g_auto(Page) page = page_begin(path, procedure);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, page_moment(&page, moments[i]));
    page_put(&page, "moments", list);
    const char *const scripts[] = {asset_walk_js, NULL};
    return page_write(&page, "Walk-through", scripts, error);
}
