#include "src/check/timeline.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* A stretch is a twentieth of the timeline, and has at least this many points. */
enum { LEAST_STRETCH = 3, STRETCHES = 20 };

double timeline_period_ns(double duration_ns) {
    return fmax(fmin(1e9, duration_ns / 10), duration_ns / TIMELINE_MOST_POINTS);
}

static const char *flags_of(bool is_capped, bool is_hot, bool is_braked) {
    static const char *const flags[] = {"",
                                        FLAG_POWER_LIMITED,
                                        FLAG_HOT,
                                        FLAG_POWER_LIMITED " " FLAG_HOT,
                                        FLAG_BRAKED,
                                        FLAG_POWER_LIMITED " " FLAG_BRAKED,
                                        FLAG_HOT " " FLAG_BRAKED,
                                        FLAG_POWER_LIMITED " " FLAG_HOT " " FLAG_BRAKED};
    return flags[is_capped + 2 * is_hot + 4 * is_braked];
}

void timeline_set_sensors(Row *point, const Sensors readings[], size_t count) {
    Course course = course_of(readings, count);
    point->clock_mhz = course.clock_mhz > 0 ? course.clock_mhz : NAN;
    point->celsius = course.hottest ? (double)course.hottest : NAN;
    point->watts = course.mean_watts > 0 ? round(course.mean_watts) : NAN;
    point->flags = flags_of(course.capped, course.is_hot, course.is_braked);
}

static double median_rate(const Row points[], size_t count) {
    double *rates = memory_new(count, sizeof *rates);
    for (size_t i = 0; i < count; i++)
        rates[i] = points[i].rate;
    double median = statistics_summarise(rates, count).median;
    free(rates);
    return median;
}

double timeline_sustained_rate(const Row points[], size_t count) {
    return median_rate(points + count / 2, count - count / 2);
}

Sag timeline_sag(const Row points[], size_t count) {
    size_t stretch = size_max(LEAST_STRETCH, count / STRETCHES);
    Sag sag = {NAN, NAN, NAN};
    double best = 0;
    /* A card runs faster until its power limit takes hold, so the first point is left out. */
    for (size_t later = 1 + stretch; later + stretch <= count; later++) {
        best = fmax(best, median_rate(points + later - stretch, stretch));
        double rate = fmin(best, median_rate(points + later, stretch));
        if (isnan(sag.before) || rate / best < sag.after / sag.before)
            sag = (Sag){best, rate, points[later + stretch / 2].elapsed_s};
    }
    return sag;
}
