#include "harness/lab/profiler/function_names.h"

#include <gtest/gtest.h>

namespace irfarm::profiler {
namespace {

TEST(FunctionNames, LeaveOutWhatChangesFromBuildToBuild) {
  const std::vector<std::pair<std::string, std::string>> names{
      {"_ZN4mlir5Block10splitBlockEPNS_9OperationE", "mlir::Block::splitBlock"},
      {"_ZNK12_GLOBAL__N_14Fold5matchEi", "Fold::match"},
      {"_Z4walkIiEPKcT_", "walk<int>"},
      {"_ZN1AlsEi", "A::operator<<"},
      {"_ZNKR1A3getEv", "A::get"},
      {"_ZN1A4nameB5cxx11Ev", "A::name"},
      {"_ZZNK1A3runEvENKUliE_clEi", "A::run::{lambda#1}::operator()"},
      {"_ZN4llvm12function_refIFvmEE11callback_fnIZN3lld4LinkEiiE3$_0EEvlm", "lld::Link::$_0"},
      {"_ZNSt17_Function_handlerIFviEZ3runvEUliE_E9_M_invokeERKSt9_Any_dataOi", "run::{lambda#1}"},
      {"_Z3runv.cold", "run"},
      {"_Znwm", "operator new"},
      {"parse.part.0", "parse"},
      {"_ZN5rustc5parse17h0123456789abcdefE", "rustc::parse"}};
  for (const auto& [symbol, name] : names)
    EXPECT_EQ(functionName(symbol), name) << symbol;
}

TEST(FunctionNames, OfClassesAreNotMadeOfOtherText) {
  EXPECT_EQ(className("*N12_GLOBAL__N_14FoldE"), "Fold");
  EXPECT_EQ(className("i"), "");
  EXPECT_EQ(className("Not a name"), "");
}

} // namespace

} // namespace irfarm::profiler
