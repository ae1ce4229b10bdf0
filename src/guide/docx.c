/* A .docx is a zip of XML parts (ECMA-376). The steps are the rows of one table, which keeps each
 * beside its picture and on one page. */
#include "guide/guide.h"

#include "base/temporary.h"
#include "guide/markup.h"

#include <string.h>
#include <zip.h>

extern const char asset_docx_styles_xml[], asset_docx_types_xml[];

#define SCHEMAS "http://schemas.openxmlformats.org/"
#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define RELATIONS_START                                                                            \
    DECLARATION "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">"
#define RELATION(id, type, target)                                                                 \
    "<Relationship Id=\"" id "\" Type=\"" SCHEMAS "officeDocument/2006/relationships/" type        \
    "\" Target=\"" target "\"/>"

/* In twentieths of a point. The page is A4, and its text also fits on Letter. */
enum { PAGE_WIDTH = 11906, PAGE_HEIGHT = 16838, MARGIN = 1134, PICTURE_BOX = 3800 };
enum { TABLE_WIDTH = PAGE_WIDTH - 2 * MARGIN, CELL_PADDING = 140 };
enum { DRAWING_UNITS = 635 }; /* in one of those */

static void append_run(GString *xml, bool bold, const char *text) {
    g_string_append(xml, bold ? "<w:r><w:rPr><w:b/></w:rPr>" : "<w:r>");
    markup_append(xml, "<w:t xml:space=\"preserve\">%s</w:t></w:r>", text);
}

/* label may be NULL, and without text there is no paragraph. */
static void append_paragraph(GString *xml, const char *style, const char *label, const char *text) {
    if (!text)
        return;
    g_string_append_printf(xml, "<w:p><w:pPr><w:pStyle w:val=\"%s\"/></w:pPr>", style);
    if (label)
        append_run(xml, true, label);
    append_run(xml, false, text);
    g_string_append(xml, "</w:p>");
}

static void append_picture(GString *xml, const GuideStep *step, int number) {
    double scale =
        (double)PICTURE_BOX * DRAWING_UNITS / MAX(step->picture.width, step->picture.height);
    long width = lround(step->picture.width * scale), height = lround(step->picture.height * scale);
    markup_append(
        xml,
        "<w:r><w:drawing><wp:inline distT=\"0\" distB=\"0\" distL=\"0\" distR=\"0\">"
        "<wp:extent cx=\"%ld\" cy=\"%ld\"/><wp:docPr id=\"%d\" name=\"Step %d\" descr=\"%s\"/>"
        "<a:graphic><a:graphicData uri=\"" SCHEMAS "drawingml/2006/picture\"><pic:pic>"
        "<pic:nvPicPr><pic:cNvPr id=\"%d\" name=\"Step %d\"/><pic:cNvPicPr/></pic:nvPicPr>"
        "<pic:blipFill><a:blip r:embed=\"picture%d\"/><a:stretch><a:fillRect/></a:stretch>"
        "</pic:blipFill><pic:spPr><a:xfrm><a:off x=\"0\" y=\"0\"/><a:ext cx=\"%ld\" cy=\"%ld\"/>"
        "</a:xfrm><a:prstGeom prst=\"rect\"><a:avLst/></a:prstGeom></pic:spPr>"
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>",
        width, height, number, number, step->step->name, number, number, number, width, height);
}

static void append_step(GString *xml, const GuideStep *step, int number, bool pictures) {
    g_autofree char *heading = g_strdup_printf("%d. %s", number, step->step->name);
    const char *description = step->step->notes.description;
    g_auto(GStrv) lines = g_strsplit(description ? description : "", "\n", -1);
    g_string_append(xml, "<w:tr><w:trPr><w:cantSplit/></w:trPr><w:tc>");
    append_paragraph(xml, "Heading1", NULL, heading);
    for (char **line = lines; *line; line++)
        append_paragraph(xml, "Normal", NULL, *line);
    append_paragraph(xml, "Fact", GUIDE_TIME ": ", step->time);
    append_paragraph(xml, "Fact", GUIDE_BEFORE ": ", step->before);
    append_paragraph(xml, "Fact", GUIDE_REMARKS ": ", step->remarks);
    if (pictures) {
        g_string_append(xml, "</w:tc><w:tc><w:p><w:pPr><w:spacing w:after=\"0\"/>"
                             "<w:jc w:val=\"right\"/></w:pPr>");
        if (step->picture.jpeg)
            append_picture(xml, step, number);
        g_string_append(xml, "</w:p>");
    }
    g_string_append(xml, "</w:tc></w:tr>\n");
}

