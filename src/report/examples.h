/* The pictures that stand for each step. */
#pragma once

#include "report/page.h"

/* Gives each of the page's steps up to `most` "examples" from the procedure's segments, each from
 * another recording. */
void page_add_examples(Page *page, int most);
