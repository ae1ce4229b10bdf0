#include "report/examples.h"

#include "report/page_data.h"

typedef struct {
    const Recording *recording;
    const Segment *segment;
} Example;

/* A recording is represented by its longest segment of the step that has a picture. */
static void offer(GArray *examples, Example example) {
    if (!thumbnail_within(example.recording, example.segment->start, example.segment->end))
        return;
    Example *last = examples->len ? &g_array_index(examples, Example, examples->len - 1) : NULL;
    if (!last || last->recording != example.recording)
        g_array_append_val(examples, example);
    else if (example.segment->end - example.segment->start >
             last->segment->end - last->segment->start)
        *last = example;
}

/* Evenly spaced through the recordings and not the best few, so that the pictures are a fair
 * sample of what the step holds. */
static void add_spaced(Page *page, int step, const GArray *examples, int most) {
    json_t *list = json_object_get(json_array_get(page->steps, step), "examples");
    size_t count = MIN(examples->len, (guint)most);
    for (size_t i = 0; i < count; i++) {
        Example example = g_array_index(examples, Example, i * examples->len / count);
        json_array_append_new(list, page_stretch(page, example.recording, example.segment->start,
                                                 example.segment->end));
    }
}

void page_add_examples(Page *page, int most) {
    g_autoptr(GPtrArray) by_step = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (SegmentRun run = {0}; segments_next_run(page->procedure->segments, &run);) {
        const Recording *recording = page_recording(page, run.rows[0].recording);
        for (const Segment *row = run.rows; recording && row < run.rows + run.count; row++) {
            if (segment_is_background(row))
                continue;
            int step = page_step(page, row->step);
            while ((int)by_step->len <= step)
                g_ptr_array_add(by_step, g_array_new(false, false, sizeof(Example)));
            offer(by_step->pdata[step], (Example){recording, row});
        }
    }
    for (int step = 0; step < (int)by_step->len; step++)
        add_spaced(page, step, by_step->pdata[step], most);
}
