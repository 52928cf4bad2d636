/* Plans, fills and checks the problems of a user's workload. Each step asks its `describe` afresh. */
#include "bench/user/described.h"

#include <inttypes.h>

static void list_numbers(const Problem *problem, uint64_t numbers[ENTRY_SIZES]) {
    const Description *usual = &own_of(problem->workload)->usual;
    for (int i = 0; i < usual->size_count; i++)
        numbers[i] = problem->shape.extent[i];
    for (int i = 0; i < usual->option_count; i++)
        numbers[usual->size_count + i] = problem->settings[i].number;
}

/* A number far from its default may make the reference slow. */
static Sizes sizes(const Problem *problem, bool is_gpu) {
    OwnWorkload *own = own_of(problem->workload);
    bool is_brief = false;
    for (int i = 0; i < own->usual.option_count; i++)
        is_brief |= problem->settings[i].given && !own->parameters[i].choices;
    return description_sizes(&own->usual, is_gpu, is_brief, &own->texts);
}

static bool complete_shape(Problem *problem, Error *error) {
    int rank = own_of(problem->workload)->usual.size_count;
    Shape *shape = &problem->shape;
    if (shape->rank != 1 && shape->rank != rank)
        return error_set(error, ERROR_USAGE, "%s's size is %s, not %s", problem->workload->name,
                         problem->workload->size_counts, label_shape(*shape).text);
    for (; shape->rank < rank; shape->rank++)
        shape->extent[shape->rank] = shape->extent[0];
    problem->elements = shape_elements(*shape);
    if (problem->elements > SIZE_LIMIT)
        return error_set(error, ERROR_USAGE, "%s has more than 2^48 elements", label_shape(*shape).text);
    return problem->elements || error_set(error, ERROR_LIMIT, "a size of 0 leaves nothing to compute");
}

static bool builds_agree(const Problem *problem, const Description *first, Error *error) {
    const OwnWorkload *own = own_of(problem->workload);
    if (!descriptions_agree(first, &own->usual, false))
        return error_set(error, ERROR_USAGE,
                         "%s: describe must declare the same sizes, options and arrays every time, and at "
                         "size %s it does not",
                         own->interface.file, label_shape(problem->shape).text);
    for (size_t i = 1; i < own->build_count && error_ok(error); i++) {
        Description other;
        if (description_read(&own->builds[i], problem, &other, error) &&
            !descriptions_agree(first, &other, true))
            error_set(error, ERROR_USAGE,
                      "%s declares other arrays or options with %s than with %s; what changes the problem "
                      "must be a gpubench_option, not a --define",
                      own->interface.file, own->builds[i].defines, own->builds[0].defines);
        description_free(&other);
    }
    return error_ok(error);
}

/* Returns the bytes of them all. */
static double size_ports(const DescribedArray arrays[], int count, Port ports[], Error *error) {
    double bytes = 0;
    for (int i = 0; i < count; i++) {
        uint64_t elements = shape_elements(arrays[i].shape);
        if (!elements || elements > SIZE_LIMIT)
            error_set(error, ERROR_LIMIT, "at this size %s has %s elements", arrays[i].name,
                      elements ? "more than 2^48" : "no");
        else
            /* What the user made may hold indices, which must stay in range. */
            ports[i] = (Port){elements * type_size(arrays[i].type), .is_control = arrays[i].make != NULL};
        bytes += (double)ports[i].bytes;
    }
    return bytes;
}

/* A sweep takes prefixes of a list. */
static void check_input_files(const Problem *problem, const Description *description, Error *error) {
    const Source *source = problem->source;
    bool is_prefix = problem->shape.rank == 1 && problem->elements < source->shape.extent[0];
    for (size_t i = 0; i < source->paths.count; i++) {
        uint64_t held = shape_elements(source->arrays[i].shape),
                 needed = shape_elements(description->inputs[i].shape);
        if (is_prefix ? held < needed : held != needed)
            error_set(error, ERROR_USAGE,
                      "%s has %" PRIu64 " numbers, but at size %s the input %s has %" PRIu64,
                      source->paths.items[i], held, label_shape(problem->shape).text,
                      description->inputs[i].name, needed);
    }
}

