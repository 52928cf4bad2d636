/* gpubench list */
#include "base/terminal.h"
#include "src/cli/commands.h"
#include "src/cli/select.h"

#include <stdio.h>
#include <string.h>

void list_describe(const Parameter *parameter, Text *usage, Text *help) {
    static const char *const placeholders[] = {
        [PARAMETER_WHOLE] = "N", [PARAMETER_REAL] = "X", [PARAMETER_TEXT] = "TEXT"};
    text_append(usage, "--%s=%s", parameter->name, parameter->choices ? "" : placeholders[parameter->kind]);
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        text_append(usage, "%s%s", choice == parameter->choices ? "" : ",", *choice);
    const char *fallback = parameter->sweep     ? parameter->sweep
                           : parameter->choices ? parameter->choices[0]
                                                : parameter->fallback;
    text_append(help, "%s%s%s", parameter->help, fallback ? "; by default " : "", fallback ? fallback : "");
}

static void list_parameters(const Workload *workload) {
    for (const Parameter *parameter = workload->parameters; parameter->name; parameter++) {
        Text usage = {0}, help = {0};
        list_describe(parameter, &usage, &help);
        terminal_print(6, "  %s\n      %s", usage.data, help.data);
        text_free(&usage);
        text_free(&help);
    }
}

static Label backends_label(unsigned backends) {
    Label names = {{0}};
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if (backends & 1U << backend)
            names = label_printf("%s%s%s", names.text, names.text[0] ? "," : "", backend_name(backend));
    return names;
}

static void list_variants(const Workload *workload) {
    for (const Variant *variant = workload->variants; variant->name; variant++)
        terminal_print(26, "  %-10s %-12s %s%s", variant->name, backends_label(variant->backends).text,
                       variant->flags & VARIANT_LIBRARY ? "library: " : "", variant->idea);
}

/* A list is too long to show whole. */
static Label label_sweep(const char *sweep) {
    const char *last = strrchr(sweep, ',');
    return last ? label_printf("%.*s,...%s", (int)strcspn(sweep, ","), sweep, last)
                : label_printf("%s", sweep);
}

static void list_configs(const Variant *variant) {
    Words names = {0};
    Text line = {0};
    config_add_names(variant->configs, &names);
    for (size_t i = 0; i < names.count; i++)
        text_append_item(&line, " ", names.items[i]);
    if (names.count)
        terminal_print(6, "\n  --config for %s on %s:\n      %s", variant->name,
                       backends_label(variant->backends).text, line.data);
    text_free(&line);
    words_free(&names);
}

void list_workload(const Workload *workload) {
    Problem problem = {workload, workload->types[0]};
    Sizes gpu = workload->sizes(&problem, true), cpu = workload->sizes(&problem, false);
    terminal_print(
        6, "%s: %s\n  --size counts %s\n      by default %s on GPUs and %s on CPUs; --shmoo sweeps %s and %s",
        workload->name, workload->summary, workload->size_counts, gpu.size, cpu.size,
        label_sweep(gpu.shmoo).text, label_sweep(cpu.shmoo).text);
    if (workload->types[0] != TYPE_BYTE) {
        for (const Type *type = workload->types; *type; type++)
            printf("%s%s", type == workload->types ? "  --type=" : ",", type_name(*type));
        printf("\n      by default %s\n", type_name(workload->types[0]));
    }
    list_parameters(workload);
    printf("\n  %-10s %-12s %s\n", "variant", "backends", "idea");
    list_variants(workload);
}

void list_command(const Arguments *arguments, Error *error) {
    Selection selection;
    select_from(arguments, PURPOSE_RUN, &selection, error);
    for (size_t i = 0; i < selection.workload_count && error_ok(error); i++) {
        if (i)
            putchar('\n');
        list_workload(selection.workloads[i]);
        for (const Variant *variant = selection.workloads[i]->variants; variant->name; variant++)
            list_configs(variant);
    }
    selection_free(&selection);
}
