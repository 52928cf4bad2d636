#include "base/interrupt.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int holds, noted, alerted = -1;

static void end_if_free(void) {
    if (noted && !holds) {
        signal(noted, SIG_DFL);
        kill(getpid(), noted);
        _exit(128 + noted); /* the first process of a container is immune */
    }
}

static bool alert(void) {
    return noted && write(alerted, "", 1) == 1;
}

static void on_signal(int number) {
    int cause = errno;
    noted = number;
    alert();
    end_if_free();
    errno = cause;
}

void interrupt_start(void) {
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const struct sigaction ours = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(signals[i], &ours, NULL);
    }
}

void interrupt_hold(void) {
    holds++;
}

void interrupt_release(void) {
    holds--;
    end_if_free();
}

bool interrupt_is_noted(void) {
    return noted;
}

void interrupt_alert(int descriptor) {
    alerted = descriptor;
    alert();
}
