/* The supervisor: starts workers one after another, listens to each, and finds out why it ended. */
#include "src/cli/isolation.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "src/cli/incidents.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* For a process to end. A driver can take seconds to give up a card that is busy. */
enum { ENDING_MS = 20000 };

typedef struct WorkerProcess {
    pid_t id;
    int socket;
    Briefing *briefing;
    bool has_ended, has_timed_out;
    int status; /* from waitpid */
} WorkerProcess;

typedef struct Supervisor {
    const Isolation *isolation;
    const CaseList *list;
    const Listener *listener;
    uint64_t list_hash;
    Position next;    /* the first case that has no result */
    size_t announced; /* how many groups the listener has heard of */
    Incidents incidents;
    WorkerProcess worker;
} Supervisor;

/* Returns 0 or an errno value. */
static int spawn(const Arguments *arguments, const Briefing *briefing, int memory, pid_t *id) {
    size_t count = 0;
    while (arguments->words[count])
        count++;
    const char **words = memory_new(count + 3, sizeof *words);
    words[0] = program_invocation_name;
    words[1] = arguments->command;
    memcpy(words + 2, arguments->words, count * sizeof *words);
    /* A descriptor that is copied onto itself stays open in the new program. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, memory, memory);
    posix_spawn_file_actions_adddup2(&actions, briefing->socket, briefing->socket);
    for (int i = 0; i < briefing->inputs.count; i++)
        posix_spawn_file_actions_adddup2(&actions, briefing->inputs.descriptors[i],
                                         briefing->inputs.descriptors[i]);
    setenv(WORKER_VARIABLE, label_printf("%d", memory).text, 1);
    int cause = posix_spawn(id, "/proc/self/exe", &actions, NULL, (char *const *)words, environ);
    unsetenv(WORKER_VARIABLE);
    posix_spawn_file_actions_destroy(&actions);
    free(words);
    return cause;
}

static void release_worker(const WorkerProcess *worker) {
    if (worker->socket >= 0)
        close(worker->socket);
    if (worker->briefing != MAP_FAILED)
        munmap(worker->briefing, sizeof *worker->briefing);
}

/* Release the worker whether or not this succeeds. */
static bool start_worker(Supervisor *supervisor, Error *error) {
    const Isolation *isolation = supervisor->isolation;
    WorkerProcess *worker = &supervisor->worker;
    *worker = (WorkerProcess){.socket = -1, .briefing = MAP_FAILED};
    int ends[2], memory = file_above_stderr(memfd_create("briefing", MFD_CLOEXEC)), cause;
    if (memory >= 0 && ftruncate(memory, sizeof(Briefing)) == 0)
        worker->briefing = mmap(NULL, sizeof(Briefing), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (worker->briefing != MAP_FAILED && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        worker->socket = file_above_stderr(ends[0]);
        *worker->briefing =
            (Briefing){getpid(),         file_above_stderr(ends[1]), isolation->inputs, supervisor->list_hash,
                       supervisor->next, isolation->is_saved};
        int other_end = worker->briefing->socket;
        cause = spawn(isolation->arguments, worker->briefing, memory, &worker->id);
        close(other_end);
    } else {
        cause = errno;
    }
    if (memory >= 0)
        close(memory);
    return !cause ||
           error_set(error, ERROR_SYSTEM, "cannot start a worker process: %s; --timeout=0 runs without one",
                     strerror(cause));
}

static bool has_ended(WorkerProcess *worker) {
    worker->has_ended = worker->has_ended || waitpid(worker->id, &worker->status, WNOHANG) != 0;
    return worker->has_ended;
}

/* It never blocks for long, since a process that is stuck inside a kernel driver cannot even be killed. */
static bool ends_within(WorkerProcess *worker, int milliseconds) {
    for (int waited = 0; waited < milliseconds && !has_ended(worker); waited++)
        poll(NULL, 0, 1);
    return has_ended(worker);
}

/* The group that the worker has begun, or NULL. */
static const Group *group_in_hand(const Supervisor *supervisor) {
    return supervisor->next.group < supervisor->announced ? &supervisor->list->groups[supervisor->next.group]
                                                          : NULL;
}

static const Case *case_in_hand(const Supervisor *supervisor) {
    const Group *group = group_in_hand(supervisor);
    size_t number = supervisor->worker.briefing->watch.case_number;
    return group && number && number <= group->case_count ? &group->cases[number - 1] : NULL;
}

static bool is_on_the_clock(const Supervisor *supervisor) {
    const Case *one = case_in_hand(supervisor);
    if (supervisor->worker.briefing->watch.is_filling)
        return true;
    return one && !supervisor->worker.briefing->watch.is_checking &&
           (supervisor->isolation->is_asked_for || (one->variant->flags & VARIANT_USER));
}

/* A ChannelWait. It counts its own naps and reads no clock, so time spent under Ctrl-Z is not charged. */
static bool await_worker(void *context) {
    Supervisor *supervisor = context;
    WorkerProcess *worker = &supervisor->worker;
    double timeout_ms = supervisor->isolation->timeout_ns / 1e6, stalled_ms = 0;
    int nap_ms = (int)fmin(ceil(timeout_ms / 10), 1000);
    while (!worker->has_timed_out) {
        uint64_t steps = worker->briefing->watch.steps;
        if (poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, nap_ms) > 0)
            return true;
        /* A process that it forked may hold the socket open. */
        if (has_ended(worker))
            return poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, 0) > 0;
        bool is_stalled = is_on_the_clock(supervisor) && worker->briefing->watch.steps == steps;
        stalled_ms = is_stalled ? stalled_ms + nap_ms : 0;
        worker->has_timed_out = stalled_ms >= timeout_ms;
    }
    return false;
}

