// The cost of an empty command beside that of an OpenMP task with the same dependencies, the memory
// of ten million commands, and the growth of destroying buffers.

#include "runtime/graph/graph.h"

#include <benchmark/benchmark.h>
#include <cmath>
#include <ctime>
#include <fstream>
#include <unistd.h>

namespace irfarm::graph {
namespace {

constexpr int width = 16;
constexpr int cells = 2 * width;
constexpr int batch = 100'000;

enum class Shape { Chain, Fan, Stencil };

/// Calls `step` with the cell that each task writes, and then those that it reads.
template <typename Step>
void forEachTask(Shape shape, int count, const Step& step) {
  for (int task = 0; task < count; ++task) {
    int column = task % width;
    if (shape == Shape::Chain || (shape == Shape::Fan && column == 0)) {
      step(0);
    } else if (shape == Shape::Fan) {
      step(column, 0);
    } else {
      int row = task / width % 2 * width;
      int previous = width - row;
      step(row + column, previous + (column + width - 1) % width, previous + column,
           previous + (column + 1) % width);
    }
  }
}

void empty(const Task&) { benchmark::ClobberMemory(); }

class Submitter {
public:
  Submitter() {
    for (Buffer& buffer : buffers)
      buffer = graph.createBuffer(1);
  }

  void run(Shape shape, Runner runner, int count) {
    forEachTask(shape, count, [&](int written, auto... read) {
      graph.submit(queue,
                   {buffers[written].access(Mode::ReadWrite), buffers[read].access(Mode::Read)...},
                   empty, runner);
    });
    graph.drain();
  }

  Graph graph;

private:
  QueueId queue = graph.createQueue();
  std::array<Buffer, cells> buffers;
};

void reportCost(benchmark::State& state) {
  using benchmark::Counter;
  state.counters["per_task"] = {batch, Counter::kIsIterationInvariantRate | Counter::kInvert};
}

void commands(benchmark::State& state, Shape shape, Runner runner) {
  Submitter submitter;
  for (auto _ : state)
    submitter.run(shape, runner, batch);
  reportCost(state);
}

#ifdef _OPENMP
char tokens[cells];

void spawn([[maybe_unused]] int written) {
#pragma omp task depend(inout : tokens[written])
  benchmark::ClobberMemory();
}

void spawn([[maybe_unused]] int written, [[maybe_unused]] int read) {
#pragma omp task depend(inout : tokens[written]) depend(in : tokens[read])
  benchmark::ClobberMemory();
}

void spawn([[maybe_unused]] int written, [[maybe_unused]] int left, [[maybe_unused]] int middle,
           [[maybe_unused]] int right) {
#pragma omp task depend(inout : tokens[written])                                                   \
    depend(in : tokens[left], tokens[middle], tokens[right])
  benchmark::ClobberMemory();
}

void tasks(benchmark::State& state, Shape shape, int threads) {
  for (auto _ : state) {
#pragma omp parallel num_threads(threads)
#pragma omp single
    {
      // GCC's runtime is quadratic in the tasks that are pending, so they get the graph's window.
      std::size_t pending = 0;
      forEachTask(shape, batch, [&](auto... used) {
        spawn(used...);
        if (++pending % Options().window == 0) {
#pragma omp taskwait
        }
      });
    }
  }
  reportCost(state);
}
#endif

double residentBytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void memory(benchmark::State& state) {
  for (auto _ : state) {
    Submitter submitter;
    submitter.run(Shape::Stencil, Runner::Worker, 1'000'000);
    double early = residentBytes();
    submitter.run(Shape::Stencil, Runner::Worker, 9'000'000);
    state.counters["bytes_gained_after_1M"] = residentBytes() - early;
    state.counters["peak_commands"] = static_cast<double>(submitter.graph.census().peakCommands);
  }
}

/// One command writes all the buffers, and so survives to the end. Others read neighbours.
double secondsToDestroy(int count) {
  Graph graph;
  QueueId queue = graph.createQueue();
  std::vector<Buffer> buffers(count);
  std::vector<Accessor> all;
  for (Buffer& buffer : buffers) {
    buffer = graph.createBuffer(1);
    all.push_back(buffer.access(Mode::Write));
  }
  graph.submit(queue, all, empty);
  for (int at = 1; at < count; ++at)
    graph.submit(queue, {buffers[at - 1].access(Mode::Read), buffers[at].access(Mode::Read)},
                 empty);
  std::clock_t begin = std::clock();
  buffers.clear();
  return static_cast<double>(std::clock() - begin) / CLOCKS_PER_SEC;
}

/// The exponent is the least-squares slope over doubling sizes, each the best of five runs.
void destruction(benchmark::State& state) {
  constexpr int first = 14, last = 19;
  for (auto _ : state) {
    double covariance = 0, variance = 0;
    for (int power = first; power <= last; ++power) {
      double best = INFINITY;
      for (int run = 0; run < 5; ++run)
        best = std::min(best, secondsToDestroy(1 << power));
      double offset = power - (first + last) / 2.0;
      covariance += offset * std::log2(best);
      variance += offset * offset;
      state.counters["per_buffer"] = best / (1 << power);
    }
    state.counters["exponent"] = covariance / variance;
  }
}

void registerAll() {
  for (auto [name, shape] :
       {std::pair("chain", Shape::Chain), {"fan", Shape::Fan}, {"stencil", Shape::Stencil}}) {
    auto add = [prefix = std::string(name), shape = shape](const char* suffix, auto body,
                                                           auto how) {
      benchmark::RegisterBenchmark((prefix + suffix).c_str(), body, shape, how)
          ->UseRealTime()
          ->MeasureProcessCPUTime()
          ->Unit(benchmark::kMillisecond);
    };
    add("/graph", commands, Runner::Any);
    add("/graph_worker", commands, Runner::Worker);
#ifdef _OPENMP
    add("/openmp_1_thread", tasks, 1);
    add("/openmp_2_threads", tasks, 2);
#endif
  }
  benchmark::RegisterBenchmark("memory", memory)->Iterations(1)->Unit(benchmark::kSecond);
  benchmark::RegisterBenchmark("destruction", destruction)->Iterations(1)->Unit(benchmark::kSecond);
}

} // namespace
} // namespace irfarm::graph

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
#ifndef _OPENMP
  benchmark::AddCustomContext("openmp", "not found by the build, so its rows are missing");
#endif
  irfarm::graph::registerAll();
  benchmark::RunSpecifiedBenchmarks();
}
