/* --help, from the tables of commands, options and workloads. */
#include "src/cli/commands.h"

#include "base/terminal.h"
#include "src/cli/select.h"

#include <stdio.h>
#include <string.h>

const char *const exit_meanings[] = {
    "all that ran was right",
    "a wrong answer, a regression or an unhealthy node",
    "bad usage or input, or results that cannot be compared",
    "a missing or failed device, a failed write, or nothing could run",
};

void help_overview(void) {
    puts("gpubench measures and checks compute kernels on CPUs and GPUs.\n\nUsage: gpubench COMMAND "
         "[OPTION...]\n\nCommands:");
    for (const Command *command = commands; command->name; command++)
        terminal_print(13, "  %-10s %s", command->name, command->summary);
    puts("\nWorkloads:");
    for (const Workload *const *workload = workloads; *workload; workload++)
        terminal_print(13, "  %-10s %s", (*workload)->name, (*workload)->summary);
    puts("\nExamples:\n"
         "  gpubench run reduction --shmoo --csv=r.csv && gpubench plot r.csv --output=r.svg\n"
         "  gpubench run wordcount --input=book.txt\n\nExit codes:");
    for (int code = 0; code <= ERROR_SYSTEM; code++)
        printf("  %d  %s\n", code, exit_meanings[code]);
    puts("\n'gpubench COMMAND --help' lists a command's options; 'gpubench --version' gives the version.");
}

Label help_usage(const Option *option) {
    bool is_optional = option->kind == OPTION_OPTIONAL || option->kind == OPTION_CHOICES;
    return label_printf("--%s%s%s%s", option->name,
                        !option->value ? ""
                        : is_optional  ? "[="
                                       : "=",
                        option->value ? option->value : "", is_optional ? "]" : "");
}

static void print_option(const Option *option) {
    enum { USAGE_WIDTH = 24 };
    Label usage = help_usage(option);
    if (strlen(usage.text) > USAGE_WIDTH)
        printf("  %s\n", usage.text);
    terminal_print(USAGE_WIDTH + 4, "  %-*s  %s", USAGE_WIDTH,
                   strlen(usage.text) > USAGE_WIDTH ? "" : usage.text, option->help);
}

/* The workload's own options in full, and the command's by name. */
static void help_workloads(const Command *command, const Words *names) {
    for (size_t i = 0; i < names->count; i++)
        printf("%s %s", i ? "" : label_printf("Usage: gpubench %s", command->name).text, names->items[i]);
    puts(" [OPTION...]");
    for (size_t i = 0; i < names->count; i++) {
        putchar('\n');
        list_workload(workload_find(names->items[i]));
    }
    Text common = {0};
    for (const Option *option = options; option->name; option++)
        if (option->commands & command->bit)
            text_append(&common, " --%s", option->name);
    terminal_print(2, "\nOptions for every workload, which 'gpubench %s --help' explains:\n %s",
                   command->name, text_string(&common));
    text_free(&common);
}

static void help_options(const Command *command) {
    terminal_print(2, "Usage: gpubench %s [OPTION...]%s%s\n  %s\n\nOptions:", command->name,
                   command->operands ? " " : "", command->operands ? command->operands : "",
                   command->summary);
    for (const Option *option = options; option->name; option++)
        if (option->commands & command->bit)
            print_option(option);
    print_option(&(Option){"help", .help = "show this"});
    if (options_take_parameters(command->bit))
        terminal_print(
            0,
            "\nA LIST has commas between its values, and the cases are the product of the lists. Each "
            "workload has options of its own too: see 'gpubench %s WORKLOAD --help'.",
            command->name);
    printf("\nExamples:\n%s", command->examples);
}

void help_command(const Command *command, char *const words[]) {
    Words names = {0};
    for (; *words && options_take_parameters(command->bit); words++)
        if (workload_find(*words))
            words_intern(&names, *words);
    if (names.count)
        help_workloads(command, &names);
    else
        help_options(command);
    words_free(&names);
}
