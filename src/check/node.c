/* Finds a node's devices, and takes them through the tests. */
#include "backends/driver.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "base/system.h"
#include "src/check/device_test.h"
#include "src/measure/rows.h"
#include "src/measure/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *keep(Words *strings, const char *string) {
    words_add(strings, string);
    return strings->items[strings->count - 1];
}

const char *device_test_keep(DeviceTest *tested, const char *string) {
    return keep(tested->strings, string);
}

bool device_test_settle(DeviceTest *tested, TestId test, const Error *failure) {
    tested->rows[test].status = rows_status(failure);
    tested->rows[test].reason = error_ok(failure) ? "" : device_test_keep(tested, failure->text);
    return error_ok(failure);
}

bool device_test_plan(const DeviceTest *tested, const char *workload, const char *type, const char *size,
                      CaseList *list, Error *error) {
    Selection selection = {PURPOSE_RUN, .seed = DEFAULT_SEED};
    const Workload *found = workload_find(workload);
    *MEMORY_APPEND(selection.workloads, selection.workload_count) = found;
    selection_add(&selection, "backend", backend_name(tested->info.backend));
    selection_add(&selection, "device", label_printf("%d", tested->info.index).text);
    for (const Variant *variant = found->variants; variant->name; variant++)
        if ((variant->flags & VARIANT_TUNED) && (variant->backends & 1U << tested->info.backend))
            selection_add(&selection, "variant", variant->name);
    selection_add(&selection, "size", size);
    if (type)
        selection_add(&selection, "type", type);
    *list = (CaseList){0};
    bool listed = cases_list(&selection, list, error);
    selection_free(&selection);
    return listed;
}

typedef struct Node {
    DeviceInfo *devices;
    size_t count;
    Text absence;                   /* why each backend that was tried has no device */
    Error cuda_fault, opencl_fault; /* of a driver that could not be started, and may have had devices */
} Node;

static const DeviceInfo *find_card(const Node *node, const DeviceInfo *card) {
    for (size_t i = 0; i < node->count; i++)
        if (*card->id && strcmp(node->devices[i].id, card->id) == 0)
            return &node->devices[i];
    return NULL;
}

static void add_devices(Node *node, BackendId backend, bool only_new_gpus) {
    Error why = {0};
    size_t before = node->count;
    int count = backend_count(backend, &why);
    for (int index = 0; index < count; index++) {
        DeviceInfo info = backend_describe(backend, index);
        if (!only_new_gpus || (info.is_gpu && !find_card(node, &info)))
            *MEMORY_APPEND(node->devices, node->count) = info;
    }
    if (node->count == before)
        text_append(&node->absence, "%s%s: %s", node->absence.length ? ". " : "", backend_name(backend),
                    error_ok(&why) ? "no GPU; --backend=opencl or --backend=openmp checks the CPU"
                                   : why.text);
}

/* Only CUDA tells a card's specification, which holds under OpenCL too. */
static void borrow_specifications(Node *node) {
    Node cuda = {0};
    add_devices(&cuda, BACKEND_CUDA, false);
    for (size_t i = 0; i < node->count; i++)
        if (find_card(&cuda, &node->devices[i]))
            node->devices[i].specified = find_card(&cuda, &node->devices[i])->specified;
    free(cuda.devices);
    text_free(&cuda.absence);
}

bool check_find_backend(const char *name, BackendId *backend, Error *error) {
    for (*backend = 0; *backend < BACKEND_COUNT; ++*backend)
        if (strcmp(backend_name(*backend), name) == 0)
            return true;
    return error_set(error, ERROR_USAGE, "--backend takes one of cpu, openmp, cuda and opencl, not '%s'%s",
                     name, suggest_hint_from(name, "cpu openmp cuda opencl").text);
}

static bool find_devices(const char *name, Node *node, Error *error) {
    BackendId backend = BACKEND_COUNT;
    if (name && !check_find_backend(name, &backend, error))
        return false;
    if (!name || (1 << backend) & ON_KERNELS)
        backend_try_in_full(BACKEND_CUDA, &node->cuda_fault);
    if (!name || backend == BACKEND_OPENCL)
        backend_try_in_full(BACKEND_OPENCL, &node->opencl_fault);
    if (!name) {
        add_devices(node, BACKEND_CUDA, true);
        add_devices(node, BACKEND_OPENCL, true);
        return true;
    }
    add_devices(node, backend, false);
    if (backend == BACKEND_OPENCL)
        borrow_specifications(node);
    return true;
}

