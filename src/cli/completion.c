/* gpubench completion: a bash script, from the tables of commands, options and workloads. */
#include "src/cli/commands.h"

#include "bench/workload.h"

#include <stdio.h>
#include <string.h>

/* Frees the words. */
static void print_arm(const char *name, const char *variable, Words *words) {
    printf("    %s) %s='", name, variable);
    for (size_t i = 0; i < words->count; i++)
        printf("%s%s", i ? " " : "", words->items[i]);
    puts("' ;;");
    words_free(words);
}

static void print_options(const Command *command) {
    Words words = {0};
    for (const Option *option = options; option->name; option++) {
        bool needs_value = option->value && option->kind != OPTION_OPTIONAL && option->kind != OPTION_CHOICES;
        if (option->commands & command->bit)
            words_add(&words, label_printf("--%s%s", option->name, needs_value ? "=" : "").text);
    }
    for (const Workload *const *workload = workloads; *workload && options_take_parameters(command->bit);
         workload++)
        for (const Parameter *parameter = (*workload)->parameters; parameter->name; parameter++)
            words_intern(&words, label_printf("--%s=", parameter->name).text);
    words_add(&words, "--help");
    print_arm(command->name, "options", &words);
}

static void add_values(const char *option, const Workload *workload, Words *words) {
    for (const Parameter *parameter = workload->parameters; parameter->name; parameter++)
        for (const char *const *choice = parameter->choices;
             strcmp(parameter->name, option) == 0 && choice && *choice; choice++)
            words_intern(words, *choice);
    for (const Variant *variant = workload->variants; strcmp(option, "variant") == 0 && variant->name;
         variant++)
        words_intern(words, variant->name);
    for (const Type *type = workload->types; strcmp(option, "type") == 0 && *type && *type != TYPE_BYTE;
         type++)
        words_intern(words, type_name(*type));
}

static void print_values(void) {
    Words names = {0}, words = {0};
    words_split(&names, "variant,type", ',');
    for (const Workload *const *workload = workloads; *workload; workload++)
        for (const Parameter *parameter = (*workload)->parameters; parameter->name; parameter++)
            if (parameter->choices)
                words_intern(&names, parameter->name);
    for (size_t i = 0; i < names.count; i++) {
        for (const Workload *const *workload = workloads; *workload; workload++)
            add_values(names.items[i], *workload, &words);
        print_arm(label_printf("--%s", names.items[i]).text, "values", &words);
    }
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        words_add(&words, backend_name(backend));
    print_arm("--backend", "values", &words);
    words_free(&names);
}

void completion_command(const Arguments *arguments, Error *error) {
    (void)arguments, (void)error;
    /* Bash makes a word of each `=`. Where nothing is offered, it completes file names. */
    puts("# Completion for gpubench, written by 'gpubench completion'.\n_gpubench() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} option='' options='' values='' operands='' before=''\n"
         "    if [[ $word == = ]]; then\n        option=${COMP_WORDS[COMP_CWORD - 1]} word=''\n"
         "    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then\n        option=${COMP_WORDS[COMP_CWORD - "
         "2]}\n    fi\n"
         "    case ${COMP_WORDS[1]} in");
    Words names = {0};
    for (const Command *command = commands; command->name; command++)
        print_options(command);
    puts("    esac\n    case $option in");
    print_values();
    puts("    esac\n    case $COMP_CWORD:${COMP_WORDS[1]} in");
    for (const Command *command = commands; command->name; command++)
        words_add(&names, command->name);
    print_arm("1:*", "operands", &names);
    for (const Workload *const *workload = workloads; *workload; workload++)
        words_add(&names, (*workload)->name);
    words_add(&names, "all");
    print_arm("*:run | *:verify | *:list", "operands", &names);
    puts("    esac\n    if [[ -n $option ]]; then\n        [[ $word != *,* ]] || before=${word%,*},\n"
         "        mapfile -t COMPREPLY < <(compgen -P \"$before\" -W \"$values\" -- \"${word##*,}\")\n"
         "    elif [[ $word == -* ]]; then\n        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- "
         "\"$word\")\n"
         "    else\n        mapfile -t COMPREPLY < <(compgen -W \"$operands\" -- \"$word\")\n    fi\n"
         "    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null\n    return 0\n}\n"
         "complete -o default -F _gpubench gpubench gpubench-mpi");
}