static void begin_group(Supervisor *supervisor, Packet *reply) {
    const Listener *listener = supervisor->listener;
    const Group *group = &supervisor->list->groups[supervisor->next.group];
    if (!group_in_hand(supervisor))
        listener->starting(listener->context, group);
    supervisor->announced = supervisor->next.group + 1;
    for (size_t i = 0; i < group->case_count; i++) {
        Error failure = {0};
        incidents_bar(&supervisor->incidents, group, &group->cases[i], listener->gives_up, &failure);
        packet_put_error(reply, &failure);
    }
}

static void answer(Supervisor *supervisor, Header header, Packet *message, Error *error) {
    const Group *group = group_in_hand(supervisor);
    Position *next = &supervisor->next;
    Packet reply = {0};
    if (header.kind == MESSAGE_GROUP && next->group < supervisor->list->group_count) {
        begin_group(supervisor, &reply);
    } else if (header.kind == MESSAGE_RESULTS && group && header.count <= group->case_count - next->one) {
        supervisor->listener->results(supervisor->listener->context, group, next->one, message, error);
        if ((next->one += header.count) == group->case_count)
            *next = (Position){next->group + 1};
    } else {
        error_set(error, ERROR_SYSTEM, "the worker process sent a message that makes no sense");
    }
    if (error_ok(error))
        channel_send(supervisor->worker.socket, (Header){MESSAGE_REPLY}, &reply);
    packet_free(&reply);
}

/* Returns whether the worker came to its end in good order. */
static bool listen_to_worker(Supervisor *supervisor, Error *error) {
    for (bool is_heard = true; is_heard && error_ok(error);) {
        Header header;
        Packet message = {0};
        is_heard = channel_receive(supervisor->worker.socket, &header, &message, await_worker, supervisor);
        bool is_last = is_heard && header.kind == MESSAGE_END;
        if (is_last)
            packet_take_error(&message, error);
        else if (is_heard)
            answer(supervisor, header, &message, error);
        packet_free(&message);
        if (is_last)
            return true;
    }
    return false;
}

static void describe_cause(const Supervisor *supervisor, Text *cause) {
    const WorkerProcess *worker = &supervisor->worker;
    const Error *loss = &worker->briefing->watch.loss;
    if (worker->has_timed_out)
        text_append(cause,
                    "timed out: a call did not return in %g s (an endless loop, or try a larger --timeout)",
                    supervisor->isolation->timeout_ns / 1e9);
    else if (!error_ok(loss))
        text_append(cause, "killed the device's context: %.*s", (int)sizeof loss->text, loss->text);
    else
        incidents_describe_ending(cause, worker->status);
}

/* A case that is barred never runs, so each incident is a new one, and the workers come to an end. */
static bool is_barred(const Supervisor *supervisor, const Group *group, const Case *one) {
    Error failure = {0};
    incidents_bar(&supervisor->incidents, group, one, false, &failure);
    return !error_ok(&failure);
}

static void note_incident(Supervisor *supervisor, Error *error) {
    const WorkerProcess *worker = &supervisor->worker;
    const Group *group = group_in_hand(supervisor);
    const Case *one = case_in_hand(supervisor);
    /* The program's handler says that a streamed input shrank, and exits. */
    if (group && problem_is_streamed(&group->problem) && WIFSIGNALED(worker->status) &&
        WTERMSIG(worker->status) == SIGBUS)
        raise(SIGBUS);
    Text cause = {0};
    describe_cause(supervisor, &cause);
    if (group && worker->briefing->watch.is_filling) {
        error_set(error, ERROR_USAGE,
                  "at size %s, the reference of %s, or a function that makes its input, %s",
                  label_shape(worker->briefing->watch.shape).text, workload_file(group->problem.workload),
                  cause.data);
    } else if (group && one && !is_barred(supervisor, group, one)) {
        Label size = label_shape(worker->briefing->watch.shape);
        if (strcmp(size.text, label_shape(group->problem.shape).text) != 0)
            text_append(&cause, ", in a trial run at size %s", size.text);
        Incident *incident = MEMORY_APPEND(supervisor->incidents.items, supervisor->incidents.count);
        *incident = (Incident){group, one, worker->has_timed_out};
        error_set(&incident->failure, ERROR_SYSTEM, "%s", cause.data);
    } else {
        error_set(error, ERROR_SYSTEM, "outside any case, the worker process %s", cause.data);
    }
    text_free(&cause);
}

/* Returns whether another worker must follow. */
static bool follow_worker(Supervisor *supervisor, Error *error) {
    WorkerProcess *worker = &supervisor->worker;
    bool is_done = listen_to_worker(supervisor, error);
    bool is_ending = is_done || (error_ok(error) && !worker->has_timed_out);
    if (!ends_within(worker, is_ending ? ENDING_MS : 0))
        kill(worker->id, SIGKILL);
    if (!ends_within(worker, ENDING_MS))
        error_set(error, ERROR_SYSTEM, "worker process %ld cannot be ended; its device may need a reset",
                  (long)worker->id);
    if (!is_done && error_ok(error))
        note_incident(supervisor, error);
    return !is_done && error_ok(error);
}

void supervisor_run(const Isolation *isolation, const CaseList *list, const Listener *listener,
                    Error *error) {
    Supervisor supervisor = {isolation, list, listener, isolation_hash(list)};
    /* Where it is ignored, as a parent may leave it, a child's status is thrown away. */
    signal(SIGCHLD, SIG_DFL);
    threads_hand_on();
    for (bool goes_on = true; goes_on;) {
        goes_on = start_worker(&supervisor, error) && follow_worker(&supervisor, error);
        release_worker(&supervisor.worker);
    }
    free(supervisor.incidents.items);
}
