#include "src/records/query/catalogue.h"

static Catalogue installed;

void catalogue_install(Catalogue catalogue) {
    installed = catalogue;
}

Rung catalogue_rung(const Row *row) {
    return installed.rung ? installed.rung(row) : (Rung){""};
}

const char *catalogue_fallback(const Row *row, const char *key) {
    return installed.fallback ? installed.fallback(row, key) : "";
}
