// A Google Benchmark program for the gate's tests. Its manual times come from the environment, so that no
// verdict depends on the machine.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <string>

static std::string setting(const char *name, const char *fallback) {
    const char *value = std::getenv(name);
    return value ? value : fallback;
}

static void steady(benchmark::State &state) {
    for (auto _ : state)
        state.SetIterationTime(1e-6 * state.range(0));
    state.SetBytesProcessed(state.iterations() * state.range(0) * 2000);
    state.SetComplexityN(state.range(0));
    // Its coefficient of variation is written as NaN.
    state.counters["misses"] = 0;
}
BENCHMARK(steady)
    ->Arg(8)
    ->Arg(64)
    ->UseManualTime()
    ->Iterations(4)
    ->Unit(benchmark::kMicrosecond)
    ->Complexity();

static void changed(benchmark::State &state) {
    std::string fault = setting("FAULT", "");
    std::puts("a benchmark may print");
    if (fault == "crash")
        std::abort();
    if (fault == "error")
        state.SkipWithError("no device");
    for (auto _ : state)
        state.SetIterationTime(std::stod(setting("SECONDS_EACH", "1e-3")));
}
BENCHMARK(changed)->Name("changed<int (*)[2], a::b>")->UseManualTime()->Iterations(4);

static void wall(benchmark::State &state) {
    for (auto _ : state)
        benchmark::DoNotOptimize(std::to_string(state.range(0)));
}
BENCHMARK(wall)->Args({3, 5})->ArgNames({"", "depth"})->Threads(2)->Iterations(100);

BENCHMARK_MAIN();
