/* The L2 distance from an fp64 transform. The reference is kept as a sketch of bounded size: value i is
 * added, with a random sign, to bucket i mod BUCKETS. That is linear and keeps lengths, so the distance
 * between two sketches is the distance between their arrays: exactly when each bucket has one value, and else
 * very nearly. Every value counts, so a single wrong one shows at any size.
 *
 * Each of the user's transforms is first weighted by a power of two that brings its norm near 1. So a loud
 * one does not hide a quiet one, and the reference neither underflows nor overflows. */
#include "bench/fft/fft.h"

#include "base/memory.h"
#include "base/random.h"
#include "bench/mistakes.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 20, CHUNK = 1 << 10, GROUP_POINTS = 1 << 21, WORTH_THREADS = 1 << 16 };

/* A compensated sum, since a plain one would lose more than an f64 transform does. */
typedef struct Bucket {
    double sum, lost;
} Bucket;

typedef struct Reference {
    uint64_t values, bucket_count;
    uint64_t weighted; /* values that share a weight */
    double *weights;
    long double norm;      /* of the answer or, for the filter, of the input */
    long double underflow; /* the norm at which it matters as much as rounding */
    long double faintest;  /* the least norm, but for 0, of one of the user's answers */
    Bucket buckets[];
} Reference;

/* Values `first` to `first + count` of an array, which lie `stride` apart from the start of `data`. */
typedef struct Values {
    Type type;
    const void *data;
    uint64_t first, count, stride;
} Values;

static double weight_of(const Reference *reference, uint64_t index) {
    return reference->weights[reference->weighted == reference->values ? 0 : index / reference->weighted];
}

/* Adds to `chunk` the values that belong to the CHUNK buckets from `start` on. They take the weights of
 * `weigher`, unless that is NULL. */
static void sketch_chunk(Bucket *chunk, uint64_t start, const Values *values, const Reference *weigher) {
    uint64_t end = values->first + values->count;
    for (uint64_t base = values->first / BUCKETS * BUCKETS + start; base < end; base += BUCKETS) {
        for (uint64_t i = size_max(base, values->first); i < size_min(base + CHUNK, end); i++) {
            double sign = i < BUCKETS ? 1 : (double)(int)(random_mix(i) & 2) - 1;
            double value = sign * fft_value(values->type, values->data, (i - values->first) * values->stride);
            value *= weigher ? weight_of(weigher, i) : 1;
            Bucket *bucket = &chunk[i - base];
            double sum = bucket->sum + value, taken = sum - bucket->sum;
            bucket->lost += (bucket->sum - (sum - taken)) + (value - taken);
            bucket->sum = sum;
        }
    }
}

static void sketch(Reference *reference, const Values *values) {
#pragma omp parallel for if (values->count > WORTH_THREADS)
    for (uint64_t start = 0; start < reference->bucket_count; start += CHUNK)
        sketch_chunk(reference->buckets + start, start, values, NULL);
}

static long double total(Bucket bucket) {
    return (long double)bucket.sum + bucket.lost;
}

static long double sum_squares(Values values) {
    long double squares = 0;
#pragma omp parallel for reduction(+ : squares) if (values.count > WORTH_THREADS)
    for (uint64_t i = values.first; i < values.first + values.count; i++) {
        long double value = fft_value(values.type, values.data, i * values.stride);
        squares += value * value;
    }
    return squares;
}

static RowLayout output_row(const Problem *problem) {
    Transform transform = fft_transform(problem);
    return fft_output_row(&transform);
}

/* An answer's norm follows from its input's, by Parseval's theorem; for a half spectrum, to within a factor
 * of sqrt(2). A value that underflows is off by as much as the least normal number is by rounding, and a
 * transform spreads that over all its points. */
static void choose_weights(const Problem *problem, Reference *reference) {
    Transform transform = fft_transform(problem);
    long double points = transform.width * transform.height, norms = 0, underflows = 0;
    bool is_forward = transform.op == FFT_FORWARD || transform.op == FFT_RFFT;
    long double gain = is_forward ? points : transform.op == FFT_HIGHPASS ? 1 : 1 / points;
    long double least = problem->type == TYPE_F32 ? FLT_MIN : DBL_MIN;
    long double underflow = least * least * points * reference->weighted;
    uint64_t count = reference->values / reference->weighted;
    Values input = {problem->type, problem->inputs[0].data, 0,
                    problem->inputs[0].bytes / type_size(problem->type) / count, 1};
    for (double *weight = reference->weights; weight < reference->weights + count; weight++) {
        long double squares = gain * sum_squares(input);
        *weight = problem->source ? ldexp(1, -ilogbl(squares + underflow) / 2) : 1;
        norms += squares * *weight * *weight;
        underflows += underflow * *weight * *weight;
        input.first += input.count;
    }
    reference->norm = sqrtl(norms);
    reference->underflow = sqrtl(underflows);
}

