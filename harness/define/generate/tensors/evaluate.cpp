#include <algorithm>
#include <cstdlib>

#include "harness/define/generate/reference/npy.h"
#include "harness/define/generate/tensors/plan.h"

namespace irfarm::generate::tensors {
namespace {

class Evaluator {
public:
  explicit Evaluator(const Program& program) : modulus(program.modulus) {
    Random random = program.random.fork(0);
    for (int matrix = 0; matrix < 2; ++matrix)
      state.push_back(
          randomDense({program.extents[0], program.extents[1]}, 0, modulus - 1, random));
    for (const std::size_t extent : program.extents) {
      vectors.push_back(randomDense({extent}, 0, modulus - 1, random));
      weights.push_back(randomDense({extent, extent}, -1, 1, random));
    }
  }

  void run(const Step& step);

  std::vector<Dense> state;
  std::vector<Dense> vectors;
  std::vector<Dense> weights;

private:
  std::int64_t wrap(std::int64_t value) const { return value & (modulus - 1); }
  std::int64_t updated(const Update& update, std::int64_t target, std::int64_t source) const;
  void apply(const Update& update, Dense& target, const Dense& source) const;
  void addAlong(std::size_t axis, Dense& target, const Dense& vector) const;
  void applySlice(const Step& step, Dense& target, const Dense& source) const;

  std::int64_t modulus;
};

std::int64_t Evaluator::updated(const Update& update, std::int64_t target,
                                std::int64_t source) const {
  switch (update.kind) {
  case Update::Kind::Scale:
    return wrap(target * update.factor + update.constant);
  case Update::Kind::Subtract:
    return wrap(target - source * update.factor);
  case Update::Kind::Clamp:
    return wrap(target + std::max(source, update.constant));
  case Update::Kind::Distance:
    return wrap(target + std::abs(source - update.constant));
  case Update::Kind::Add:
    break;
  }
  return wrap(target + source);
}

void Evaluator::apply(const Update& update, Dense& target, const Dense& source) const {
  for (std::size_t index = 0; index < target.values.size(); ++index)
    target.values[index] = updated(update, target.values[index], source.values[index]);
}

void Evaluator::addAlong(std::size_t axis, Dense& target, const Dense& vector) const {
  target = tabulate(target.shape[0], target.shape[1], [&](std::size_t row, std::size_t column) {
    return wrap(target.at(row, column) + vector.values[axis == 0 ? row : column]);
  });
}

void Evaluator::applySlice(const Step& step, Dense& target, const Dense& source) const {
  const auto& [rows, columns] = step.windows;
  for (std::size_t row = 0; row < target.shape[0] - rows.margin; ++row)
    for (std::size_t column = 0; column < target.shape[1] - columns.margin; ++column) {
      std::int64_t& element = target.at(rows.targetOffset + row, columns.targetOffset + column);
      element = updated(step.first, element,
                        source.at(rows.sourceOffset + row, columns.sourceOffset + column));
    }
}

void Evaluator::run(const Step& step) {
  Dense& target = state[step.target];
  Dense& source = state[1 - step.target];
  switch (step.kind) {
  case Step::Kind::Elementwise:
    apply(step.first, target, source);
    break;
  case Step::Kind::Broadcast:
    addAlong(step.axis, target, vectors[step.inputAxis(step.axis)]);
    break;
  case Step::Kind::Sum:
    addAlong(1 - step.axis, target, reduce(source, step.axis, 0, std::plus()));
    break;
  case Step::Kind::Maximum:
    addAlong(1 - step.axis, target,
             reduce(source, step.axis, 0,
                    [](std::int64_t a, std::int64_t b) { return std::max(a, b); }));
    break;
  case Step::Kind::Matmul:
    apply({Update::Kind::Add}, target, matmul(source, weights[step.inputAxis(1)]));
    break;
  case Step::Kind::Transpose:
    target = transpose(target);
    source = transpose(source);
    break;
  case Step::Kind::Slice:
    applySlice(step, target, source);
    break;
  case Step::Kind::Loop:
    for (std::uint64_t trip = 0; trip < step.trips; ++trip) {
      apply(step.first, target, source);
      apply(step.second, state[1 - step.target], state[step.target]);
    }
    break;
  case Step::Kind::Branch: {
    const bool inOrder = source.at(0, 0) < modulus / 2;
    apply(inOrder ? step.first : step.second, target, source);
    apply(inOrder ? step.second : step.first, target, source);
    break;
  }
  }
}

} // namespace

Reference evaluate(const Program& program, const std::filesystem::path& folder) {
  const auto save = [&](const std::vector<Dense>& tensors, std::string_view stem,
                        std::vector<std::filesystem::path>& paths) {
    for (const Dense& tensor : tensors) {
      paths.push_back(folder / fmt::format("{}{}.npy", stem, paths.size()));
      writeNpy(paths.back(), program.type, tensor);
    }
  };

  Reference reference{.function = "main"};
  Evaluator evaluator(program);
  save(evaluator.state, "input", reference.inputs);
  save(evaluator.vectors, "input", reference.inputs);
  save(evaluator.weights, "input", reference.inputs);
  Planner planner(program);
  while (const std::optional<Step> step = planner.next())
    evaluator.run(*step);
  save(evaluator.state, "expected", reference.expected);
  return reference;
}

} // namespace irfarm::generate::tensors
