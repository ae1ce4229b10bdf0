/* One page in the making. C gathers its data as JSON, and the scripts in assets/ draw it. */
#pragma once

#include "media/moment.h"
#include "procedure/procedure.h"

typedef struct {
    const char *path;
    const Procedure *procedure; /* or NULL */
    json_t *data;               /* `data` in the scripts */
    json_t *steps;              /* data.steps: the procedure's, then any others that were met */
    json_t *step_indexes;       /* by name */
} Page;

/* It borrows both. */
Page page_begin(const char *path, const Procedure *procedure);
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Adds a member to its data, and takes the value. */
void page_put(Page *page, const char *key, json_t *value);

/* A step's index in data.steps, where it is added if need be. */
int page_step(Page *page, const char *name);

/* scripts are the page's own, to run after those that all pages share; NULL ends the list. */
bool page_write(const Page *page, const char *title, const char *const *scripts, GError **error);

/* Scripts that several pages use. */
extern const char asset_hover_js[], asset_timeline_js[];
#define TIMELINE_SCRIPTS asset_hover_js, asset_timeline_js
