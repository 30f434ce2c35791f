#include "compiler/codegen/to_llvm.h"

#include "compiler/codegen/bfloat.h"
#include "compiler/codegen/libdevice_calls.h"
#include "compiler/codegen/payload_guards.h"

#include <llvm/IR/Module.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Conversion/MathToFuncs/MathToFuncs.h>
#include <mlir/Conversion/MathToLLVM/MathToLLVM.h>
#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Dialect/Arith/Transforms/Passes.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Math/Transforms/Passes.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>
#include <mlir/Transforms/DialectConversion.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

/// Upstream has no lowering for these two, which are masks of one LLVM intrinsic.
template <typename Op, llvm::FPClassTest Classes>
LogicalResult lowerClassTest(Op op, PatternRewriter& rewriter) {
  rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(), op.getOperand(), Classes);
  return success();
}

/// Upstream's expansion swaps the bounds.
LogicalResult lowerClamp(math::ClampFOp op, PatternRewriter& rewriter) {
  Value raised = arith::MaximumFOp::create(rewriter, op.getLoc(), op.getValue(), op.getMin());
  rewriter.replaceOpWithNewOp<arith::MinimumFOp>(op, raised, op.getMax());
  return success();
}

/// NVPTX can't select the high half of a product of two bits, which is always zero.
template <typename Op>
LogicalResult lowerBitProduct(Op op, PatternRewriter& rewriter) {
  if (!op.getLow().getType().isInteger(1))
    return failure();
  Value low = arith::AndIOp::create(rewriter, op.getLoc(), op.getLhs(), op.getRhs());
  Value high = arith::ConstantIntOp::create(rewriter, op.getLoc(), 0, 1);
  rewriter.replaceOp(op, {low, high});
  return success();
}

LogicalResult expandOps(ModuleOp module, bool approximate) {
  MLIRContext* context = module.getContext();
  auto findPower = [](Operation* op) {
    return WalkResult(failure(isa<math::IPowIOp, math::FPowIOp>(op)));
  };
  if (module.walk(findPower).wasInterrupted()) {
    PassManager passes(context);
    // NVVM accepts its attributes only once the functions that carry them are lowered.
    passes.enableVerifier(false);
    passes.addPass(createConvertMathToFuncs());
    if (failed(passes.run(module)))
      return failure();
  }

  RewritePatternSet patterns(context);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  patterns.add(lowerClamp);
  patterns.add(lowerBitProduct<arith::MulSIExtendedOp>);
  patterns.add(lowerBitProduct<arith::MulUIExtendedOp>);
  patterns.add(lowerClassTest<math::IsInfOp, llvm::fcInf>);
  patterns.add(lowerClassTest<math::IsNormalOp, llvm::fcNormal>);
  if (approximate)
    populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
      return llvm::is_contained<StringRef>({"math.exp", "math.tanh", "math.erf"}, name);
    });
  GreedyRewriteConfig config;
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  // What is left without convergence is still valid.
  (void)applyPatternsGreedily(module, std::move(patterns), config);
  return success();
}

/// These have no LLVM intrinsic, or lose precision near zero when built from one.
LogicalResult callLibm(ModuleOp module) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation* op) {
    return !isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp, math::ErfOp,
                math::ErfcOp, math::ExpM1Op, math::Log1pOp>(op);
  });
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return applyPartialConversion(module, target, std::move(patterns));
}

LogicalResult convertToLlvmDialect(ModuleOp module) {
  LLVMTypeConverter converter(module.getContext());
  RewritePatternSet patterns(module.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  ConversionTarget target(*module.getContext());
  target.addLegalDialect<LLVM::LLVMDialect>();
  target.addLegalDialect("nvvm");
  target.addLegalOp<ModuleOp>();
  if (failed(applyFullConversion(module, target, std::move(patterns))))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Structured control flow can't return from the middle, so this waits for the flat form.
void returnAfterFaults(ModuleOp module) {
  SmallVector<Block*> faulting;
  module.walk([&](LLVM::StoreOp store) {
    if (store->removeDiscardableAttr(faultAttr))
      faulting.push_back(store->getBlock());
  });
  for (Block* block : faulting) {
    OpBuilder builder(block->getTerminator());
    Location location = block->back().getLoc();
    SmallVector<Value, 1> zeros;
    for (Type type : cast<LLVM::LLVMFuncOp>(block->getParentOp()).getResultTypes())
      zeros.push_back(LLVM::ZeroOp::create(builder, location, type));
    LLVM::ReturnOp::create(builder, location, zeros);
    block->back().erase();
  }
}

std::unique_ptr<llvm::Module> translate(ModuleOp module, llvm::LLVMContext& context,
                                        bool approximate) {
  if (failed(expandOps(module, approximate)) || failed(callLibm(module)) ||
      failed(convertToLlvmDialect(module)))
    return nullptr;
  returnAfterFaults(module);
  return translateModuleToLLVMIR(module, context, "kernels");
}

} // namespace

void loadLoweringDialects(MLIRContext& context) {
  DialectRegistry registry;
  registry.insert<LLVM::LLVMDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  createConvertMathToFuncs()->getDependentDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
}

std::unique_ptr<llvm::Module> lowerToLlvm(ModuleOp module, llvm::LLVMContext& context,
                                          bool approximate) {
  emulateBfloat(module);
  return translate(module, context, approximate);
}

std::unique_ptr<llvm::Module> lowerGpuToLlvm(ModuleOp module, llvm::LLVMContext& context) {
  emulateBfloat(module);
  callLibdevice(module);
  std::unique_ptr<llvm::Module> code = translate(module, context, /*approximate=*/false);
  if (!code)
    return nullptr;
  for (llvm::Function& function : *code) {
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel) {
      function.setConvergent();
    } else if (!function.isDeclaration()) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  return code;
}

} // namespace irfarm::compiler
