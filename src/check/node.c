/* Takes a node's devices through the tests. */
#include "base/memory.h"
#include "base/system.h"
#include "src/check/device_test.h"
#include "src/check/inventory.h"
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

void check_tell(const CheckPlan *plan, const char *doing, double left_ns) {
    if (plan->observer.tell)
        plan->observer.tell(plan->observer.context, doing, left_ns);
}

void device_test_tell(const DeviceTest *tested, const char *step) {
    Label doing =
        label_printf("%s:%d %s, then the load", backend_name(tested->info.backend), tested->info.index, step);
    check_tell(tested->plan, doing.text, tested->plan->duration_ns);
}

Device *device_test_device(const DeviceTest *tested) {
    return machine_open(tested->machine, tested->info.backend, tested->info.index)->device;
}

bool device_test_plan(const DeviceInfo *info, const char *workload, const char *type, const char *size,
                      CaseList *list, Error *error) {
    Selection selection = {PURPOSE_RUN, .seed = DEFAULT_SEED};
    const Workload *found = workload_find(workload);
    *MEMORY_APPEND(selection.workloads, selection.workload_count) = found;
    selection_add(&selection, "backend", backend_name(info->backend));
    selection_add(&selection, "device", label_printf("%d", info->index).text);
    for (const Variant *variant = found->variants; variant->name; variant++)
        if ((variant->flags & VARIANT_TUNED) && (variant->backends & 1U << info->backend))
            selection_add(&selection, "variant", variant->name);
    selection_add(&selection, "size", size);
    if (type)
        selection_add(&selection, "type", type);
    *list = (CaseList){0};
    bool listed = cases_list(&selection, list, error);
    selection_free(&selection);
    return listed;
}

static Row node_row(const CheckPlan *plan, const Inventory *node, Words *strings) {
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
    row.rate = node->count ? (double)node->cards : NAN;
    row.flags = node->has_only_integrated ? FLAG_INTEGRATED : "";
    row.ceiling = plan->expected ? (double)plan->expected : NAN;
    row.unit = "devices";
    return row;
}

void check_add_unfinished(Results *results) {
    Row row = node_row(&(CheckPlan){0}, &(Inventory){0}, &results->storage);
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
    row.unit = row.reason = row.flags = "";
    row.status = STATUS_OK;
    for (TestId test = 0; test < TEST_COUNT; test++) {
        tested->rows[test] = row;
        tested->rows[test].variant = check_tests[test].name;
    }
}

static bool is_wanted(const Words *only, const DeviceInfo *info) {
    return !only || words_contain(only, "all") || words_contain(only, label_printf("%d", info->index).text);
}

static bool has_indices(const Inventory *node, const Words *only, Error *error) {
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

static bool is_chosen(const CheckPlan *plan, const Inventory *node, size_t place) {
    return is_wanted(plan->only, &node->devices[place]) && (!plan->is_one_of_many || place == plan->place);
}

static void skip_unsupported(DeviceTest *tested) {
    Error reason = {0};
    error_set(&reason, ERROR_LIMIT, "compute capability %d.%d is under 7.5; try --backend=opencl",
              tested->info.capability / 10, tested->info.capability % 10);
    device_test_read_sensors(tested, NULL, 0);
    for (TestId test = TEST_ANSWERS; test < TEST_ECC; test++) {
        device_test_settle(tested, test, &reason);
        tested->rows[test].flags = FLAG_UNSUPPORTED;
    }
}

static void report_network(DeviceTest *tested) {
    Row *row = &tested->rows[TEST_NETWORK];
    if (!device_test_settle(tested, TEST_NETWORK, &tested->network.fault))
        return;
    row->rate = tested->network.rate;
    row->unit = "GB/s";
    row->answer = device_test_keep(tested, tested->network.partner.text);
}

static void add_rows(DeviceTest *tested, Results *results) {
    report_network(tested);
    for (TestId test = TEST_ANSWERS; test < TEST_COUNT; test++) {
        Row *row = &tested->rows[test];
        row->ceiling = row->status == STATUS_OK && row->ceiling > 0 ? row->ceiling : NAN;
        row->of_peak = row->rate / row->ceiling;
        if (test != TEST_NETWORK || tested->network.rate > 0)
            *MEMORY_APPEND(results->rows, results->count) = *row;
    }
}

static void test_devices(const CheckPlan *plan, const Inventory *node, Results *results) {
    Row first = node_row(plan, node, &results->storage);
    Machine machine = {plan->max_memory};
    DeviceTest *tested_devices = memory_new(node->count, sizeof *tested_devices);
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++) {
        if (!is_chosen(plan, node, i))
            continue;
        DeviceTest *tested = &tested_devices[count++];
        *tested = (DeviceTest){node->devices[i], &machine, &results->storage, plan,
                               inventory_is_unsupported(&node->devices[i])};
        start_rows(tested, first);
        (tested->is_unsupported ? skip_unsupported : device_test_alone)(tested);
    }
    device_test_under_load(tested_devices, count, plan);
    first.samples = (double)count;
    *MEMORY_APPEND(results->rows, results->count) = first;
    for (size_t i = 0; i < count; i++)
        add_rows(&tested_devices[i], results);
    for (DeviceTest *tested = tested_devices; tested < tested_devices + count; tested++) {
        for (size_t i = 0; i < tested->point_count; i++)
            *MEMORY_APPEND(results->rows, results->count) = tested->points[i];
        free(tested->points);
    }
    free(tested_devices);
    machine_close(&machine);
}

bool check_list_devices(const CheckPlan *plan, DeviceInfo **devices, size_t *count, Error *error) {
    Inventory node = {0};
    bool found = inventory_take(plan, &node, error);
    *devices = node.devices;
    *count = node.count;
    node.devices = NULL;
    inventory_free(&node);
    return found;
}

bool check_measure(const CheckPlan *plan, Results *results, Error *error) {
    Inventory node = {0};
    if (inventory_take(plan, &node, error) && has_indices(&node, plan->only, error))
        test_devices(plan, &node, results);
    inventory_free(&node);
    return error_ok(error);
}

static void self_test_devices(const CheckPlan *plan, const Inventory *node, FILE *file, Error *error) {
    Machine machine = {plan->max_memory};
    SelfTestCount count = {0};
    for (size_t i = 0; i < node->count; i++)
        if (is_chosen(plan, node, i) && !inventory_is_unsupported(&node->devices[i]))
            device_test_self(&(DeviceTest){node->devices[i], &machine, .plan = plan}, file, &count);
    machine_close(&machine);
    if (count.failed)
        error_set(error, ERROR_WRONG, "the self-test failed, so do not trust a check of this node");
    else if (count.caught)
        fprintf(file, "pass: all %zu injected faults were caught, and placed rightly\n", count.caught);
    else
        error_set(error, ERROR_SYSTEM, "no device to test (%s)",
                  node->count ? "CUDA needs compute capability 7.5" : text_string(&node->absence));
}

bool check_self_test(const CheckPlan *plan, FILE *file, Error *error) {
    Inventory node = {0};
    if (inventory_take(plan, &node, error) && has_indices(&node, plan->only, error))
        self_test_devices(plan, &node, file, error);
    inventory_free(&node);
    return error_ok(error);
}
