#include "features/onnx/notes.h"

#include "base/files.h"

#include <string.h>

enum { LARGEST_SIDE = 4096 };

static char *own_path_new(const char *model) {
    return g_strdup_printf("%.*s.json", (int)(strlen(model) - strlen(".onnx")), model);
}

/* 0 when it is no whole number from 1 to most. */
static int count_in(const json_t *value, int most) {
    double number = json_number_value(value);
    return number >= 1 && number <= most && number == floor(number) ? (int)number : 0;
}

/* 224, {"height", "width"}, {"shortest_edge"}, or an array that ends with height and width. */
static FrameSize size_in(const json_t *value) {
    const json_t *edge = json_object_get(value, "shortest_edge");
    size_t count = json_array_size(value);
    const json_t *width =
        count >= 2 ? json_array_get(value, count - 1) : json_object_get(value, "width");
    const json_t *height =
        count >= 2 ? json_array_get(value, count - 2) : json_object_get(value, "height");
    if (!width || !height)
        width = height = edge ? edge : value;
    return (FrameSize){count_in(width, LARGEST_SIDE), count_in(height, LARGEST_SIDE)};
}

/* timm says the same under other names. */
static void rename_timms(json_t *object) {
    static const char *const names[][2] = {
        {"mean", "image_mean"}, {"std", "image_std"}, {"input_size", "size"}};
    json_t *timm = json_object_get(object, "pretrained_cfg");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        json_object_set(object, names[i][1], json_object_get(timm ? timm : object, names[i][0]));
}

/* Adds what is not known yet. */
static bool read_file(OnnxNotes *notes, const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(json_t) object = file_read_json(path, error);
    if (!object)
        return false;
    rename_timms(object);
    bool cropped = !json_is_false(json_object_get(object, "do_center_crop"));
    const char *const sizes[] = {cropped ? "crop_size" : "size", "size", "image_size"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !(notes->size.width && notes->size.height); i++)
        notes->size = size_in(json_object_get(object, sizes[i]));
    if (!notes->frames)
        notes->frames = count_in(json_object_get(object, "num_frames"), BACKBONE_LONGEST_CLIP);
    if (!notes->patch)
        notes->patch = count_in(json_object_get(object, "patch_size"), LARGEST_SIDE);
    if (!*notes->output && json_get_text(object, "output"))
        g_strlcpy(notes->output, json_get_text(object, "output"), sizeof notes->output);
    bool scales = (json_object_get(object, "image_mean") && json_object_get(object, "image_std")) ||
                  json_is_false(json_object_get(object, "do_normalize"));
    if (notes->has_scale || !scales)
        return true;
    notes->has_scale = true;
    return pixel_scale_from_json(&notes->scale, object, path, error);
}

bool onnx_notes_read(OnnxNotes *notes, const char *model, GError **error) {
    static const char *const names[] = {"preprocessor_config.json",
                                        "video_preprocessor_config.json", "config.json"};
    *notes = (OnnxNotes){0};
    g_autofree char *own = own_path_new(model);
    g_autofree char *whole = g_canonicalize_filename(model, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autofree char *above = g_path_get_dirname(folder);
    /* On the Hub, the models lie in a folder below their descriptions. */
    const char *const folders[] = {folder, g_str_has_suffix(folder, "/onnx") ? above : NULL, NULL};
    bool read = read_file(notes, own, error);
    for (const char *const *place = folders; *place; place++)
        for (size_t i = 0; read && i < G_N_ELEMENTS(names); i++) {
            g_autofree char *path = g_build_filename(*place, names[i], NULL);
            read = read_file(notes, path, error);
        }
    return read;
}

bool onnx_notes_ask(const char *model, GError **error) {
    g_autofree char *own = own_path_new(model);
    return fail(error, ERROR_USAGE,
                "how does %s want its pixels? Put its preprocessor_config.json beside it, or write "
                "%s. For most models trained on ImageNet that is\n"
                "  {\"image_mean\": [0.485, 0.456, 0.406], \"image_std\": [0.229, 0.224, 0.225]}\n"
                "and for one that takes values from 0 to 1\n"
                "  {\"do_normalize\": false}",
                model, own);
}
