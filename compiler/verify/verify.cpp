#include "compiler/verify/verify.h"

#include "compiler/verify/inner_refs.h"

#include <mlir/IR/Verifier.h>

namespace irfarm::compiler {

using namespace mlir;

LogicalResult verifyInnerRefs(ModuleOp module, const Options& options, Metrics& metrics) {
  LabelTables tables;
  auto check = options.legacy.contains("verifier") ? checkNamespaceLegacy : checkNamespace;
  if (failed(tables.build(module)) || failed(check(module, tables)) || failed(orderModules(tables)))
    return failure();
  if (!tables.modules().empty()) {
    std::int64_t labels = 0;
    for (const ModuleTable& table : tables.modules())
      labels += table.labels.size();
    metrics.count("verify.labels", labels, "labels");
  }
  return success();
}

LogicalResult runVerify(ModuleOp module, const Options& options, Metrics& metrics) {
  return success(succeeded(checkTypeSizes(module)) && succeeded(verify(module)) &&
                 succeeded(checkInput(module)) &&
                 succeeded(verifyInnerRefs(module, options, metrics)));
}

} // namespace irfarm::compiler
