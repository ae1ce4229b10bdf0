/* Fills the cache with recordings' chunks, and reads them back. Threads, processes and machines all
 * share the work in one way: each claims a chunk that nobody has, decodes it and embeds it. */
#pragma once

#include "features/chunk.h"
#include "features/row_block.h"

typedef struct Sampler Sampler;

/* It borrows all four, and opens the backbone only when a chunk is missing. */
Sampler *sampler_new(const char *cache, const Recipe *recipe, const char *backbone, Job *job);
void sampler_free(Sampler *sampler);

/* faults[i] gets what is wrong with stretch i; the others are sampled all the same. */
bool sampler_fill(Sampler *sampler, const Stretch *stretches, int count, GError **faults,
                  GError **error);

/* The rows that this sampler made itself. */
int64_t sampler_made_rows(const Sampler *sampler);
/* Whether any sampler has met frames in this video that do not decode. */
bool sampler_met_damage(const Sampler *sampler, const Survey *survey);

/* These make again what is missing or damaged, and may be called from several threads. */
bool sampler_read_columns(Sampler *sampler, Stretch stretch, int *columns, GError **error);
bool sampler_scan_rows(Sampler *sampler, Stretch stretch, BlockVisitor visit, void *data,
                       GError **error);
/* Appends at most that many, evenly spread. */
bool sampler_read_thumbnails(Sampler *sampler, Stretch stretch, int most, GArray *thumbnails,
                             GError **error);
