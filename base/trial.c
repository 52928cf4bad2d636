#include "base/trial.h"

#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In memory that both processes share. */
typedef struct Report {
    bool came_back;
    Error error;
} Report;

/* A library that calls exit() must not flush the program's files a second time. */
static void leave_at_once(void) {
    _exit(EXIT_FAILURE);
}

static void become_copy(pid_t parent, int messages) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || atexit(leave_at_once) != 0)
        leave_at_once();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(messages, STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        signal(crashes[i], SIG_DFL);
}

/* It never blocks, since a process that is stuck inside a kernel driver cannot even be killed. */
static bool ends_within(pid_t child, double seconds, int *ending) {
    double deadline_ns = system_now_ns() + seconds * 1e9;
    while (waitpid(child, ending, WNOHANG) == 0) {
        if (system_now_ns() > deadline_ns)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    return true;
}

static void report_crash(const char *subject, int ending, int messages, Error *error) {
    char tail[300];
    off_t length = lseek(messages, 0, SEEK_END), size = sizeof tail;
    ssize_t count = pread(messages, tail, sizeof tail, length > size ? length - size : 0);
    Text said = {0};
    text_append_bytes(&said, tail, count > 0 ? (size_t)count : 0);
    error_set(error, ERROR_LIMIT, "%s crashes as it starts%s (%s: %s)", subject, memory_limit_label().text,
              WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exits", text_last_line(&said));
    text_free(&said);
}

static bool await(const char *subject, pid_t child, const Report *report, int messages, double seconds,
                  Error *error) {
    const char *chosen = getenv("GPUBENCH_DRIVER_TIMEOUT");
    seconds = chosen && strtod(chosen, NULL) > 0 ? strtod(chosen, NULL) : seconds;
    int ending = 0;
    bool has_ended = ends_within(child, seconds, &ending);
    if (!has_ended) {
        kill(child, SIGKILL);
        ends_within(child, 1, &ending);
    }
    if (report->came_back)
        error_set(error, report->error.kind, "%s", report->error.text);
    else if (has_ended)
        report_crash(subject, ending, messages, error);
    else
        error_set(error, ERROR_LIMIT,
                  "%s hangs as it starts%s (no answer in %g s, or GPUBENCH_DRIVER_TIMEOUT)", subject,
                  memory_limit_label().text, seconds);
    return report->came_back;
}

bool trial_run(const char *subject, TrialWork *work, const void *context, double seconds, Error *error) {
    Report *report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED)
        return true;
    int messages = memfd_create("trial", MFD_CLOEXEC);
    pid_t parent = getpid(), child = messages < 0 ? -1 : fork();
    if (child == 0) {
        become_copy(parent, messages);
        work(context, &report->error);
        report->came_back = true;
        _exit(EXIT_SUCCESS);
    }
    bool came_back = child < 0 || await(subject, child, report, messages, seconds, error);
    if (messages >= 0)
        close(messages);
    munmap(report, sizeof *report);
    return came_back;
}
