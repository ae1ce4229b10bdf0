/* The segments of the levels of detail that a procedure has left, as tensors named "levels.*". */
#pragma once

#include "base/limits.h"
#include "learn/learn.h"
#include "learn/levels.h"
#include "procedure/procedure.h"

extern const char *const LEVEL_NAMES[LEVELS];

Level procedure_level(const Procedure *procedure);
bool procedure_set_level(Procedure *procedure, Level level, GError **error);
/* After a search, whose steps are the usual level. */
void procedure_forget_levels(Procedure *procedure);

typedef struct {
    Learned learned;          /* its states and labellings */
    int ids[LIMIT_STEPS];     /* of the step that each state was, or 0 */
    int numbers[LIMIT_STEPS]; /* in its made-up name, or 0 */
    bool unchanged;           /* the user has said nothing since, and added no recording */
} KeptLevel;

void kept_level_clear(KeptLevel *kept);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeptLevel, kept_level_clear)

/* The steps of one that is kept, or 0. */
int kept_level_steps(const Procedure *procedure, Level level);
bool kept_level_has(const Procedure *procedure, Level level, int id);
/* One above that of every step, at any level. */
int kept_levels_free_id(const Procedure *procedure);
/* The procedure's segments as they stand; its steps are the states. */
bool kept_level_present(KeptLevel *kept, const Procedure *procedure, GError **error);
bool kept_level_load(KeptLevel *kept, const Procedure *procedure, Level level, GError **error);
/* Where the usual level has other steps than before, the others are forgotten. */
bool kept_level_store(Procedure *procedure, Level level, const KeptLevel *kept, GError **error);