static void note_faintest(Reference *reference, Values answers, uint64_t each) {
    for (uint64_t first = 0; first < answers.count; first += each) {
        long double norm =
            sqrtl(sum_squares((Values){answers.type, answers.data, first, each, answers.stride}));
        reference->faintest = norm > 0 ? fminl(reference->faintest, norm) : reference->faintest;
    }
}

/* Copies `count` transforms' input from number `first` on, weighted. */
static void weigh_input(const Problem *problem, uint64_t first, uint64_t count, Complex *data) {
    const Reference *reference = problem->reference;
    Transform transform = fft_transform(problem);
    RowLayout row = fft_input_row(&transform);
    uint64_t points = transform.height * row.points, answer_values = reference->values / transform.batch;
    const void *input = problem->inputs[0].data;
#pragma omp parallel for if (count * points > WORTH_THREADS)
    for (uint64_t i = 0; i < count * points; i++) {
        uint64_t at = (first * points + i) * row.parts;
        double weight = problem->source ? weight_of(reference, (first + i / points) * answer_values) : 1;
        data[i] = (Complex){weight * fft_value(problem->type, input, at),
                            row.parts == 2 ? weight * fft_value(problem->type, input, at + 1) : 0};
    }
}

/* Transforms a few of the batch at a time, so that the whole is never held in fp64. */
static bool sketch_answer(const Problem *problem, Reference *reference, Error *error) {
    Transform whole = fft_transform(problem), group = whole;
    uint64_t points = whole.width * whole.height, each = reference->values / whole.batch;
    uint64_t most = size_min(size_divide_up(GROUP_POINTS, points), whole.batch);
    Complex *data = memory_bulk(most * points * sizeof *data);
    if (!data)
        return error_set(error, ERROR_LIMIT, "too little memory for the reference transform");
    long double squares = 0;
    for (uint64_t done = 0; done < whole.batch; done += most) {
        group.batch = size_min(most, whole.batch - done);
        weigh_input(problem, done, group.batch, data);
        if (!fft_reference(&group, data, error))
            break;
        Values answers = {TYPE_F64, data, done * each, group.batch * each, 2 / output_row(problem).parts};
        sketch(reference, &answers);
        if (problem->source)
            note_faintest(reference, answers, each);
        answers.first = 0;
        squares += fft_has_half_spectrum(problem) ? sum_squares(answers) : 0;
    }
    if (fft_has_half_spectrum(problem))
        reference->norm = sqrtl(squares);
    free(data);
    return error_ok(error);
}

bool fft_make_reference(Problem *problem, Error *error) {
    uint64_t values = problem->outputs[0].bytes / type_size(problem->type), count = size_min(values, BUCKETS);
    Reference *reference = problem_allocate(problem, sizeof *reference + count * sizeof(Bucket), error);
    /* The filter may transform rows of two images as one, so its images share their errors, and a weight. */
    uint64_t weight_count = problem->source && !fft_is_filter(problem) ? fft_transform(problem).batch : 1;
    double *weights = problem_allocate(problem, weight_count * sizeof *weights, error);
    if (!reference || !weights)
        return false;
    problem->reference = reference;
    *reference = (Reference){values, count, values / weight_count, weights, .faintest = INFINITY};
    memset(reference->buckets, 0, count * sizeof(Bucket));
    choose_weights(problem, reference);
    return sketch_answer(problem, reference, error);
}

/* Rounding errors add up as a random walk over the stages. Other lengths than powers of two may take three
 * transforms each, the filter takes two, and in f64 the reference errs as much as the variant. */
static double error_limit(const Problem *problem) {
    Transform transform = fft_transform(problem);
    uint64_t points = transform.width * transform.height;
    double stages = log2((double)points) + 2;
    stages *= size_is_power_of_two(points) ? 1 : 3;
    stages *= transform.op == FFT_HIGHPASS ? 2 : 1;
    return 3 * sqrt(stages) * (problem->type == TYPE_F32 ? FLT_EPSILON / 2 : DBL_EPSILON);
}

