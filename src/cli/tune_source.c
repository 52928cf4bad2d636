#include "src/cli/tune.h"

void tune_source(Session *session) {
    error_set(session->error, ERROR_USAGE, "to compare values of --define, use 'run'");
}
