/* libcurl with scoped cleanup, and the certificates to trust. */
#pragma once

#include "base/system.h"

#include <curl/curl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

/* The wheel's libcurl was built elsewhere, and does not know where this system keeps its
 * certificates. */
static inline CURL *curl_handle_new(void) {
    CURL *curl = curl_easy_init();
#ifdef STEPWISE_PORTABLE
    if (curl) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, system_certificates());
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
#endif
    return curl;
}
