#include "harness/define/generate/family.h"
#include "harness/define/generate/shapes/grammar.h"

namespace irfarm::generate {
namespace {

Shape shapeOf(const Shard& shard) { return parseShape(shard.choices.at("shape")); }

} // namespace

Family shapeFamily() {
  return {
      .info = {.name = "shape",
               .summary = "A structure that repeats a unit of steps, as `irfarm hunt` tries them",
               .unit = "units",
               .suffix = ".mlir",
               .params = {{.name = "shape",
                           .defaultValue = "mlir:seq.if.mix",
                           .help = "a language and its words, which docs/hunt.md lists",
                           .isText = true}},
               .opsPerUnit = 8},
      .emit = [](const Shard& shard, Writer& out) { printShape(shapeOf(shard), shard.size, out); },
      .check = [](const Shard& shard) { shapeOf(shard); },
      .suffix = [](const Shard& shard) { return shapeOf(shard).suffix(); }};
}

} // namespace irfarm::generate
