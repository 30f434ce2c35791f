// Modules, their instances, and references to what is inside them. These verifiers look at one op;
// compiler/verify resolves the references. An op that can carry a label declares no effects, so
// nothing merges or erases one.

include "labels.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"

def Irf_ModuleOp : Irf_Op<"module", [
    AutomaticAllocationScope, FunctionOpInterface, IsolatedFromAbove, OpAsmOpInterface]> {
  let summary = "A function with a private table of labels";
  let description = "Its arguments and results are ports, which an `irf.sym` attribute labels.";
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region MinSizedRegion<1>:$body);
  let extraClassDeclaration = [{
    ::mlir::Region* getCallableRegion() { return &getBody(); }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return getFunctionType().getResults(); }
    static ::llvm::StringRef getDefaultDialect() { return "func"; }

    /// Null for a port without labels.
    SymAttr getArgumentSym(unsigned port);
    SymAttr getResultSym(unsigned port);
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Irf_OutputOp : Irf_Op<"output", [HasParent<"ModuleOp">, Pure, ReturnLike, Terminator]> {
  let summary = "Gives a module's results";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Irf_WireOp : Irf_Op<"wire", [AllTypesMatch<["input", "result"]>]> {
  let summary = "The same value, with labels";
  let arguments = (ins OptionalAttr<Irf_SymAttr>:$sym, AnyType:$input);
  let results = (outs AnyType:$result);
  let assemblyFormat = "(`sym` custom<Labels>($sym)^)? $input attr-dict `:` type($input)";
  let hasVerifier = 1;
}

def Irf_InstanceOp : Irf_Op<"instance", [AttrSizedOperandSegments]> {
  let summary = "Runs a module";
  let description = [{
    With `select %choice [@A, @B]`, it runs the module at that index. A `bound` instance has no
    results, and runs only if an `irf.bind` names it.
  }];
  let arguments = (ins OptionalAttr<Irf_SymAttr>:$sym, UnitAttr:$bound,
                       FlatSymbolRefArrayAttr:$modules, Optional<Index>:$choice,
                       Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    (`sym` custom<Labels>($sym)^)? (`bound` $bound^)? custom<Modules>($choice, $modules)
    `` `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
  let extraClassDeclaration = [{
    auto getModuleRefs() { return getModules().getAsRange<::mlir::FlatSymbolRefAttr>(); }
  }];
  let hasVerifier = 1;
}

def Irf_ProbeOp : Irf_Op<"probe"> {
  let summary = "The value that a label of the same module names";
  let arguments = (ins SymbolRefAttr:$target);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$target attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Irf_PathOp : Irf_Op<"path", [Symbol]> {
  let summary = "Names a value inside nested instances";
  let description = [{
    Each element but the last is an instance of the next element's module. The last is any label, or
    a bare module. The value is watched under `alias`, or else under the path's own name.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$alias,
                       SymbolRefArrayAttr:$elements);
  let assemblyFormat = "$sym_name (`as` $alias^)? $elements attr-dict";
  let extraClassDeclaration = [{
    ::mlir::StringAttr getWatchName() { return getAliasAttr() ? getAliasAttr() : getSymNameAttr(); }
    ::mlir::SymbolRefAttr getLeaf() {
      return ::llvm::cast<::mlir::SymbolRefAttr>(getElements().getValue().back());
    }
  }];
  let hasVerifier = 1;
}

def Irf_BindOp : Irf_Op<"bind"> {
  let summary = "Switches on a `bound` instance";
  let arguments = (ins SymbolRefAttr:$target);
  let assemblyFormat = "$target attr-dict";
  let hasVerifier = 1;
}

def Irf_VerbatimOp : Irf_Op<"verbatim"> {
  let summary = "Text whose references, to labels or modules, must resolve";
  let arguments = (ins StrAttr:$text, SymbolRefArrayAttr:$references);
  let assemblyFormat = "$text $references attr-dict";
  let hasVerifier = 1;
}
