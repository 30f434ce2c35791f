#include "compiler/codegen/simt_libdevice.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;

/// Those that `callLibdevice` emits. Each also exists with the suffix `f`.
constexpr StringLiteral sameInLibm[] = {
    "acos",  "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos",
    "cosh",  "erf",   "erfc", "exp",   "exp2", "expm1", "fmod",  "log",  "log10",
    "log1p", "log2",  "pow",  "sin",   "sinh", "tan",   "tanh"};

} // namespace

Error defineWithLibm(Function& function) {
  StringRef name = function.getName();
  name.consume_front("__nv_");
  if (!is_contained(sameInLibm, name) &&
      !(name.ends_with("f") && is_contained(sameInLibm, name.drop_back())))
    return createStringError("the simt device does not model " + function.getName());
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  SmallVector<Value*> operands(make_pointer_range(function.args()));
  builder.CreateRet(builder.CreateCall(
      function.getParent()->getOrInsertFunction(name, function.getFunctionType()), operands));
  function.setLinkage(GlobalValue::InternalLinkage);
  return Error::success();
}

} // namespace irfarm::compiler
