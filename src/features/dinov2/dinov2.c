#include "features/backbone.h"

static char *checksum_new(const char *name, GError **error) {
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "%s is not built in; use --backbone basic",
                name);
    return NULL;
}

const BackboneKind *dinov2_backbone(void) {
    static const BackboneKind kind = {"dinov2-small", 224, 14, checksum_new};
    return &kind;
}
