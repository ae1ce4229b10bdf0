#include "eval/steps.h"

#include "eval/timeline.h"

enum { DECIMALS = 8 };

static bool nothing_to_score(GError **error) {
    return fail(error, ERROR_INPUT, "the true segments cover no time; check their starts and ends");
}

static double class_iou(const Confusion *confusion, int found, int real) {
    double shared = confusion_at(confusion, found, real);
    return shared > 0 ? shared / (confusion->of_found[found] + confusion->of_real[real] - shared)
                      : 0;
}

/* The true stretches that are some predicted one's best fit, with at least that IoU. */
static int count_hits(const GArray *predicted, const GArray *truth, const int *meaning,
                      double least) {
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    const Stretch *from = (const Stretch *)truth->data;
    for (guint i = 0, first = 0; i < predicted->len; i++) {
        Stretch a = g_array_index(predicted, Stretch, i);
        while (first < truth->len && from[first].end <= a.start)
            first++;
        const Stretch *best = NULL;
        double best_fit = least;
        for (guint j = first; j < truth->len && from[j].start < a.end; j++) {
            Stretch b = from[j];
            double fit = stretch_overlap(a, b) / (fmax(a.end, b.end) - fmin(a.start, b.start));
            if (b.class == meaning[a.class] && fit >= best_fit) {
                best = &from[j];
                best_fit = fit;
            }
        }
        if (best)
            g_hash_table_add(taken, (Stretch *)best);
    }
    return (int)g_hash_table_size(taken);
}

static double segment_f1(const GPtrArray *predicted, const GPtrArray *truth, const int *meaning,
                         double least) {
    double hits = 0, stretches = 0;
    for (guint i = 0; i < truth->len; i++) {
        const GArray *ours = predicted->pdata[i], *theirs = truth->pdata[i];
        hits += count_hits(ours, theirs, meaning, least);
        stretches += ours->len + theirs->len;
    }
    return 2 * hits / stretches;
}

static void set_percent(json_t *scores, const char *name, double share) {
    json_object_set_new(scores, name, json_rounded(100 * share, DECIMALS));
}

/* Adds "steps" and "matching". A matched pair that shares no time means nothing, and is left out.
 */
static void describe_classes(json_t *scores, const Confusion *confusion, const Classes *found,
                             const Classes *real, bool by_name) {
    json_t *steps = json_array(), *matching = json_object();
    for (int j = 0; j < confusion->real; j++)
        json_array_append_new(steps, json_pack("{ss sn so sf}", "name", real->names->pdata[j],
                                               "predicted", "seconds",
                                               json_rounded(confusion->of_real[j], 3), "iou", 0.0));
    for (int i = 0; i < confusion->found; i++) {
        int j = confusion->meaning[i];
        bool matched = j >= 0 && (by_name || confusion_at(confusion, i, j) > 0);
        json_object_set_new(matching, found->names->pdata[i],
                            json_text(matched ? real->names->pdata[j] : NULL));
        if (matched) {
            json_object_set_new(json_array_get(steps, j), "predicted",
                                json_string(found->names->pdata[i]));
            set_percent(json_array_get(steps, j), "iou", class_iou(confusion, i, j));
        }
    }
    json_object_set_new(scores, "steps", steps);
    json_object_set_new(scores, "matching", matching);
}

static json_t *frame_scores(const Confusion *confusion) {
    double right = 0, all = 0, iou = 0;
    for (int i = 0; i < confusion->found; i++) {
        int j = confusion->meaning[i];
        all += confusion->of_found[i];
        right += j >= 0 ? confusion_at(confusion, i, j) : 0;
        iou += j >= 0 ? class_iou(confusion, i, j) : 0;
    }
    json_t *scores = json_object();
    set_percent(scores, "mof", right / all);
    set_percent(scores, "miou", iou / confusion->real);
    return scores;
}