static void report(const Problem *problem, const Values *output, long double allowed, Verdict *verdict) {
    const Reference *reference = problem->reference;
    uint64_t parts = output_row(problem).parts;
    /* At least one bucket has more than an even share of the allowed distance. */
    long double share = allowed / sqrtl(reference->bucket_count), got = 0, wanted = 0;
    uint64_t index = 0;
    for (Bucket chunk[CHUNK];; index++) {
        if (index % CHUNK == 0) {
            memset(chunk, 0, sizeof chunk);
            sketch_chunk(chunk, index, output, reference);
        }
        got = total(chunk[index % CHUNK]);
        wanted = total(reference->buckets[index]);
        if (!(fabsl(got - wanted) <= share) || index + 1 == reference->bucket_count)
            break;
    }
    const char *part = parts == 1 ? "value" : index % 2 ? "imaginary part" : "real part";
    Label others = reference->values > BUCKETS
                       ? label_printf(" (summed with those every %" PRIu64 " on)", BUCKETS / parts)
                       : (Label){""};
    double weight = weight_of(reference, index);
    error_set(&verdict->failure, ERROR_WRONG,
              "the relative error is %.2g, over the limit of %.2g; the %s at index %" PRIu64
              "%s is %.17Lg, not %.17Lg",
              verdict->error, (double)(allowed / reference->norm), part, index / parts, others.text,
              got / weight, wanted / weight);
}

static Label label_point(long double re, long double im, uint64_t parts) {
    return parts == 1 ? label_printf("%.9Lg", re) : label_printf("%.9Lg%+.9Lgi", re, im);
}

/* Where each value has a bucket, finds the points that alone are off by more than the whole answer may be.
 * Returns false if there are none, so that the error is spread thinly. */
static bool report_points(const Problem *problem, const void *output, long double allowed, Error *failure) {
    const Reference *reference = problem->reference;
    uint64_t parts = output_row(problem).parts, points = reference->values / parts;
    uint64_t width = output_row(problem).points, size = parts * type_size(problem->type);
    Mistakes mistakes =
        mistakes_start(points > width ? (Shape){2, {points / width, width}} : (Shape){1, {width}});
    for (uint64_t point = 0; point < points && reference->values <= BUCKETS; point++) {
        long double weight = weight_of(reference, point * parts), got[2] = {0}, wanted[2] = {0};
        bool is_wrong = false;
        for (uint64_t part = 0; part < parts; part++) {
            double value = fft_value(problem->type, output, point * parts + part);
            got[part] = isnan(value) ? NAN : value;
            wanted[part] = total(reference->buckets[point * parts + part]) / weight;
            is_wrong |= isnan(value) || fabsl(value - wanted[part]) * weight > allowed;
        }
        if (is_wrong)
            mistakes_add(&mistakes, point, (const char *)output + point * size, size);
        if (is_wrong && mistakes.count == 1)
            error_set(failure, ERROR_WRONG, "out%s is %s, expected %s", mistakes_first_place(&mistakes).text,
                      label_point(got[0], got[1], parts).text, label_point(wanted[0], wanted[1], parts).text);
    }
    mistakes_finish(&mistakes, failure);
    return !error_ok(failure);
}

void fft_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    const Reference *reference = problem->reference;
    Values output = {problem->type, outputs[0], 0, reference->values, 1};
    long double squares = 0;
#pragma omp parallel for reduction(+ : squares) if (output.count > WORTH_THREADS)
    for (uint64_t start = 0; start < reference->bucket_count; start += CHUNK) {
        Bucket chunk[CHUNK] = {{0}};
        sketch_chunk(chunk, start, &output, reference);
        for (uint64_t i = 0; i < size_min(CHUNK, reference->bucket_count - start); i++) {
            long double difference = total(chunk[i]) - total(reference->buckets[start + i]);
            squares += difference * difference;
        }
    }
    long double distance = sqrtl(squares),
                allowed = error_limit(problem) * hypotl(reference->norm, reference->underflow);
    verdict->error = distance == 0 ? 0 : (double)(distance / reference->norm);
    if (!(distance <= allowed) && !report_points(problem, outputs[0], allowed, &verdict->failure))
        report(problem, &output, allowed, verdict);
    else if (distance <= allowed && reference->faintest <= allowed)
        verdict->caveat =
            "the answer could not be verified: on this input, rounding may be as large as the answer";
    double first = fft_value(problem->type, outputs[0], 0);
    if (output_row(problem).parts == 1)
        snprintf(verdict->answer, sizeof verdict->answer, "first=%.5g", first);
    else
        snprintf(verdict->answer, sizeof verdict->answer, "first=%.5g%+.5gi", first,
                 fft_value(problem->type, outputs[0], 1));
}
