/* Which part a process plays, and the worker's side of the conversation. */
#include "src/cli/isolation.h"

#include "base/random.h"
#include "src/measure/rows.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const double DEFAULT_TIMEOUT_NS = 60e9;

static Briefing *map_briefing(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_size != sizeof(Briefing))
        return NULL;
    Briefing *briefing = mmap(NULL, sizeof *briefing, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return briefing == MAP_FAILED ? NULL : briefing;
}

static void become_worker(Isolation *isolation, int descriptor, Error *error) {
    Briefing *briefing = isolation->briefing = map_briefing(descriptor);
    if (!briefing) {
        error_set(error, ERROR_USAGE, "%s is for gpubench's own use; unset it", WORKER_VARIABLE);
        return;
    }
    unsetenv(WORKER_VARIABLE);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != briefing->supervisor)
        _exit(ERROR_SYSTEM);
    prctl(PR_SET_NAME, "gpubench-worker");
    /* The supervisor tells a variant's bus error from that of an input that shrank. */
    signal(SIGBUS, SIG_DFL);
    isolation->inputs = briefing->inputs;
    isolation->inputs.replays = true;
    isolation->socket = briefing->socket;
    fcntl(isolation->socket, F_SETFD, FD_CLOEXEC);
    /* /dev/stdout must still lead there if that is where the answer goes. */
    const char *output = arguments_value(isolation->arguments, "output");
    if (!output || !file_is_open_as(output, STDOUT_FILENO))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    /* What a variant prints just before it crashes is what its author most wants to see. */
    setvbuf(stdout, NULL, _IONBF, 0);
}

void isolation_start(Isolation *isolation, const Arguments *arguments, Error *error) {
    *isolation = (Isolation){arguments, DEFAULT_TIMEOUT_NS, arguments_value(arguments, "timeout")};
    arguments_seconds(arguments, "timeout", &isolation->timeout_ns, error);
    const char *descriptor = getenv(WORKER_VARIABLE);
    if (arguments->ranks && isolation->is_asked_for)
        error_set(error, ERROR_USAGE, "--timeout does not work under MPI; use the launcher's time limit");
    if (arguments->ranks)
        isolation->timeout_ns = 0;
    else if (descriptor)
        become_worker(isolation, (int)strtol(descriptor, NULL, 10), error);
}

void isolation_keep_inputs(Isolation *isolation, const Selection *selection) {
    bool may_isolate = isolation->is_asked_for;
    for (size_t i = 0; i < selection->workload_count; i++)
        for (const Variant *variant = selection->workloads[i]->variants; variant->name; variant++)
            may_isolate |= (variant->flags & VARIANT_USER) != 0;
    if (may_isolate && isolation->timeout_ns > 0)
        file_use_copies(&isolation->inputs);
}

uint64_t isolation_hash(const CaseList *list) {
    uint64_t hash = 0;
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
        for (size_t i = 0; i < group->case_count; i++) {
            Label id = rows_id(group, &group->cases[i]);
            hash = random_hash(id.text, strlen(id.text), hash);
        }
    }
    return hash;
}

static bool has_user_variant(const CaseList *list) {
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++)
        for (size_t i = 0; i < group->case_count; i++)
            if (group->cases[i].variant->flags & VARIANT_USER)
                return true;
    return false;
}

Role isolation_role(const Isolation *isolation, const CaseList *list, Error *error) {
    file_use_copies(NULL);
    if (!isolation->briefing)
        return isolation->timeout_ns > 0 && (isolation->is_asked_for || has_user_variant(list))
                   ? ROLE_SUPERVISOR
                   : ROLE_ALONE;
    if (isolation_hash(list) != isolation->briefing->list_hash)
        error_set(error, ERROR_SYSTEM,
                  "the worker process finds other cases than the command did, so a device or an input has "
                  "changed during the run");
    return ROLE_WORKER;
}

/* Waits for the reply, so that the supervisor never prints during a sample. Frees the packet. */
static Packet tell(const Isolation *isolation, MessageKind kind, size_t count, Packet *packet) {
    Packet reply = {0};
    if (!channel_send(isolation->socket, (Header){kind, count}, packet) ||
        !channel_receive(isolation->socket, &(Header){0}, &reply, NULL, NULL))
        _exit(ERROR_SYSTEM);
    packet_free(packet);
    return reply;
}

void isolation_begin_group(const Isolation *isolation, const Group *group, Outcome outcomes[]) {
    isolation->briefing->watch.cases = group->cases;
    Packet reply = tell(isolation, MESSAGE_GROUP, 0, &(Packet){0});
    for (size_t i = 0; i < group->case_count; i++)
        packet_take_error(&reply, &outcomes[i].failure);
    packet_free(&reply);
}

void isolation_send_results(const Isolation *isolation, size_t count, Packet *results) {
    Packet reply = tell(isolation, MESSAGE_RESULTS, count, results);
    packet_free(&reply);
}

void isolation_finish(Isolation *isolation, Error *error) {
    file_use_copies(NULL);
    for (int i = 0; i < isolation->inputs.count; i++)
        close(isolation->inputs.descriptors[i]);
    if (!isolation->briefing)
        return;
    Packet packet = {0};
    packet_put_error(&packet, error);
    channel_send(isolation->socket, (Header){MESSAGE_END}, &packet);
    packet_free(&packet);
    *error = (Error){0};
}