json_t *steps_score_task(const RunPair *pairs, int count, bool by_name, GError **error) {
    g_auto(Classes) found = classes_new(), real = classes_new();
    g_autoptr(GPtrArray) predicted = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) truth = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int i = 0; i < count; i++) {
        double first = pairs[i].truth.rows->start, last = segment_run_end(pairs[i].truth);
        g_ptr_array_add(predicted, timeline_new(pairs[i].predicted, first, last, &found));
        g_ptr_array_add(truth, timeline_new(pairs[i].truth, first, last, &real));
    }
    g_auto(Confusion) confusion = {0};
    if ((real.names->len == 0 && !nothing_to_score(error)) ||
        !confusion_alloc(&confusion, &found, &real, error))
        return NULL;
    for (int i = 0; i < count; i++)
        confusion_add(&confusion, predicted->pdata[i], truth->pdata[i]);
    if (by_name) {
        for (int i = 0; i < confusion.found; i++)
            confusion.meaning[i] = classes_find(&real, found.names->pdata[i]);
    } else if (!confusion_match(&confusion, error)) {
        return NULL;
    }
    json_t *scores = frame_scores(&confusion);
    set_percent(scores, "f1_10", segment_f1(predicted, truth, confusion.meaning, 0.1));
    set_percent(scores, "f1_25", segment_f1(predicted, truth, confusion.meaning, 0.25));
    set_percent(scores, "f1_50", segment_f1(predicted, truth, confusion.meaning, 0.5));
    describe_classes(scores, &confusion, &found, &real, by_name);
    return scores;
}

typedef struct {
    double precision, recall, f1, iou;
    int count;
} Sums;

static void add_share(Sums *sums, double shared, double found, double real) {
    sums->count++;
    if (shared <= 0)
        return;
    sums->precision += shared / found;
    sums->recall += shared / real;
    sums->iou += shared / (found + real - shared);
}

static Sums matched_shares(const Confusion *confusion, bool pooled) {
    Sums each = {0}, together = {0};
    double shared = 0, found = 0, real = 0;
    for (int i = 0; i < confusion->found; i++) {
        int j = confusion->meaning[i];
        if (j < 0)
            continue;
        add_share(&each, confusion_at(confusion, i, j), confusion->of_found[i],
                  confusion->of_real[j]);
        shared += confusion_at(confusion, i, j);
        found += confusion->of_found[i];
        real += confusion->of_real[j];
    }
    add_share(&together, shared, found, real);
    return pooled ? together : each;
}

/* The whole video counts here, and a prediction is the only sign of how long that is. */
static bool add_recording(Sums *total, RunPair pair, bool pooled, GError **error) {
    SegmentRun other = pair.predicted.count ? pair.predicted : pair.truth;
    double first = fmin(pair.truth.rows->start, other.rows->start);
    double last = fmax(segment_run_end(pair.truth), segment_run_end(other));
    g_auto(Classes) found = classes_new(), real = classes_new();
    g_autoptr(GArray) predicted = timeline_new(pair.predicted, first, last, &found);
    g_autoptr(GArray) truth = timeline_new(pair.truth, first, last, &real);
    if (truth->len == 0 || predicted->len == 0)
        return true;
    g_auto(Confusion) confusion = {0};
    if (!confusion_alloc(&confusion, &found, &real, error))
        return false;
    confusion_add(&confusion, predicted, truth);
    if (!confusion_match(&confusion, error))
        return false;
    Sums sums = matched_shares(&confusion, pooled);
    double precision = sums.precision / sums.count, recall = sums.recall / sums.count;
    total->precision += precision;
    total->recall += recall;
    total->f1 += recall > 0 ? 2 * precision * recall / (precision + recall) : 0;
    total->iou += sums.iou / sums.count;
    total->count++;
    return true;
}

json_t *steps_score_each(const RunPair *pairs, int count, bool pooled, GError **error) {
    Sums total = {0};
    for (int i = 0; i < count; i++)
        if (!add_recording(&total, pairs[i], pooled, error))
            return NULL;
    if (total.count == 0 && !nothing_to_score(error))
        return NULL;
    json_t *scores = json_object();
    set_percent(scores, "precision", total.precision / total.count);
    set_percent(scores, "recall", total.recall / total.count);
    set_percent(scores, "f1", total.f1 / total.count);
    set_percent(scores, "iou", total.iou / total.count);
    return scores;
}
