/* The rows for what the card says of itself: its clock, its link and its memory errors. */
#include "src/check/course.h"
#include "src/check/device_test.h"

#include <string.h>

/* NVML does not report a failed retirement. NVIDIA's DCGM gives a card up at this many retired pages. */
enum { MOST_RETIRED_PAGES = 63 };

static void skip(DeviceTest *tested, TestId test, const char *reason) {
    tested->rows[test].status = STATUS_SKIPPED;
    tested->rows[test].reason = reason;
}

static bool has_lowered_limit(Card card) {
    return card.watt_limit && card.watt_limit < card.default_watt_limit;
}

/* Under a limit that the site has lowered, even a short test may run well below the card's rated speed. */
static void flag_lowered_limit(DeviceTest *tested) {
    static const TestId tests[] = {TEST_F32, TEST_F64, TEST_LOAD};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        tested->rows[tests[i]].flags = FLAG_POWER_LIMITED;
}

/* NVML gives the card's own width, and not its slot's. These cards have 16 lanes, and are made for servers
 * that wire only 8. */
static PcieLink expected_link(const DeviceInfo *info, Card card) {
    static const char *const models[] = {"Tesla T4", "NVIDIA T4G", "NVIDIA A10G", "NVIDIA L4"};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcmp(info->name, models[i]) == 0 && card.best_link.lanes > 8 &&
            nvml_sensors(info->id).link.lanes <= 8)
            card.best_link.lanes = 8;
    return card.best_link;
}

double device_test_link_rate(const DeviceTest *tested) {
    return link_rate(expected_link(&tested->info, nvml_card(tested->info.id)));
}

static void report_clock(DeviceTest *tested, Course course, Card card) {
    Row *row = &tested->rows[TEST_CLOCK];
    row->rate = course.clock_mhz;
    row->unit = "MHz";
    row->ceiling = tested->info.clock_mhz;
    if (course.is_hot)
        row->reason = "slowed by its temperature; check the cooling";
    else if (course.is_braked)
        row->reason = "slowed by a hardware brake; check the power supply";
    Text facts = {0};
    if (course.hottest)
        text_append_item(&facts, ", ", label_printf("%u C", course.hottest).text);
    if (course.most_watts)
        text_append_item(&facts, ", ", label_printf("%u W", course.most_watts).text);
    if (has_lowered_limit(card))
        text_append_item(
            &facts, ", ",
            label_printf("limited to %u of %u W", card.watt_limit, card.default_watt_limit).text);
    if (course.capped && !*row->reason)
        row->flags = FLAG_POWER_LIMITED;
    if (row_has_flag(row, FLAG_POWER_LIMITED))
        text_append_item(&facts, ", ", "at its power limit");
    if (card.is_shared)
        text_append_item(&facts, ", ", "all of the whole card, which MIG divides");
    row->answer = device_test_keep(tested, text_string(&facts));
    text_free(&facts);
}

static void report_link(DeviceTest *tested, PcieLink link, PcieLink best) {
    Row *row = &tested->rows[TEST_PCIE];
    row->rate = link_rate(link);
    row->unit = "GB/s";
    row->ceiling = link_rate(best);
    Label facts = label_printf("generation %u x%u", link.generation, link.lanes);
    if (row->rate < row->ceiling)
        facts = label_printf("%s, of %u x%u", facts.text, best.generation, best.lanes);
    row->answer = device_test_keep(tested, facts.text);
}

/* The gravest comes first. */
static void find_fault(CardMemory memory, Error *fault) {
    if (memory.is_lost)
        error_set(fault, ERROR_SYSTEM, "the driver has lost the card; reset it, and read the kernel's log");
    if (memory.remap_failed)
        error_set(fault, ERROR_SYSTEM, "a bad row of memory could not be remapped; replace the card");
    if (memory.retired_pages >= MOST_RETIRED_PAGES)
        error_set(fault, ERROR_SYSTEM, "%u bad pages of memory are retired; replace the card",
                  memory.retired_pages);
    if (memory.uncorrected)
        error_set(fault, ERROR_SYSTEM, "uncorrected errors since the driver loaded: %llu",
                  memory.uncorrected);
    if (memory.remap_pending)
        error_set(fault, ERROR_SYSTEM, "a bad row of memory waits to be remapped; reset the card");
    if (memory.retirement_pending)
        error_set(fault, ERROR_SYSTEM, "a bad page of memory waits to be retired; reset the card");
}

/* For a card that NVML should know, and says nothing of. */
static void find_doubt(const DeviceInfo *info, CardMemory memory, Error *doubt) {
    bool is_cuda = info->backend == BACKEND_CUDA;
    const char *failure = memory.failure ? memory.failure : "not supported";
    if (is_cuda && !memory.has_library)
        error_set(doubt, ERROR_LIMIT, "NVML (libnvidia-ml.so.1) does not load, so memory errors are unknown");
    /* An integrated GPU beside NVIDIA's is not NVML's to know. */
    if (memory.has_library && !memory.is_found && (is_cuda || !info->uses_host_memory))
        error_set(doubt, ERROR_LIMIT, "NVML does not find the card, so memory errors are unknown (%s)",
                  failure);
    if (memory.is_found && memory.failure)
        error_set(doubt, ERROR_LIMIT, "NVML did not answer, so memory errors are unknown (%s)", failure);
}

static void report_errors(DeviceTest *tested) {
    Row *row = &tested->rows[TEST_ECC];
    CardMemory memory = nvml_memory(tested->info.id);
    Error found = {0};
    find_fault(memory, &found);
    find_doubt(&tested->info, memory, &found);
    if (!device_test_settle(tested, TEST_ECC, &found))
        row->verdict = health_name(found.kind == ERROR_LIMIT ? HEALTH_WARN : HEALTH_FAIL);
    else if (memory.has_ecc)
        row->answer = "no uncorrected error since the driver loaded";
    else
        skip(tested, TEST_ECC, "no error counts are reported");
}

void device_test_read_sensors(DeviceTest *tested, const Sensors readings[], size_t count) {
    Course course = course_of(readings, count);
    Card card = nvml_card(tested->info.id);
    if (course.clock_mhz > 0)
        report_clock(tested, course, card);
    else
        skip(tested, TEST_CLOCK, "no clock was reported under load");
    if (link_rate(course.link) > 0)
        report_link(tested, course.link, expected_link(&tested->info, card));
    else
        skip(tested, TEST_PCIE, "no link was reported under load");
    if (has_lowered_limit(card))
        flag_lowered_limit(tested);
    report_errors(tested);
}
