/* Files get decimal points whatever locale the host program has chosen. */
#pragma once

#include <glib.h>
#include <locale.h>

typedef struct {
    locale_t plain, before;
} PlainLocale;

/* `g_auto(PlainLocale) locale = plain_locale_enter();` holds for this thread, to the scope's end.
 */
static inline PlainLocale plain_locale_enter(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (PlainLocale){plain, uselocale(plain)};
}

static inline void plain_locale_leave(PlainLocale *locale) {
    uselocale(locale->before);
    freelocale(locale->plain);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlainLocale, plain_locale_leave)
