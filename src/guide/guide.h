/* Work instructions: what they say, and a writer for each format. */
#pragma once

#include "guide/pictures.h"

typedef struct {
    const Step *step;
    char *time;    /* "4.2 s (mostly 3.8 s to 5.0 s)"; NULL when no recording has the step */
    char *before;  /* what must come before it: "stir (step 1); pour (step 2)", or NULL */
    char *remarks; /* "optional", or NULL */
    Still picture;
    GBytes *clip; /* an MP4, or NULL */
} GuideStep;

typedef struct {
    char *title;
    char *summary; /* a sentence on the whole task */
    GuideStep *steps;
    int count;
} Guide;

typedef struct {
    const char *title; /* NULL for the folder's name */
    bool clips;
} GuideOptions;

/* It borrows the procedure's steps. */
Guide *guide_new(const Procedure *procedure, GuideOptions options, Job *job, GError **error);
void guide_free(Guide *guide);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guide, guide_free)

/* The same in every format. */
#define GUIDE_TIME "Usual time"
#define GUIDE_BEFORE "Do first"
#define GUIDE_REMARKS "Note"

/* One file that needs no other, and no script. */
char *guide_to_html(const Guide *guide);

/* For guide.md, the pictures go into the folder guide-pictures beside it. */
bool guide_write_markdown(const Guide *guide, const char *path, GError **error);

/* Fails, saying what to install, in a build without libzip. */
GBytes *guide_to_docx(const Guide *guide, GError **error);
