/* A function's name says what it serves: `solve` the default operation and type, `solve_f64` another type,
 * `solve_max` another operation, and `solve_max_f64` both. A default may be spelled out. */
#include "bench/user/user.h"

#include <dlfcn.h>
#include <string.h>

enum { SPELLINGS = 4 };

static const char *const C_TYPES[TYPE_COUNT] = {
    [TYPE_I32] = "int32_t",  [TYPE_I64] = "int64_t",  [TYPE_U32] = "uint32_t", [TYPE_U64] = "uint64_t",
    [TYPE_F32] = "float",    [TYPE_F64] = "double",   [TYPE_TF32] = "float",   [TYPE_BF16] = "uint16_t",
    [TYPE_BYTE] = "uint8_t", [TYPE_F16] = "uint16_t", [TYPE_E4M3] = "uint8_t", [TYPE_I8] = "int8_t"};

const char *user_c_type(Type type) {
    return C_TYPES[type];
}

/* -1 unless the workload's --op chooses the function. */
static int op_parameter(const Workload *workload) {
    for (int i = 0; workload->user->entries->op && workload->parameters[i].name; i++)
        if (strcmp(workload->parameters[i].name, "op") == 0)
            return i;
    return -1;
}

static const UserEntry *entry_for(const Problem *problem) {
    const Workload *workload = problem->workload;
    int op = op_parameter(workload);
    for (const UserEntry *entry = workload->user->entries; entry->buffers; entry++)
        if (op < 0 || strcmp(entry->op, workload->parameters[op].choices[problem->settings[op].number]) == 0)
            return entry;
    return NULL;
}

/* A problem with nothing but the entry's operation and the type. */
static Problem problem_for(const Workload *workload, const UserEntry *entry, Type type) {
    Problem problem = {workload, type};
    int op = op_parameter(workload);
    while (op >= 0 && entry_for(&problem) != entry)
        problem.settings[op].number++;
    return problem;
}

/* What may follow `solve` or `prepare`, the shortest first. Returns how many there are. */
static int list_suffixes(const Workload *workload, const UserEntry *entry, Type type,
                         Label suffixes[SPELLINGS]) {
    int count = 0;
    for (int has_op = entry != workload->user->entries; has_op <= (entry->op != NULL); has_op++)
        for (int has_type = type != workload->types[0]; has_type <= (type != TYPE_BYTE); has_type++)
            suffixes[count++] = label_printf("%s%s%s%s", has_op ? "_" : "", has_op ? entry->op : "",
                                             has_type ? "_" : "", has_type ? type_name(type) : "");
    return count;
}

UserFunction *user_find_function(const UserCode *code, const char *name) {
    void *address = code->library ? dlsym(code->library, name) : NULL;
    UserFunction *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

static UserFunction *find(const UserCode *code, const char *stem, Label suffix) {
    return user_find_function(code, label_printf("%s%s", stem, suffix.text).text);
}

UserFunctions user_find_functions(const UserCode *code, const Problem *problem) {
    UserFunctions found = {entry_for(problem), code->solve, code->prepare};
    Label suffixes[SPELLINGS];
    int count =
        found.entry && !found.solve ? list_suffixes(code->workload, found.entry, problem->type, suffixes) : 0;
    for (int i = 0; i < count; i++) {
        found.solve = found.solve ? found.solve : find(code, "solve", suffixes[i]);
        found.prepare = found.prepare ? found.prepare : find(code, "prepare", suffixes[i]);
    }
    return found;
}

bool user_serves_type(const UserCode *code, Type type) {
    for (const UserEntry *entry = code->workload->user->entries; entry->buffers; entry++) {
        Problem problem = problem_for(code->workload, entry, type);
        if (user_find_functions(code, &problem).solve)
            return true;
    }
    return false;
}

static void declare_solve(const Workload *workload, const UserEntry *entry, Type type, const char *suffix,
                          Text *text) {
    Problem problem = problem_for(workload, entry, type);
    Type result = workload->user->result_type ? workload->user->result_type(&problem) : type;
    text_append(text, "void solve%s(gpubench_context *context, ", suffix);
    for (const char *c = entry->buffers; *c; c++) {
        if (*c == 'T' || *c == 'R')
            text_append(text, "%s", C_TYPES[*c == 'T' ? type : result]);
        else
            text_append_bytes(text, c, 1);
    }
    text_append(text, ", %s)", entry->sizes);
}

void user_declare_default(const Workload *workload, Text *text) {
    declare_solve(workload, workload->user->entries, workload->types[0], "", text);
}

void user_declare_all(const Workload *workload, Text *text) {
    if (!workload) {
        text_append(text, "void describe(gpubench_workload *w);\n");
        return;
    }
    for (const UserEntry *entry = workload->user->entries; entry->buffers; entry++) {
        for (const Type *type = workload->types; *type; type++) {
            Label suffixes[SPELLINGS];
            for (int i = 0, count = list_suffixes(workload, entry, *type, suffixes); i < count; i++) {
                declare_solve(workload, entry, *type, suffixes[i].text, text);
                text_append(text, ";\nvoid prepare%s(gpubench_context *context, %s);\n", suffixes[i].text,
                            entry->sizes);
            }
        }
    }
}
