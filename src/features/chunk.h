/* A chunk is a few rows of one recording, with their thumbnails: the unit of work, and an entry
 * in the cache. Its content depends on nothing but its key. */
#pragma once

#include "base/recording.h"
#include "features/recipe.h"
#include "features/survey.h"

enum { CHUNK_ROWS = BACKBONE_RUN };

/* One recording's samples. It borrows everything. */
typedef struct {
    const Recording *recording;
    const Survey *survey;
    const Recipe *recipe;
} Stretch;

int stretch_rows(Stretch stretch);

static inline int stretch_chunks(Stretch stretch) {
    return (stretch_rows(stretch) + CHUNK_ROWS - 1) / CHUNK_ROWS;
}

int chunk_rows(Stretch stretch, int chunk);
Hash chunk_key(Stretch stretch, int chunk);
/* That of the same chunk with motion, if this one has none; and otherwise without. */
Hash chunk_twin_key(Stretch stretch, int chunk);

/* Makes chunks on one thread. Going on to a later chunk of the same recording costs no seek. */
typedef struct ChunkMaker ChunkMaker;

ChunkMaker *chunk_maker_new(Stretch stretch, const Backbone *backbone, Job *job, GError **error);
void chunk_maker_free(ChunkMaker *maker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChunkMaker, chunk_maker_free)

/* A twin saves running the backbone; it may be NULL. */
GBytes *chunk_make(ChunkMaker *maker, int chunk, GBytes *twin, GError **error);
/* Whether some of the video did not decode. */
bool chunk_maker_met_damage(const ChunkMaker *maker);

bool chunk_read_rows(GBytes *bytes, Matrix *rows, GError **error);
/* Appends those of its thumbnails whose number in the recording is a multiple of stride. */
bool chunk_read_thumbnails(GBytes *bytes, Stretch stretch, int chunk, int stride,
                           GArray *thumbnails, GError **error);
int stretch_thumbnails(Stretch stretch);
