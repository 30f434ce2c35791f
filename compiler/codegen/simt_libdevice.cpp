#include "compiler/codegen/simt_libdevice.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;

/// Each also exists with the suffix `f`.
constexpr StringLiteral sameInLibm[] = {
    "acos",  "acosh", "asin", "asinh",     "atan",      "atan2", "atanh", "cbrt",
    "ceil",  "cos",   "cosh", "copysign",  "erf",       "erfc",  "exp",   "exp10",
    "exp2",  "expm1", "fabs", "floor",     "fma",       "fmax",  "fmin",  "fmod",
    "hypot", "log",   "log2", "nearbyint", "log10",     "log1p", "pow",   "rint",
    "round", "sin",   "sinh", "sqrt",      "remainder", "tan",   "tanh",  "trunc"};

Value* emitBody(IRBuilder<>& builder, Function& function, StringRef name) {
  SmallVector<Value*> operands(make_pointer_range(function.args()));
  if (operands.empty())
    return nullptr;
  Type* result = function.getReturnType();
  auto is = [&](std::initializer_list<StringRef> names) { return is_contained(names, name); };
  auto test = [&](FPClassTest classes) {
    return builder.CreateZExt(builder.createIsFPClass(operands[0], classes), result);
  };
  if (is_contained(sameInLibm, name) ||
      (name.ends_with("f") && is_contained(sameInLibm, name.drop_back())))
    return builder.CreateCall(
        function.getParent()->getOrInsertFunction(name, function.getFunctionType()), operands);
  if (is({"rsqrt", "rsqrtf"}))
    return builder.CreateFDiv(ConstantFP::get(result, 1),
                              builder.CreateUnaryIntrinsic(Intrinsic::sqrt, operands[0]));
  if (is({"powi", "powif"}))
    return builder.CreateIntrinsic(result, Intrinsic::powi, operands);
  if (is({"abs", "llabs"}))
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, operands[0], builder.getFalse());
  if (is({"isnanf", "isnand"}))
    return test(fcNan);
  if (is({"isinff", "isinfd"}))
    return test(fcInf);
  if (is({"finitef", "isfinited"}))
    return test(fcFinite);
  return nullptr;
}

} // namespace

Error defineWithLibm(Function& function) {
  StringRef name = function.getName();
  name.consume_front("__nv_");
  name.consume_front("fast_");
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  Value* result = emitBody(builder, function, name);
  if (!result)
    return createStringError("the simt device does not model " + function.getName());
  builder.CreateRet(result);
  function.setLinkage(GlobalValue::InternalLinkage);
  return Error::success();
}

} // namespace irfarm::compiler
