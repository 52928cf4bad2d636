#include "src/cli/incidents.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Each costs the start of a process and of its device, or a whole timeout. */
enum { MOST_INCIDENTS = 10, MOST_TIMEOUTS = 2 };

void incidents_describe_ending(Text *text, int status) {
    static const struct {
        int number;
        const char *words;
    } causes[] = {
        {SIGSEGV, "crashed: it used memory that is not its own, or overflowed its stack (SIGSEGV)"},
        {SIGBUS, "crashed: it used a misaligned or unmapped address (SIGBUS)"},
        {SIGFPE, "crashed: an integer division by zero, or one that overflowed (SIGFPE)"},
        {SIGILL, "crashed: a trap, or an instruction that this CPU does not have (SIGILL)"},
        {SIGABRT, "aborted: a failed assertion, an uncaught exception or a damaged heap (SIGABRT)"},
        {SIGKILL, "was killed, perhaps because the system ran out of memory (SIGKILL)"},
    };
    if (WIFEXITED(status)) {
        text_append(text, "called exit(%d)", WEXITSTATUS(status));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i].number == WTERMSIG(status)) {
            text_append(text, "%s", causes[i].words);
            return;
        }
    }
    text_append(text, "was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

static bool would_time_out(const Incident *incident, const Group *group, const Case *one) {
    return incident->is_timeout && cases_alike(incident->one, one) &&
           problems_alike(&incident->group->problem, &group->problem) &&
           group->problem.work.amount >= incident->group->problem.work.amount;
}

void incidents_bar(const Incidents *incidents, const Group *group, const Case *one, bool gives_up,
                   Error *failure) {
    const Incident *timeout = NULL;
    int count = 0, timeouts = 0;
    for (size_t i = 0; i < incidents->count; i++) {
        const Incident *incident = &incidents->items[i];
        if (incident->one == one)
            *failure = incident->failure;
        if (incident->one->variant != one->variant || incident->group->device != group->device)
            continue;
        count++;
        timeouts += incident->is_timeout;
        timeout = would_time_out(incident, group, one) ? incident : timeout;
    }
    if (timeout)
        error_set(failure, ERROR_LIMIT, "not run, since it timed out at size %s",
                  label_shape(timeout->group->problem.shape).text);
    if (gives_up && (count >= MOST_INCIDENTS || timeouts >= MOST_TIMEOUTS))
        error_set(failure, ERROR_LIMIT, "not run, since %d of the variant's cases did not return", count);
}
