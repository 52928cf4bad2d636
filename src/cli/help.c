/* --help, from the tables of commands, options and workloads. */
#include "src/cli/commands.h"

#include "src/cli/select.h"

#include <stdio.h>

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
        printf("  %-10s %s\n", command->name, command->summary);
    puts("\nWorkloads:");
    for (const Workload *const *workload = workloads; *workload; workload++)
        printf("  %-10s %s\n", (*workload)->name, (*workload)->summary);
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
    printf("  %-29s %s\n", help_usage(option).text, option->help);
}

void help_command(const Command *command) {
    printf("Usage: gpubench %s [OPTION...]%s%s\n  %s\n\nOptions:\n", command->name,
           command->operands ? " " : "", command->operands ? command->operands : "", command->summary);
    for (const Option *option = options; option->name; option++)
        if (option->commands & command->bit)
            print_option(option);
    print_option(&(Option){"help", .help = "show this"});
    if (command->bit & (FOR_RUN | FOR_VERIFY | FOR_EXPLAIN | FOR_TUNE)) {
        puts("\nA LIST has commas between its values, and the cases are the product of the lists.");
        for (const Workload *const *workload = workloads; *workload; workload++) {
            printf("\nOptions of %s:\n", (*workload)->name);
            list_parameters(*workload);
        }
    }
    printf("\nExamples:\n%s", command->examples);
}
