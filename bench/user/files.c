/* The files that the program carries for users, so that it needs no checkout and no installed header. */
#include "bench/user/user.h"

#include "bench/user/copies.h"
#include "bench/user/embedded.h"

#include <string.h>

const char *user_embedded_file(const char *name) {
    for (size_t i = 0; i < COUNT_OF(embedded_files); i++)
        if (strcmp(embedded_files[i].name, name) == 0)
            return embedded_files[i].text;
    return NULL;
}

const char *user_embedded_copy(const Workload *workload, const Variant *variant, Language language) {
    Label name = label_printf("%s/%s%s", workload->name, variant->name, user_extension(language));
    for (size_t i = 0; i < COUNT_OF(embedded_copies); i++)
        if (strcmp(embedded_copies[i].name, name.text) == 0)
            return embedded_copies[i].text;
    return NULL;
}
