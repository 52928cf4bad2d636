/* Change points: splits one case's history into levels, against its own run-to-run noise. All is in natural
 * logarithms of time. docs/trend.md has the rules. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Observation {
    double value;
    bool is_expected; /* the machine changed just before it, so a step here needs less evidence */
    bool is_outlier;  /* set by steps_fit, as is the next */
    double level;
} Observation;

typedef struct Step {
    size_t at; /* the first observation of the new level */
    double before, after;
    double margin; /* half the width of the change's 95% interval; INFINITY with too few runs */
} Step;

typedef struct Noise {
    double deviation; /* the standard deviation about the levels, or NAN with too few runs */
    double freedom;   /* degrees of it */
} Noise;

typedef struct StepRules {
    double threshold; /* a smaller change is no step */
    double grain;     /* the least noise that the timer can show */
    double plain;     /* a larger change is a step even in a history too short to show its noise */
    double chance; /* of a false slowdown at the newest run, and at most twice that of any other false step */
    Noise usual;   /* of the other cases; zeroed if unknown */
} StepRules;

typedef struct Steps {
    Step *items; /* oldest first; the caller frees them */
    size_t count;
    Noise noise; /* its own */
} Steps;

/* There is at least one observation. Only the newest can be a level by itself, or one that the machine
 * changed after or before. */
Steps steps_fit(Observation observations[], size_t count, StepRules rules);
/* What the cases' noises say of any one case's: the more alike they are, the more degrees of freedom. */
Noise steps_usual_noise(const Noise noises[], size_t count);
