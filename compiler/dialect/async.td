// Transfers that run beside compute. They declare no effects, so nothing merges or erases one.

include "types.td"

def Irf_StartOp : Irf_Op<"start"> {
  let summary = "Starts the transfer that its token's type names";
  let description = [{
    `all_reduce` and `reduce_scatter` take a `combiner`. `all_gather` joins the replicas' tensors
    along `dimension`, and `reduce_scatter` splits along it. `permute` sends each replica's tensor
    `shift` places round the ring. `combiner` defaults to `add`, and `shift` to 0.
  }];
  let arguments = (ins AnyRankedTensor:$source, OptionalAttr<Irf_Combiner>:$combiner,
                       OptionalAttr<I32Attr>:$dimension, OptionalAttr<I32Attr>:$shift);
  let results = (outs Irf_TokenType:$token);
  let assemblyFormat = [{
    $source oilist(`combiner` $combiner | `dimension` $dimension | `shift` $shift) attr-dict
    `:` type($source) `->` qualified(type($token))
  }];
  let hasVerifier = 1;
}

def Irf_DoneOp : Irf_Op<"done", [TypesMatchWith<
    "the result is the token's", "token", "result",
    "::llvm::cast<::irfarm::irf::TokenType>($_self).getResult()">]> {
  let summary = "Waits for a transfer, and gives its result";
  let arguments = (ins Irf_TokenType:$token);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$token attr-dict `:` qualified(type($token))";
}