static Row node_row(const CheckPlan *plan, const Node *node, Words *strings) {
    Row row = row_empty();
    row.workload = CHECK_WORKLOAD;
    row.variant = check_tests[TEST_DEVICES].name;
    row.size = "1";
    row.host = system_host_name();
    row.version = GPUBENCH_VERSION;
    row.date = keep(strings, row_date_now().text);
    row.backend = node->count ? backend_name(node->devices[0].backend) : "none";
    row.device = node->count ? keep(strings, node->devices[0].name) : "";
    /* Every GPU that CUDA drives is lost with its driver, while an OpenCL driver may be the CPU's. */
    const Error *fault = error_ok(&node->cuda_fault) ? &node->opencl_fault : &node->cuda_fault;
    row.status = node->count && (plan->backend || error_ok(&node->cuda_fault)) ? STATUS_OK : STATUS_ERROR;
    row.reason = keep(strings, node->count ? fault->text : text_string(&node->absence));
    row.rate = node->count ? (double)node->count : NAN;
    row.ceiling = plan->expected ? (double)plan->expected : NAN;
    row.unit = "devices";
    return row;
}

void check_add_unfinished(Results *results) {
    Row row = node_row(&(CheckPlan){0}, &(Node){0}, &results->storage);
    row.reason = "unfinished: the check is still running, or was cut short";
    row.verdict = "unfinished";
    *MEMORY_APPEND(results->rows, results->count) = row;
}

static void start_rows(DeviceTest *tested, Row row) {
    const DeviceInfo *info = &tested->info;
    row.backend = backend_name(info->backend);
    row.device = device_test_keep(tested, info->name);
    row.device_index = info->index;
    row.device_kind = info->is_gpu ? "gpu" : "cpu";
    row.device_id = device_test_keep(tested, info->id);
    row.driver = device_test_keep(tested, info->driver);
    row.threads = info->backend == BACKEND_OPENMP ? (double)info->units : NAN;
    row.rate = row.ceiling = NAN;
    row.unit = row.reason = "";
    row.status = STATUS_OK;
    for (TestId test = 0; test < TEST_COUNT; test++) {
        tested->rows[test] = row;
        tested->rows[test].variant = check_tests[test].name;
    }
}

static bool is_wanted(const Words *only, const DeviceInfo *info) {
    return !only || words_contain(only, "all") || words_contain(only, label_printf("%d", info->index).text);
}

static bool has_indices(const Node *node, const Words *only, Error *error) {
    for (size_t i = 0; only && node->count && i < only->count; i++) {
        bool found = false;
        for (size_t d = 0; d < node->count; d++)
            found |= is_wanted(&(Words){&only->items[i], 1}, &node->devices[d]);
        if (!found)
            return error_set(error, ERROR_SYSTEM, "there is no device %s; see 'gpubench devices'",
                             only->items[i]);
    }
    return true;
}

static void test_devices(const CheckPlan *plan, const Node *node, Results *results) {
    Row first = node_row(plan, node, &results->storage);
    Machine machine = {plan->max_memory};
    DeviceTest *tested_devices = memory_new(node->count, sizeof *tested_devices);
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++) {
        if (is_wanted(plan->only, &node->devices[i]) && (!plan->is_one_of_many || i == plan->place)) {
            tested_devices[count] = (DeviceTest){node->devices[i], &machine, &results->storage};
            start_rows(&tested_devices[count], first);
            device_test_alone(&tested_devices[count++]);
        }
    }
    if (plan->before_load)
        plan->before_load();
    device_test_under_load(tested_devices, count, plan->duration_ns);
    first.samples = (double)count;
    *MEMORY_APPEND(results->rows, results->count) = first;
    for (size_t i = 0; i < count; i++) {
        for (Row *row = &tested_devices[i].rows[TEST_ANSWERS]; row < tested_devices[i].rows + TEST_COUNT;
             row++) {
            row->ceiling = row->status == STATUS_OK && row->ceiling > 0 ? row->ceiling : NAN;
            row->of_peak = row->rate / row->ceiling;
            *MEMORY_APPEND(results->rows, results->count) = *row;
        }
    }
    free(tested_devices);
    machine_close(&machine);
}

bool check_list_devices(const CheckPlan *plan, DeviceInfo **devices, size_t *count, Error *error) {
    Node node = {0};
    bool found = find_devices(plan->backend, &node, error);
    *devices = node.devices;
    *count = node.count;
    text_free(&node.absence);
    return found;
}

bool check_measure(const CheckPlan *plan, Results *results, Error *error) {
    Node node = {0};
    if (find_devices(plan->backend, &node, error) && has_indices(&node, plan->only, error))
        test_devices(plan, &node, results);
    free(node.devices);
    text_free(&node.absence);
    return error_ok(error);
}
