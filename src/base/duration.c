#include "base/duration.h"

#include "base/vec.h"

#include <math.h>

enum { MICROSECONDS, MILLISECONDS, SECONDS };

static const time_unit units[] = {
    [MICROSECONDS] = {.name = "us", .seconds = 1e-6},
    [MILLISECONDS] = {.name = "ms", .seconds = 1e-3},
    [SECONDS] = {.name = "s", .seconds = 1},
    {.name = "m", .seconds = 60},
    {.name = "min", .seconds = 60},
    {.name = "h", .seconds = 3600},
    {.name = "\xc2\xb5s", .seconds = 1e-6}, /* with U+00B5, the micro sign */
};

bool parse_duration(span chars, duration *parsed) {
    chars = span_trim(chars);
    if (!span_take_real(&chars, &parsed->number))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        parsed->unit = &units[i];
        if (span_is(span_trim(chars), units[i].name))
            return true;
    }
    return false;
}

bool parse_seconds(span chars, double *seconds) {
    duration parsed;
    if (parse_duration(chars, &parsed)) {
        *seconds = seconds_in(parsed);
        return true;
    }
    return span_take_real(&chars, seconds) && !chars.size;
}

duration readable_duration(double seconds) {
    size_t unit = SECONDS;
    while (unit > MICROSECONDS && fabs(seconds) < units[unit].seconds)
        unit--;
    return (duration){.number = seconds / units[unit].seconds, .unit = &units[unit]};
}
