#include "benchmarks/reductions.h"

#include <Kokkos_Core.hpp>

namespace irfarm::benchmarks {

// It has a name and public members because nvcc asks that of a class whose lambdas run on a GPU.
template <typename Space>
struct KokkosSums final : RowSums {
  using Vector = Kokkos::View<float*, typename Space::memory_space>;
  template <typename T>
  using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  explicit KokkosSums(const Matrix& matrix)
      : columns(matrix.columns), input("input", matrix.rows * matrix.columns),
        output("output", matrix.rows) {
    Kokkos::deep_copy(input, HostSpan<const float>(matrix.values, input.extent(0)));
  }

  void sumAll() const {
    Vector values = input;
    Kokkos::parallel_reduce(
        "full sum", Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, columns),
        KOKKOS_LAMBDA(std::int64_t at, float& sum) { sum += values(at); },
        Kokkos::View<float, typename Space::memory_space>(output.data()));
  }

  void sumRows() const {
    using Teams = Kokkos::TeamPolicy<Space>;
    Vector values = input;
    Vector sums = output;
    std::int64_t length = columns;
    Kokkos::parallel_for(
        "row sums", Teams(static_cast<int>(output.extent(0)), Kokkos::AUTO),
        KOKKOS_LAMBDA(const typename Teams::member_type& team) {
          std::int64_t row = team.league_rank();
          float total = 0;
          Kokkos::parallel_reduce(
              Kokkos::TeamThreadRange(team, length),
              [&](std::int64_t at, float& sum) { sum += values(row * length + at); }, total);
          Kokkos::single(Kokkos::PerTeam(team), [&] { sums(row) = total; });
        });
  }

  double time(int repeats) override {
    Kokkos::fence();
    Kokkos::Timer timer;
    for (int repeat = 0; repeat < repeats; ++repeat)
      output.extent(0) == 1 ? sumAll() : sumRows();
    Kokkos::fence();
    return timer.seconds();
  }

  std::vector<float> results() override {
    std::vector<float> sums(output.extent(0));
    Kokkos::deep_copy(HostSpan<float>(sums.data(), sums.size()), output);
    return sums;
  }

  std::int64_t columns;
  Vector input, output;
};

std::unique_ptr<RowSums> kokkosSums(const Matrix& matrix, bool onGpu) {
  if (!onGpu)
    return std::make_unique<KokkosSums<Kokkos::DefaultHostExecutionSpace>>(matrix);
#ifdef KOKKOS_ENABLE_CUDA
  return std::make_unique<KokkosSums<Kokkos::Cuda>>(matrix);
#else
  return nullptr;
#endif
}

} // namespace irfarm::benchmarks
