#include "backends/toolkit.h"

/* The toolkit's own come first, since another on the search path may be of a version that suits neither the
 * runtime nor the driver. */
bool toolkit_load(const char *const files[], const Symbol symbols[], Error *error) {
    static const char *const own[] = {TOOLKIT_LIBRARIES, NULL};
    static const char *const usual[] = {"/usr/local/cuda/lib64", "/usr/local/cuda/lib", NULL};
    static const char FIX[] = "install it, or add its folder to LD_LIBRARY_PATH";
    Error why = {0};
    return library_load_from(own, files, symbols, FIX, &why) ||
           library_load_from(usual, files, symbols, FIX, &(Error){0}) ||
           error_set(error, why.kind, "%s", why.text);
}
