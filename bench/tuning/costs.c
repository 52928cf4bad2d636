#include "bench/tuning/costs.h"

#include <math.h>

double costs_estimate(const CostModel *model, const Terms *counts, const Terms *costs, Terms *shares) {
    double ns[RESOURCES] = {0}, squares = 0;
    for (int t = 0; t < model->term_count; t++)
        ns[model->terms[t].resource] += counts->of[t] * costs->of[t];
    for (Resource resource = 0; resource < RESOURCE_SERIAL; resource++)
        squares += ns[resource] * ns[resource];
    double overlapped = sqrt(squares), total = overlapped + ns[RESOURCE_SERIAL];
    for (int t = 0; shares && t < model->term_count; t++) {
        Resource resource = model->terms[t].resource;
        double exposed = resource == RESOURCE_SERIAL ? 1 : ns[resource] / overlapped;
        shares->of[t] = exposed * counts->of[t] * costs->of[t] / total;
    }
    return total;
}
