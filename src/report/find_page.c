#include "report/page_data.h"
#include "report/pages.h"

extern const char asset_find_js[];

bool find_page_write(const char *path, const Procedure *procedure, Moment query,
                     const json_t *result, GError **error) {
    g_auto(Page) page = page_begin(path, procedure);
    json_t *matches = json_deep_copy(json_object_get(result, "matches"));
    size_t index = 0;
    json_t *match = NULL;
    json_array_foreach(matches, index, match) {
        Moment moment = {page_recording(&page, json_get_text(match, "recording")),
                         json_get_number(match, "time")};
        json_object_update_new(match, page_moment(&page, moment));
    }
    page_put(&page, "matches", matches);
    page_put(&page, "query", page_moment(&page, query));
    const char *const scripts[] = {asset_find_js, NULL};
    return page_write(&page, "Matching moments", scripts, error);
}
