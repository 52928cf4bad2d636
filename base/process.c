#include "base/process.h"

#include "base/interrupt.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, GRACE_MS = 100 };

/* No handler sees SIGKILL. So the program joins the process group of a watchdog, which listens to a pipe that
 * only we hold open. That brings the program's id. At the pipe's end, at any more from it, or at the time
 * limit, the watchdog ends the group. */
static pid_t watchdog;
static int lifeline;

static _Noreturn void watch(const int ends[2], int limit_ms) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    /* Our files' locks must not outlive us. */
    for (int descriptor = 0; descriptor < ends[0]; descriptor++)
        close(descriptor);
    close(ends[1]);
    pid_t child = 0;
    if (setpgid(0, 0) != 0)
        _exit(1);
    if (read(ends[0], &child, sizeof child) == sizeof child)
        poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, limit_ms);
    for (int last = 0; last < 2; last++) {
        /* A wrapper such as `timeout` starts a group of its own. */
        kill(-child, last ? SIGKILL : SIGTERM);
        kill(0, last ? SIGKILL : SIGTERM);
        poll(NULL, 0, GRACE_MS);
    }
    _exit(0);
}

static void watchdog_stop(void) {
    interrupt_alert(-1);
    kill(watchdog, SIGKILL);
    waitpid(watchdog, NULL, 0);
    close(lifeline);
}

/* Each of these returns 0 or an errno value. */

static int fill_stream(int stream, const char *text) {
    for (size_t done = 0, length = strlen(text); done < length;) {
        ssize_t count = pwrite(stream, text + done, length - done, (off_t)done);
        if (count < 0)
            return errno;
        done += (size_t)count;
    }
    return 0;
}

static int read_stream(int stream, Text *text) {
    char block[1 << 14];
    ssize_t count;
    while ((count = pread(stream, block, sizeof block, (off_t)text->length)) > 0)
        text_append_bytes(text, block, (size_t)count);
    return count < 0 ? errno : 0;
}

static int watchdog_start(int limit_ms) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    watchdog = fork();
    if (watchdog == 0)
        watch(ends, limit_ms);
    int cause = watchdog < 0 ? errno : 0;
    close(ends[0]);
    if (cause) {
        close(ends[1]);
        return cause;
    }
    setpgid(watchdog, watchdog);
    lifeline = ends[1];
    return 0;
}

static int spawn(const char *const arguments[], const int streams[STREAMS], pid_t *child) {
    /* Outside the terminal's own group, these would stop a program that used it, and we would wait for ever.
     */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTTIN);
    sigaddset(&blocked, SIGTTOU);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes, watchdog);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = 0;
    for (int i = 0; i < STREAMS && !cause; i++)
        cause = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!cause)
        cause = posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int spawn_and_wait(const char *const arguments[], const int streams[STREAMS], int limit_ms,
                          ProcessResult *result) {
    double start_ns = system_now_ns();
    int cause = watchdog_start(limit_ms), ending = 0;
    if (cause)
        return cause;
    pid_t child = 0;
    cause = spawn(arguments, streams, &child);
    if (!cause && write(lifeline, &child, sizeof child) < 0)
        cause = errno;
    interrupt_alert(lifeline);
    while (!cause && waitpid(child, &ending, 0) < 0)
        cause = errno == EINTR ? 0 : errno;
    result->has_timed_out = limit_ms >= 0 && system_now_ns() - start_ns >= 1e6 * limit_ms;
    /* The watchdog may still be ending the program's children. */
    if (result->has_timed_out || interrupt_is_noted())
        waitid(P_PID, (id_t)watchdog, &(siginfo_t){0}, WEXITED | WNOWAIT);
    watchdog_stop();
    result->status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
    return cause;
}

bool process_run(const char *const arguments[], const char *input, ProcessResult *result, Error *error) {
    return process_run_within(0, arguments, input, result, error);
}

bool process_run_within(double limit_ns, const char *const arguments[], const char *input,
                        ProcessResult *result, Error *error) {
    *result = (ProcessResult){0};
    int limit_ms = limit_ns > 0 ? (int)fmin(ceil(limit_ns / 1e6), INT_MAX) : -1;
    /* Files in memory, unlike pipes, cannot deadlock or raise SIGPIPE. */
    int streams[STREAMS], cause = 0;
    for (int i = 0; i < STREAMS; i++)
        if ((streams[i] = memfd_create("process", MFD_CLOEXEC)) < 0)
            cause = errno;
    if (!cause)
        cause = fill_stream(streams[STDIN_FILENO], input);
    /* Where we can, we outlast the program, so that whoever ended us finds the device free. */
    interrupt_hold();
    if (!cause)
        cause = spawn_and_wait(arguments, streams, limit_ms, result);
    interrupt_release();
    if (!cause)
        cause = read_stream(streams[STDOUT_FILENO], &result->output);
    if (!cause)
        cause = read_stream(streams[STDERR_FILENO], &result->errors);
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return !cause || error_set(error, cause == ENOENT ? ERROR_LIMIT : ERROR_SYSTEM, "cannot run %s: %s",
                               arguments[0], strerror(cause));
}

void process_result_free(ProcessResult *result) {
    text_free(&result->output);
    text_free(&result->errors);
}

Text process_find(const char *program) {
    Text path = {0};
    const char *search = getenv("PATH");
    if (strchr(program, '/')) {
        text_append(&path, "%s", program);
        return path;
    }
    Words folders = {0};
    words_split(&folders, search ? search : "/bin:/usr/bin", ':');
    for (size_t i = 0; i < folders.count && !path.length; i++) {
        text_append(&path, "%s/%s", *folders.items[i] ? folders.items[i] : ".", program);
        if (access(path.data, X_OK) != 0)
            text_free(&path);
    }
    words_free(&folders);
    return path;
}
