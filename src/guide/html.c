#include "guide/guide.h"

#include "guide/markup.h"

extern const char asset_guide_css[];

static void append_fact(GString *html, const char *label, const char *text) {
    if (text)
        markup_append(html, "<dt>%s</dt><dd>%s</dd>\n", label, text);
}

static void append_media(GString *html, const GuideStep *step) {
    if (!step->picture.jpeg)
        return;
    g_autofree char *picture = data_url_new("image/jpeg", step->picture.jpeg);
    markup_append(html, "<figure><img alt=\"%s\" width=\"%d\" height=\"%d\"", step->step->name,
                  step->picture.width, step->picture.height);
    g_string_append_printf(html, " src=\"%s\">\n", picture);
    if (step->clip) {
        g_autofree char *clip = data_url_new("video/mp4", step->clip);
        g_string_append_printf(html,
                               "<details><summary>Clip</summary><video controls loop muted "
                               "playsinline src=\"%s\"></video></details>\n",
                               clip);
    }
    g_string_append(html, "</figure>\n");
}

static void append_step(GString *html, const GuideStep *step, int number) {
    markup_append(html, "<section id=\"step-%d\">\n<div>\n<h2><b>%d</b> <span>%s</span></h2>\n",
                  number, number, step->step->name);
    if (step->step->notes.description)
        markup_append(html, "<p>%s</p>\n", step->step->notes.description);
    g_string_append(html, "<dl>\n");
    append_fact(html, GUIDE_TIME, step->time);
    append_fact(html, GUIDE_BEFORE, step->before);
    append_fact(html, GUIDE_REMARKS, step->remarks);
    g_string_append(html, "</dl>\n</div>\n");
    append_media(html, step);
    g_string_append(html, "</section>\n");
}

char *guide_to_html(const Guide *guide) {
    GString *html =
        g_string_new("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<link rel=\"icon\" href=\"data:,\">\n");
    markup_append(html, "<title>%s</title>\n", guide->title);
    g_string_append_printf(html, "<style>\n%s</style>\n", asset_guide_css);
    markup_append(html,
                  "<header>\n<small>Work instructions</small>\n<h1>%s</h1>\n<p>%s</p>\n<ol>\n",
                  guide->title, guide->summary);
    for (int i = 0; i < guide->count; i++)
        markup_append(html, "<li><a href=\"#step-%d\">%s</a></li>\n", i + 1,
                      guide->steps[i].step->name);
    g_string_append(html, "</ol>\n</header>\n<main>\n");
    for (int i = 0; i < guide->count; i++)
        append_step(html, &guide->steps[i], i + 1);
    g_string_append(html, "</main>\n</html>\n");
    return g_string_free(html, false);
}
