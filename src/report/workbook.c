#include "report/workbook.h"

#ifdef STEPWISE_HAVE_XLSX

#include "base/temporary.h"
#include "report/workbook/book.h"

bool workbook_available(GError **error G_GNUC_UNUSED) {
    return true;
}

bool workbook_write(const char *path, const json_t *study, double takt, GError **error) {
    g_auto(Temporary) file = {0};
    g_auto(Book) book = {0};
    if (!temporary_make(&file, error) || !book_open(&book, file.path, study, takt, error))
        return false;
    summary_sheet_add(&book);
    cycles_sheet_add(&book);
    compare_sheet_add(&book);
    counted_sheet_add(&book);
    lxw_error status = workbook_close(g_steal_pointer(&book.file));
    if (status != LXW_NO_ERROR)
        return fail(error, ERROR_IO, "cannot write %s (%s); free some space in %s", path,
                    lxw_strerror(status), g_get_tmp_dir());
    return temporary_copy_to(&file, path, error);
}

#else

bool workbook_available(GError **error) {
    return fail(error, ERROR_USAGE,
                "this stepwise was built without libxlsxwriter, so it writes no .xlsx; install "
                "libxlsxwriter-dev and build it again, or write the time study as .csv");
}

bool workbook_write(const char *path G_GNUC_UNUSED, const json_t *study G_GNUC_UNUSED,
                    double takt G_GNUC_UNUSED, GError **error) {
    return workbook_available(error);
}

#endif
