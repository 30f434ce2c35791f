#include "harness/define/generate/family.h"
#include "harness/define/generate/tensors/plan.h"

namespace irfarm::generate {

Family tensorsFamily() {
  return {
      .info =
          {.name = "tensors",
           .summary = "A runnable program of linalg, tensor and scf ops on two matrices",
           .unit = "ops",
           .suffix = ".mlir",
           .params = {choiceParam("type", {"f32", "f16", "f64", "i32", "i64"}, "the element type"),
                      numberParam("rows", 12, {1, 1024}, "rows of each matrix; at most 64 for f16"),
                      numberParam("columns", 20, {1, 1024},
                                  "columns of each matrix; at most 64 for f16"),
                      choiceParam("shape", {"static", "dynamic"}, "whether types show the extents"),
                      choiceParam("mix", {"all", "straight", "elementwise"},
                                  "every kind of op, no control flow, or only fusable ops")},
           .opsPerUnit = 7},
      .emit = [](const Shard& shard, Writer& out) { tensors::print(tensors::Program(shard), out); },
      .check = [](const Shard& shard) { tensors::checkExact(tensors::Program(shard)); },
      .writeReference =
          [](const Shard& shard, const std::filesystem::path& folder) {
            return tensors::evaluate(tensors::Program(shard), folder);
          }};
}

} // namespace irfarm::generate
