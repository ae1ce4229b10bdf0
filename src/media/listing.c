#include "media/listing.h"

#include "base/system.h"
#include "media/picture_order.h"
#include "media/picture_series.h"
#include "media/tiff.h"

#include <libavformat/avformat.h>
#include <stdio.h>
#include <string.h>

static int compare_naturally(const void *a, const void *b) {
    return system_compare_numbered(*(char *const *)a, *(char *const *)b);
}

GPtrArray *listing_new(const char *folder, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(entries));)
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_naturally);
    return paths;
}

GPtrArray *listing_pictures_new(const char *folder, GError **error) {
    g_autoptr(GPtrArray) paths = listing_new(folder, error);
    if (!paths)
        return NULL;
    g_autoptr(GPtrArray) pictures = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        if (path_is_picture(paths->pdata[i]))
            g_ptr_array_add(pictures, g_steal_pointer(&paths->pdata[i]));
    pictures_keep_one_series(pictures, NULL);
    pictures_sort(pictures);
    if (pictures->len > 0)
        return g_steal_pointer(&pictures);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s holds no pictures; name a video, or a folder of numbered pictures", folder);
    return NULL;
}

bool path_holds_pictures(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) || tiff_page_count(path) > 1;
}

bool path_is_picture(const char *path) {
    return av_match_ext(path, "jpg,jpeg,jfif,png,bmp,tif,tiff,webp,ppm,pgm,pnm,pam,tga,jp2,jxl,"
                              "avif,heic,heif,exr,dpx");
}

bool path_is_video(const char *path) {
    return av_match_ext(path, "mp4,m4v,mov,qt,mkv,webm,avi,mpg,mpeg,m2v,mts,m2ts,wmv,asf,flv,3gp,"
                              "3g2,ogv,mxf,dv,vob,gif,y4m,h264,h265,hevc,ivf,mjpeg");
}

bool path_is_text(const char *path) {
    return av_match_ext(path, "txt,csv,tsv,dat");
}

bool path_is_by_product(const char *path) {
    return av_match_ext(path, "part,crdownload,tmp,bak,lrv,lrf");
}

bool path_is_foreign_array(const char *path) {
    return av_match_ext(path, "npz,pt,pth,pkl,pickle,h5,hdf5,mat,parquet,safetensors,xlsx");
}

bool file_is_text(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char head[1024];
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return size > 0 && !memchr(head, 0, size);
}
