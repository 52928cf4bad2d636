#include "src/check/course.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <stdlib.h>

Course course_of(const Sensors readings[], size_t count) {
    Course course = {0};
    double *clocks = memory_new(count, sizeof *clocks), watts = 0;
    size_t clock_count = 0, power_count = 0, hot = 0, braked = 0;
    for (size_t i = 0; i < count; i++) {
        Sensors now = readings[i];
        if (now.clock_mhz)
            clocks[clock_count++] = now.clock_mhz;
        course.hottest = now.celsius > course.hottest ? now.celsius : course.hottest;
        course.most_watts = now.watts > course.most_watts ? now.watts : course.most_watts;
        watts += now.watts;
        power_count += now.watts > 0;
        hot += now.is_hot;
        braked += now.is_braked;
        course.capped |= now.is_capped;
        course.link = link_rate(now.link) > link_rate(course.link) ? now.link : course.link;
    }
    course.clock_mhz = clock_count ? statistics_summarise(clocks, clock_count).median : 0;
    course.mean_watts = power_count ? watts / (double)power_count : 0;
    course.is_hot = hot > count / 4;
    course.is_braked = braked > count / 4;
    free(clocks);
    return course;
}
