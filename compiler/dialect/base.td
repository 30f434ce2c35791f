#ifndef IRF_BASE
#define IRF_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Irf_Dialect : Dialect {
  let name = "irf";
  let cppNamespace = "::irfarm::irf";
  let summary = "Module hierarchies, slots and structs, async transfers, and kernels";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  // Each group of ops has its own generated files, so that a change to one rebuilds only its users.
  let extraClassDeclaration = [{
    void registerTypes();
    void registerAsyncOps();
    void registerHierarchy();
    void registerSlotOps();
  }];
}

class Irf_Op<string mnemonic, list<Trait> traits = []> : Op<Irf_Dialect, mnemonic, traits>;

#endif
