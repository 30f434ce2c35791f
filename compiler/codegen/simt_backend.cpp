#include "compiler/codegen/simt_backend.h"

#include "compiler/codegen/simt_libdevice.h"
#include "runtime/module/gpu_abi.h"
#include "runtime/module/simt_abi.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace irfarm::compiler {
namespace {

using namespace llvm;
namespace gpu = module::gpu;
namespace simt = module::simt;
using simt::Request;

Error unmodelled(const Twine& what) {
  return createStringError("the simt device does not model " + what);
}

bool isShared(const GlobalVariable& global) {
  return global.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// Only a kernel knows its lane, so all the code that it calls moves into it.
Error inlineCallees(Function& kernel) {
  SmallVector<std::pair<CallBase*, std::size_t>> calls;
  for (Instruction& instruction : instructions(kernel))
    if (auto* call = dyn_cast<CallBase>(&instruction))
      calls.emplace_back(call, 0);
  while (!calls.empty()) {
    auto [call, depth] = calls.pop_back_val();
    Function* callee = call->getCalledFunction();
    if (!callee)
      return unmodelled("inline assembly or indirect calls");
    if (callee->isDeclaration())
      continue;
    InlineFunctionInfo info;
    if (callee == &kernel || depth > kernel.getParent()->size() ||
        !InlineFunction(*call, info).isSuccess())
      return unmodelled("recursion, as in " + callee->getName());
    for (CallBase* inner : info.InlinedCallSites)
      calls.emplace_back(inner, depth + 1);
  }
  return Error::success();
}

/// Moves a kernel's body into a function with the signature of simt::Kernel::code.
class KernelRewriter {
public:
  explicit KernelRewriter(Function& kernel)
      : kernel(kernel), code(*kernel.getParent()), builder(kernel.getContext()) {}

  Error run() {
    Type* pointer = builder.getPtrTy();
    body = Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
                            GlobalValue::InternalLinkage, kernel.getName() + ".lane", code);
    // A frame larger than a fiber's guard page must not step over it.
    body->addFnAttr("probe-stack", "inline-asm");
    body->splice(body->end(), &kernel);
    SmallVector<Instruction*> original(make_pointer_range(instructions(*body)));
    builder.SetInsertPointPastAllocas(body);
    if (Error error = bindParameters())
      return error;
    if (Error error = bindSharedArrays(original))
      return error;
    // Checks split blocks, and a variable stays in a register only if it is in the first.
    for (Instruction* instruction : original)
      if (auto* local = dyn_cast<AllocaInst>(instruction); local && local->isStaticAlloca())
        local->moveBefore(body->getEntryBlock().begin());
    for (Instruction* instruction : original)
      if (Error error = rewrite(*instruction))
        return error;
    describe();
    return Error::success();
  }

private:
  Value* field(unsigned parameter, std::size_t offset, Type* type) {
    return builder.CreateLoad(
        type, builder.CreatePtrAdd(body->getArg(parameter), builder.getInt64(offset)));
  }

  Value* nextArgument(Type* type) {
    std::size_t start = sizes.size() * sizeof(simt::Argument);
    Value* value = field(1, start + offsetof(simt::Argument, value), type);
    numbers[value] = sizes.size();
    sizes.push_back(field(1, start + offsetof(simt::Argument, bytes), builder.getInt64Ty()));
    return value;
  }

  Error bindParameters() {
    for (Argument& parameter : kernel.args()) {
      Type* type = parameter.getType();
      if (type->isPointerTy() && parameter.getArgNo() == pointers)
        ++pointers;
      else if (!type->isIntegerTy(64))
        return createStringError("parameter " + Twine(parameter.getArgNo()) + " of " +
                                 kernel.getName() + " is neither a leading pointer nor an i64");
      parameter.replaceAllUsesWith(nextArgument(type));
    }
    if (pointers < 2)
      return createStringError(kernel.getName() + " lacks the fault word or the scratch memory");
    return Error::success();
  }

  Error bindSharedArrays(ArrayRef<Instruction*> original) {
    DenseMap<GlobalVariable*, Value*> addresses;
    std::uint64_t total = 0;
    for (Instruction* instruction : original) {
      for (Use& operand : instruction->operands()) {
        auto* global = dyn_cast<GlobalVariable>(operand);
        if (!global || !isShared(*global))
          continue;
        Value*& address = addresses[global];
        if (!address) {
          address = nextArgument(global->getType());
          const DataLayout& layout = code.getDataLayout();
          std::uint64_t bytes = layout.getTypeAllocSize(global->getValueType());
          Align alignment =
              layout.getValueOrABITypeAlignment(global->getAlign(), global->getValueType());
          shared.append({bytes, alignment.value()});
          total = alignTo(total, alignment) + bytes;
        }
        operand.set(address);
      }
    }
    if (total > gpu::maxSharedBytes)
      return createStringError(kernel.getName() + " has " + Twine(total) +
                               " bytes of shared memory; the limit is " +
                               Twine(gpu::maxSharedBytes));
    return Error::success();
  }

  Value* request(Request kind, ArrayRef<Value*> operands) {
    Type* word = builder.getInt64Ty();
    SmallVector<Value*> all{body->getArg(0), builder.getInt32(static_cast<std::uint32_t>(kind))};
    for (Value* operand : operands)
      all.push_back(builder.CreateZExt(operand, word));
    all.resize(6, builder.getInt64(0));
    auto* type = FunctionType::get(
        word, {builder.getPtrTy(), builder.getInt32Ty(), word, word, word, word}, false);
    return builder.CreateCall(type, field(0, offsetof(simt::Lane, call), builder.getPtrTy()), all);
  }

  /// An access is checked against the argument that its pointer comes from, so that it is caught
  /// even if it lands in another buffer.
  void check(Instruction& access, Request kind, Value* pointer, Value* bytes, Align alignment) {
    SmallVector<const Value*> origins;
    getUnderlyingObjects(pointer, origins, nullptr, /*MaxLookup=*/0);
    if (all_of(origins, IsaPred<AllocaInst, GlobalVariable>))
      return;
    auto found = origins.size() == 1 ? numbers.find(origins[0]) : numbers.end();
    std::uint64_t number = found == numbers.end() ? simt::anyArgument : found->second;
    builder.SetInsertPoint(&access);
    Type* word = builder.getInt64Ty();
    Value* address = builder.CreatePtrToInt(pointer, word);
    bytes = builder.CreateZExt(bytes, word);
    if (number < pointers - 1) {
      Value* offset = builder.CreateSub(address, builder.CreatePtrToInt(found->first, word));
      Value* starts = builder.CreateBinaryIntrinsic(
          Intrinsic::usub_sat, builder.CreateAdd(sizes[number], builder.getInt64(1)), bytes);
      Value* outside = builder.CreateICmpUGE(offset, starts);
      Value* askew = builder.CreateIsNotNull(builder.CreateAnd(address, alignment.value() - 1));
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateOr(outside, askew),
                                                       access.getIterator(), /*Unreachable=*/true));
    }
    request(kind, {address, bytes, builder.getInt64(alignment.value()), builder.getInt64(number)});
  }

  template <typename Access>
  void check(Access& access, Request kind, Type* type) {
    check(access, kind, access.getPointerOperand(),
          builder.getInt64(code.getDataLayout().getTypeStoreSize(type)), access.getAlign());
  }

  /// One thread runs all the lanes of a launch, so atomics and fences need no hardware support.
  Error rewrite(Instruction& instruction) {
    // Promises about memory would let the optimiser remove the checks of those promises.
    instruction.dropUnknownNonDebugMetadata();
    if (auto* offset = dyn_cast<GetElementPtrInst>(&instruction)) {
      offset->setNoWrapFlags(GEPNoWrapFlags::none());
    } else if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      check(*load, load->isAtomic() ? Request::Atomic : Request::Read, load->getType());
      load->setAtomic(AtomicOrdering::NotAtomic);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      check(*store, store->isAtomic() ? Request::Atomic : Request::Write,
            store->getValueOperand()->getType());
      store->setAtomic(AtomicOrdering::NotAtomic);
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      check(*update, Request::Atomic, update->getType());
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      check(*exchange, Request::Atomic, exchange->getNewValOperand()->getType());
      lowerAtomicCmpXchgInst(exchange);
    } else if (isa<FenceInst, AssumeInst, NoAliasScopeDeclInst>(instruction)) {
      instruction.eraseFromParent();
    } else if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) {
      if (auto* copy = dyn_cast<MemTransferInst>(fill))
        check(*copy, Request::Read, copy->getRawSource(), copy->getLength(),
              copy->getSourceAlign().valueOrOne());
      check(*fill, Request::Write, fill->getRawDest(), fill->getLength(),
            fill->getDestAlign().valueOrOne());
    } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
      return rewriteCall(*call);
    }
    return Error::success();
  }

  Error rewriteCall(CallInst& call) {
    StringRef fullName = call.getCalledFunction()->getName();
    StringRef name = fullName;
    builder.SetInsertPoint(&call);
    if (name == "llvm.trap") {
      request(Request::Trap, {});
      return Error::success();
    }
    if (!name.consume_front("llvm.nvvm.")) {
      bool takesPointer = any_of(
          call.args(), [](const Use& operand) { return operand->getType()->isPtrOrPtrVectorTy(); });
      return takesPointer && !call.isLifetimeStartOrEnd() ? unmodelled(fullName) : Error::success();
    }
    if (!name.starts_with("membar.") && !name.starts_with("fence.")) {
      Value* result = nullptr;
      if (name.consume_front("read.ptx.sreg."))
        result = specialRegister(name);
      else if (name.consume_front("shfl.sync."))
        result = shuffle(call, name);
      else if (name.consume_front("barrier.cta.") && name.consume_back(".all"))
        result = barrier(call, name);
      if (!result)
        return unmodelled(fullName);
      if (!call.getType()->isVoidTy())
        call.replaceAllUsesWith(result);
    }
    call.eraseFromParent();
    return Error::success();
  }

  Value* laneField(std::size_t offset) { return field(0, offset, builder.getInt32Ty()); }

  Value* specialRegister(StringRef name) {
    if (name == "warpsize")
      return builder.getInt32(gpu::warpLanes);
    if (name == "laneid")
      return builder.CreateAnd(laneField(offsetof(simt::Lane, thread)), gpu::warpLanes - 1);
    auto [quantity, axis] = name.split('.');
    std::size_t offset = StringSwitch<std::size_t>(quantity)
                             .Case("tid", offsetof(simt::Lane, thread))
                             .Case("ntid", offsetof(simt::Lane, threads))
                             .Case("ctaid", offsetof(simt::Lane, workgroup))
                             .Case("nctaid", offsetof(simt::Lane, workgroups))
                             .Default(0);
    if (offset == 0)
      return nullptr;
    return axis == "x" ? laneField(offset) : builder.getInt32(quantity.starts_with("n") ? 1 : 0);
  }

  Value* shuffle(CallInst& call, StringRef name) {
    Request kind = StringSwitch<Request>(name.split('.').first)
                       .Case("up", Request::ShuffleUp)
                       .Case("down", Request::ShuffleDown)
                       .Case("bfly", Request::ShuffleButterfly)
                       .Default(Request::ShuffleIndex);
    auto wide = [&](unsigned operand) {
      return builder.CreateZExt(call.getArgOperand(operand), builder.getInt64Ty());
    };
    Value* sent = call.getArgOperand(1);
    Value* answer = request(kind, {builder.getInt64(sites++), wide(0),
                                   builder.CreateBitCast(sent, builder.getInt32Ty()),
                                   builder.CreateOr(builder.CreateShl(wide(3), 32), wide(2))});
    Value* value =
        builder.CreateBitCast(builder.CreateTrunc(answer, builder.getInt32Ty()), sent->getType());
    if (!call.getType()->isStructTy())
      return value;
    Value* inRange = builder.CreateIsNotNull(builder.CreateLShr(answer, 32));
    return builder.CreateInsertValue(
        builder.CreateInsertValue(PoisonValue::get(call.getType()), value, 0), inRange, 1);
  }

  Value* barrier(CallInst& call, StringRef name) {
    // Lanes meet at one instruction if it is aligned, and otherwise at any with the same number.
    Value* site = name.consume_back(".aligned") ? builder.getInt32(sites++)
                                                : builder.CreateNot(call.getArgOperand(0));
    if (name == "sync")
      return request(Request::Barrier, {site});
    if (!name.consume_front("red."))
      return nullptr;
    Value* count = builder.CreateTrunc(request(Request::Barrier, {site, call.getArgOperand(1)}),
                                       builder.getInt32Ty());
    if (name == "and")
      return builder.CreateICmpEQ(count, laneField(offsetof(simt::Lane, threads)));
    return name == "or" ? builder.CreateIsNotNull(count) : count;
  }

  /// Replaces the emptied kernel by its simt::Kernel.
  void describe() {
    auto define = [&](Constant* value, GlobalValue::LinkageTypes linkage) {
      auto* global =
          new GlobalVariable(code, value->getType(), /*isConstant=*/true, linkage, value);
      global->setAlignment(Align(alignof(simt::Kernel)));
      return global;
    };
    Constant* arrays =
        define(ConstantDataArray::get(code.getContext(), shared), GlobalValue::PrivateLinkage);
    Constant* fields =
        ConstantStruct::getAnon({builder.getInt64(simt::abiVersion), builder.getInt64(pointers),
                                 builder.getInt64(kernel.arg_size() - pointers),
                                 builder.getInt64(shared.size() / 2), arrays, body});
    GlobalVariable* descriptor = define(fields, GlobalValue::ExternalLinkage);
    descriptor->takeName(&kernel);
    kernel.replaceAllUsesWith(descriptor);
    kernel.eraseFromParent();
  }

  Function& kernel;
  Module& code;
  IRBuilder<> builder;
  Function* body = nullptr;
  DenseMap<Value*, std::uint64_t> numbers; ///< Of the arguments.
  SmallVector<Value*> sizes;
  SmallVector<std::uint64_t> shared; ///< The fields of each simt::SharedArray.
  std::uint64_t pointers = 0;
  std::uint32_t sites = 0;
};

} // namespace

Error retargetForSimt(Module& code) {
  SmallVector<Function*> kernels, callees;
  for (Function* function : to_vector(make_pointer_range(code))) {
    if (function->isDeclaration() && function->getName().starts_with("__nv_") &&
        !function->use_empty())
      if (Error error = defineWithLibm(*function))
        return error;
    if (!function->isDeclaration())
      (function->getCallingConv() == CallingConv::PTX_Kernel ? kernels : callees)
          .push_back(function);
  }
  for (Function* kernel : kernels)
    if (Error error = inlineCallees(*kernel))
      return error;
  for (Function* callee : callees)
    callee->deleteBody();

  SmallVector<Constant*> shared;
  for (GlobalVariable& global : code.globals())
    if (isShared(global))
      shared.push_back(&global);
  convertUsersOfConstantsToInstructions(shared);
  for (Function* kernel : kernels)
    if (Error error = KernelRewriter(*kernel).run())
      return error;

  for (GlobalVariable& global : make_early_inc_range(code.globals()))
    if (isShared(global) && global.use_empty())
      global.eraseFromParent();
  for (Function& function : make_early_inc_range(code))
    if (function.isDeclaration() && function.use_empty())
      function.eraseFromParent();
  return Error::success();
}

} // namespace irfarm::compiler