static void append_table(GString *xml, const Guide *guide) {
    bool pictures = false;
    for (int i = 0; i < guide->count; i++)
        pictures |= guide->steps[i].picture.jpeg != NULL;
    int beside = pictures ? PICTURE_BOX + 2 * CELL_PADDING : 0;
    g_string_append_printf(
        xml,
        "<w:tbl><w:tblPr><w:tblW w:w=\"%1$d\" w:type=\"dxa\"/><w:tblBorders>"
        "<w:top w:val=\"single\" w:sz=\"4\" w:color=\"B0ADA5\"/>"
        "<w:insideH w:val=\"single\" w:sz=\"4\" w:color=\"B0ADA5\"/></w:tblBorders>"
        "<w:tblLayout w:type=\"fixed\"/><w:tblCellMar><w:top w:w=\"%2$d\" w:type=\"dxa\"/>"
        "<w:left w:w=\"0\" w:type=\"dxa\"/><w:bottom w:w=\"%2$d\" w:type=\"dxa\"/>"
        "<w:right w:w=\"0\" w:type=\"dxa\"/></w:tblCellMar></w:tblPr>"
        "<w:tblGrid><w:gridCol w:w=\"%3$d\"/>",
        TABLE_WIDTH, CELL_PADDING, TABLE_WIDTH - beside);
    if (pictures)
        g_string_append_printf(xml, "<w:gridCol w:w=\"%d\"/>", beside);
    g_string_append(xml, "</w:tblGrid>\n");
    for (int i = 0; i < guide->count; i++)
        append_step(xml, &guide->steps[i], i + 1, pictures);
    g_string_append(xml, "</w:tbl>");
}

static char *document_new(const Guide *guide) {
    GString *xml =
        g_string_new(DECLARATION "<w:document xmlns:w=\"" SCHEMAS "wordprocessingml/2006/main\""
                                 " xmlns:r=\"" SCHEMAS "officeDocument/2006/relationships\""
                                 " xmlns:wp=\"" SCHEMAS "drawingml/2006/wordprocessingDrawing\""
                                 " xmlns:a=\"" SCHEMAS "drawingml/2006/main\""
                                 " xmlns:pic=\"" SCHEMAS "drawingml/2006/picture\"><w:body>\n");
    append_paragraph(xml, "Title", NULL, guide->title);
    append_paragraph(xml, "Subtitle", NULL, guide->summary);
    if (guide->count)
        append_table(xml, guide);
    g_string_append_printf(xml,
                           "<w:p/><w:sectPr><w:pgSz w:w=\"%1$d\" w:h=\"%2$d\"/><w:pgMar "
                           "w:top=\"%3$d\" w:right=\"%3$d\" w:bottom=\"%3$d\" w:left=\"%3$d\" "
                           "w:header=\"0\" w:footer=\"0\" w:gutter=\"0\"/></w:sectPr>"
                           "</w:body></w:document>\n",
                           PAGE_WIDTH, PAGE_HEIGHT, MARGIN);
    return g_string_free(xml, false);
}

static char *relations_new(const Guide *guide) {
    GString *xml = g_string_new(RELATIONS_START RELATION("styles", "styles", "styles.xml"));
    for (int i = 0; i < guide->count; i++)
        if (guide->steps[i].picture.jpeg)
            g_string_append_printf(xml, RELATION("picture%1$d", "image", "media/%1$d.jpg"), i + 1);
    return g_string_free(g_string_append(xml, "</Relationships>"), false);
}

/* The data must last until the archive is closed. The date is fixed, so that the bytes are too. */
static bool add_part(zip_t *archive, const char *name, const void *data, size_t size) {
    enum { JANUARY_FIRST_1980 = 1 << 5 | 1 };
    zip_source_t *source = zip_source_buffer(archive, data, size, 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_file_set_dostime(archive, index, 0, JANUARY_FIRST_1980, 0) == 0;
}

static bool write_parts(zip_t *archive, const Guide *guide) {
    g_autofree char *document = document_new(guide), *relations = relations_new(guide);
    const char *const parts[][2] = {
        {"[Content_Types].xml", asset_docx_types_xml},
        {"_rels/.rels", RELATIONS_START RELATION("document", "officeDocument",
                                                 "word/document.xml") "</Relationships>"},
        {"word/document.xml", document},
        {"word/_rels/document.xml.rels", relations},
        {"word/styles.xml", asset_docx_styles_xml},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!add_part(archive, parts[i][0], parts[i][1], strlen(parts[i][1])))
            return false;
    for (int i = 0; i < guide->count; i++) {
        GBytes *jpeg = guide->steps[i].picture.jpeg;
        g_autofree char *name = g_strdup_printf("word/media/%d.jpg", i + 1);
        if (jpeg && !add_part(archive, name, g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg)))
            return false;
    }
    return zip_close(archive) == 0;
}

GBytes *guide_to_docx(const Guide *guide, GError **error) {
    g_auto(Temporary) file = {0};
    if (!temporary_make(&file, error))
        return NULL;
    zip_t *archive = zip_open(file.path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    if (archive && write_parts(archive, guide))
        return temporary_read(&file, error);
    g_set_error(error, STEPWISE_ERROR, ERROR_IO,
                "cannot make the .docx (%s); free some space in %s",
                archive ? zip_strerror(archive) : "it does not open", g_get_tmp_dir());
    zip_discard(archive);
    return NULL;
}
