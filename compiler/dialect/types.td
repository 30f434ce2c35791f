#ifndef IRF_TYPES
#define IRF_TYPES

include "base.td"

class Irf_Type<string name, string typeMnemonic> : TypeDef<Irf_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Irf_StructType : Irf_Type<"Struct", "struct"> {
  let summary = "struct of named fields";
  let description = "Written `!irf.struct<name: type, ...>`. Structs and tuples are aggregates.";
  let parameters = (ins ArrayRefParameter<"::mlir::StringAttr">:$names,
                        ArrayRefParameter<"::mlir::Type">:$types);
  let hasCustomAssemblyFormat = 1;
}

def Irf_SlotType : Irf_Type<"Slot", "slot"> {
  let summary = "address of a variable or of a field";
  let parameters = (ins "::mlir::Type":$content);
  let assemblyFormat = "`<` $content `>`";
}

def Irf_Transfer : I32Enum<"Transfer", "kind of async transfer", [
    I32EnumCase<"Copy", 0, "copy">, I32EnumCase<"AllReduce", 1, "all_reduce">,
    I32EnumCase<"AllGather", 2, "all_gather">, I32EnumCase<"ReduceScatter", 3, "reduce_scatter">,
    I32EnumCase<"Permute", 4, "permute">]> {
  let cppNamespace = "::irfarm::irf";
}

def Irf_Combiner : I32EnumAttr<"Combiner", "way to combine the replicas' elements", [
    I32EnumAttrCase<"Add", 0, "add">, I32EnumAttrCase<"Mul", 1, "mul">,
    I32EnumAttrCase<"Min", 2, "min">, I32EnumAttrCase<"Max", 3, "max">]> {
  let cppNamespace = "::irfarm::irf";
}

def Irf_TokenType : Irf_Type<"Token", "token"> {
  let summary = "transfer in flight";
  let description = "It owns the buffer that the transfer fills, and holds one unit of its resource.";
  let parameters = (ins EnumParameter<Irf_Transfer>:$transfer, "::mlir::RankedTensorType":$result);
  let assemblyFormat = "`<` $transfer `,` qualified($result) `>`";
}

def Irf_Aggregate : AnyTypeOf<[Irf_StructType, AnyTuple], "struct or tuple">;

#endif