static Work count_work(OwnWorkload *own, const Description *description, double read, double written) {
    double bytes = description->bytes > 0 ? description->bytes : read + written;
    /* Memory reads faster than it copies. */
    Work work = {bytes, "GB/s", {written < read / 8 ? CEILING_READ : CEILING_COPY, bytes}};
    if (own->usual.flops > 0) {
        work.amount = description->flops;
        work.unit = "GFLOP/s";
        work.arithmetic =
            (Demand){own->types[0] == TYPE_F64 ? CEILING_FMA_F64 : CEILING_FMA_F32, description->flops};
    }
    if (own->usual.items > 0) {
        size_t unit = words_intern(
            &own->texts, label_printf("G%s/s", own->usual.item_name ? own->usual.item_name : "items").text);
        work.amount = description->items;
        work.unit = own->texts.items[unit];
    }
    return work;
}

static bool plan(Problem *problem, Error *error) {
    OwnWorkload *own = own_of(problem->workload);
    Description description = {0};
    if (complete_shape(problem, error) && description_read(own->builds, problem, &description, error)) {
        if (description.unmet)
            error_set(error, ERROR_LIMIT, "%s", description.unmet);
        else if (builds_agree(problem, &description, error)) {
            double read = size_ports(description.inputs, description.input_count, problem->inputs, error);
            double written =
                size_ports(description.outputs, description.output_count, problem->outputs, error);
            problem->work = count_work(own, &description, read, written);
            if (problem->source)
                check_input_files(problem, &description, error);
        }
    }
    description_free(&description);
    return error_ok(error);
}

static bool fill(Problem *problem, Error *error) {
    Description description;
    uint64_t numbers[ENTRY_SIZES] = {0};
    list_numbers(problem, numbers);
    if (description_read(own_of(problem->workload)->builds, problem, &description, error))
        description_fill(&description, numbers, problem, error);
    description_free(&description);
    return error_ok(error);
}

static void check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    Description description;
    if (description_read(own_of(problem->workload)->builds, problem, &description, &verdict->failure))
        description_check(&description, problem, outputs, verdict);
    description_free(&description);
}

static bool write_bytes(FILE *file, const void *context, Error *error) {
    (void)error;
    const Array *array = context;
    fwrite(array->data, 1, shape_elements(array->shape), file);
    return true;
}

/* Only the first output. */
static bool save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    Description description;
    if (description_read(own_of(problem->workload)->builds, problem, &description, error)) {
        Array array = {description.outputs[0].type, .shape = description.outputs[0].shape,
                       .data = (void *)outputs[0]};
        if (array.type == TYPE_BYTE)
            file_write_atomic(path, write_bytes, &array, error);
        else
            array_write(path, &array, error);
    }
    description_free(&description);
    return error_ok(error);
}

/* The first file gives the size: its shape, or its count of numbers if the workload has one size. */
static bool load(Source *source, Error *error) {
    const OwnWorkload *own = own_of(source->workload);
    for (size_t i = 0; i < source->paths.count && error_ok(error); i++) {
        const char *path = source->paths.items[i];
        Array *array = &source->arrays[i];
        Bytes bytes;
        if (own->usual.inputs[i].type != TYPE_BYTE)
            array_read_or_image(path, source->column, array, error);
        else if (source->column)
            error_set(error, ERROR_USAGE, "an input of bytes is the whole file; drop --column");
        else if (file_read(path, SIZE_LIMIT, &bytes, error))
            *array =
                (Array){.type = TYPE_BYTE, .shape = {1, {bytes.size}}, .data = bytes.data, .file = bytes};
        if (array->is_complex)
            error_set(error, ERROR_USAGE, "%s holds complex numbers; this workload takes real ones", path);
    }
    Shape shape = source->arrays[0].shape;
    source->type = own->types[0];
    source->shape = own->usual.size_count == 1 ? (Shape){1, {shape_elements(shape)}} : shape;
    if (error_ok(error) && source->shape.rank != own->usual.size_count)
        error_set(error, ERROR_USAGE, "the shape of %s is %s, and %s's size is %s", source->paths.items[0],
                  label_shape(shape).text, own->workload.name, own->workload.size_counts);
    return error_ok(error);
}

void described_serve_problems(OwnWorkload *own) {
    own->interface.sizes = list_numbers;
    own->workload.sizes = sizes;
    own->workload.load = load;
    own->workload.plan = plan;
    own->workload.fill = fill;
    own->workload.check = check;
    own->workload.save = save;
}
