// Kernels, dispatches, run-time checks and the ownership of buffers.

include "types.td"

def Irf_Owner : AnyTypeOf<[AnyRankedTensor, Irf_TokenType]>;

def Irf_KernelOp : Irf_Op<"kernel", [IsolatedFromAbove, NoTerminator, SingleBlock, Symbol]> {
  let summary = "Code that runs on a device";
  let description = [{
    The block's arguments are a dispatch's inputs, then its outputs. Its last op is the root, a
    `linalg.generic` or a `tensor.insert_slice` that updates the outputs in place. Only constants
    precede it.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$sym_name attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    ::mlir::Operation* getRoot() { return &getBody()->back(); }
  }];
  let hasVerifier = 1;
}

def Irf_DispatchOp : Irf_Op<"dispatch", [
    AttrSizedOperandSegments, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>,
    RangedTypesMatchWith<"results are the updated outputs", "outputs", "results",
                         "llvm::make_range($_self.begin(), $_self.end())">]> {
  let summary = "Runs a kernel";
  let description = "With `asserts`, it runs even when its results are unused.";
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyType>:$inputs,
                       Variadic<AnyRankedTensor>:$outputs, UnitAttr:$asserts);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $kernel (`ins` `(` $inputs^ `:` type($inputs) `)`)? `outs` `(` $outputs `:` type($outputs) `)`
    attr-dict
  }];
}

def Irf_ReshapeOp : Irf_Op<"reshape", [NoMemoryEffect, AllElementTypesMatch<["source", "result"]>]> {
  let summary = "The same row-major elements under another shape";
  let arguments = (ins AnyRankedTensor:$source, Variadic<Index>:$sizes);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source `[` $sizes `]` attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def Irf_CheckEqualOp : Irf_Op<"check_equal"> {
  let summary = "Stops the program unless two extents are equal";
  let arguments = (ins Index:$actual, Index:$expected, StrAttr:$subject);
  let assemblyFormat = "$actual `,` $expected `,` $subject attr-dict";
}

def Irf_CheckSliceOp : Irf_Op<"check_slice"> {
  let summary = "Stops the program unless a strided range lies inside an extent";
  let arguments = (ins Index:$offset, Index:$size, Index:$stride, Index:$extent, StrAttr:$subject);
  let assemblyFormat = "$offset `,` $size `,` $stride `in` $extent `,` $subject attr-dict";
}

def Irf_WatchOp : Irf_Op<"watch"> {
  let summary = "Offers a tensor to `irfarm-run --watch`, under a name";
  let arguments = (ins StrAttr:$label, AnyRankedTensor:$source);
  let assemblyFormat = "$label `,` $source attr-dict `:` type($source)";
}

def Irf_ShareOp : Irf_Op<"share", [AllTypesMatch<["source", "result"]>]> {
  let summary = "A second owner of a tensor's buffer";
  let arguments = (ins Irf_Owner:$source);
  let results = (outs Irf_Owner:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
}

def Irf_ReleaseOp : Irf_Op<"release"> {
  let summary = "Ends one ownership; a buffer is freed with its last owner";
  let arguments = (ins Irf_Owner:$source);
  let assemblyFormat = "$source attr-dict `:` type($source)";
}
