// Aggregates, and the variables that hold them. Deabstraction removes these ops.

include "types.td"

class HoldsContent<string slot, string value> : TypesMatchWith<
    value # " has the type of the slot's content", slot, value,
    "::llvm::cast<::irfarm::irf::SlotType>($_self).getContent()">;

def Irf_PackOp : Irf_Op<"pack", [Pure, RangedTypesMatchWith<
    "operands have the types of the fields", "result", "fields",
    "::irfarm::irf::fieldTypes($_self)">]> {
  let summary = "Builds a struct or a tuple";
  let arguments = (ins Variadic<AnyType>:$fields);
  let results = (outs Irf_Aggregate:$result);
  let assemblyFormat = "` ` `(` $fields `)` attr-dict `:` type($result)";
}

def Irf_ExtractOp : Irf_Op<"extract", [Pure]> {
  let summary = "One field of a struct or a tuple";
  let arguments = (ins Irf_Aggregate:$aggregate, I32Attr:$position);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$aggregate `[` $position `]` attr-dict `:` type($aggregate) `->` type($result)";
  let hasVerifier = 1;
}

def Irf_SlotOp : Irf_Op<"slot"> {
  let summary = "An uninitialised variable, which lasts until this op runs again or its function returns";
  let results = (outs Res<Irf_SlotType, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def Irf_FieldOp : Irf_Op<"field", [Pure]> {
  let summary = "The address of one field";
  let arguments = (ins Irf_SlotType:$slot, I32Attr:$position);
  let results = (outs Irf_SlotType:$result);
  let assemblyFormat = [{
    $slot `[` $position `]` attr-dict `:` qualified(type($slot)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Irf_LoadOp : Irf_Op<"load", [HoldsContent<"slot", "result">]> {
  let summary = "The value at an address";
  let arguments = (ins Arg<Irf_SlotType, "", [MemRead]>:$slot);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$slot attr-dict `:` qualified(type($slot))";
}

def Irf_StoreOp : Irf_Op<"store", [HoldsContent<"slot", "value">]> {
  let summary = "Replaces the value at an address";
  let arguments = (ins AnyType:$value, Arg<Irf_SlotType, "", [MemWrite]>:$slot);
  let assemblyFormat = "$value `,` $slot attr-dict `:` qualified(type($slot))";
}

def Irf_CopyOp : Irf_Op<"copy", [SameTypeOperands]> {
  let summary = "Loads from one address and stores to another";
  let arguments = (ins Arg<Irf_SlotType, "", [MemRead]>:$source,
                       Arg<Irf_SlotType, "", [MemWrite]>:$target);
  let assemblyFormat = "$source `to` $target attr-dict `:` qualified(type($source))";
}

def Irf_DestroyOp : Irf_Op<"destroy"> {
  let summary = "Leaves an address uninitialised";
  let arguments = (ins Arg<Irf_SlotType, "", [MemWrite]>:$slot);
  let assemblyFormat = "$slot attr-dict `:` qualified(type($slot))";
}

def Irf_BeginAccessOp : Irf_Op<"begin_access", [AllTypesMatch<["slot", "result"]>]> {
  let summary = "An alias that marks an exclusive access";
  let arguments = (ins Irf_SlotType:$slot);
  let results = (outs Irf_SlotType:$result);
  let assemblyFormat = "$slot attr-dict `:` qualified(type($slot))";
}

def Irf_EndAccessOp : Irf_Op<"end_access"> {
  let summary = "Ends the access of a `begin_access`";
  let arguments = (ins Irf_SlotType:$access);
  let assemblyFormat = "$access attr-dict `:` qualified(type($access))";
  let hasVerifier = 1;
}

def Irf_TensorOp : Irf_Op<"tensor", [Pure]> {
  let summary = "A tensor initializer";
  let description = "Its elements are the scalars in its operands, at any depth, in row-major order.";
  let arguments = (ins Variadic<AnyType>:$elements);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = "` ` `(` $elements `)` attr-dict `:` functional-type($elements, $result)";
  let hasVerifier = 1;
}
