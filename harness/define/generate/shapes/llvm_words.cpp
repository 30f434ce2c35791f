#include "harness/define/generate/shapes/grammar.h"

namespace irfarm::generate {
namespace {

using enum WordKind;

/// A phi must name its predecessors, so a unit is followed by a block whose name is known.
std::vector<Word> structures() {
  return {{.name = "seq", .kind = Structure, .open = "[[$u]]"},
          {.name = "nest", .kind = Structure, .open = "[[$u]]", .nests = true},
          {.name = "share",
           .kind = Structure,
           .open = "%s0 = $+ $x, $x\n"
                   "[[$u%s$j = $+ %s$i, $o\n"
                   "]]",
           .input = "$x",
           .result = "%s$N"},
          {.name = "gather",
           .kind = Structure,
           .open = "[[$u]]%s0 = $+ $x, $x\n"
                   "[[%s$j = $+ %s$i, $o\n"
                   "]]",
           .input = "$x",
           .result = "%s$N"},
          {.name = "wide-phi",
           .kind = Structure,
           .open = "br label %before\n"
                   "before:\n"
                   "br i1 $c, label %then, label %join\n"
                   "then:\n"
                   "[[$u]]br label %tail\n"
                   "tail:\n"
                   "br label %join\n"
                   "join:\n"
                   "[[%r$i = phi $T [$o, %tail], [$x, %before]\n"
                   "]]%s0 = $+ $x, $x\n"
                   "[[%s$j = $+ %s$i, %r$i\n"
                   "]]",
           .input = "$x",
           .result = "%s$N"},
          {.name = "wide-loop",
           .kind = Structure,
           .open = "br label %before\n"
                   "before:\n"
                   "br label %head\n"
                   "head:\n"
                   "%count = phi i64 [0, %before], [%next, %latch]\n"
                   "[[%in$i = phi $T [$x, %before], [$o, %latch]\n"
                   "]][[$u]]br label %latch\n"
                   "latch:\n"
                   "%next = add nsw i64 %count, 1\n"
                   "%again = icmp slt i64 %next, %n\n"
                   "br i1 %again, label %head, label %after\n"
                   "after:\n"
                   "%s0 = $+ $x, $x\n"
                   "[[%s$j = $+ %s$i, $o\n"
                   "]]",
           .input = "%in$i",
           .result = "%s$N"},
          {.name = "shift",
           .kind = Structure,
           .open = "br label %before\n"
                   "before:\n"
                   "br label %head\n"
                   "head:\n"
                   "%count = phi i64 [0, %before], [%next, %latch]\n"
                   "[[%in$i = phi $T [$x, %before], [$o, %latch]\n"
                   "]][[$u]]br label %latch\n"
                   "latch:\n"
                   "%next = add nsw i64 %count, 1\n"
                   "%again = icmp slt i64 %next, %n\n"
                   "br i1 %again, label %head, label %after\n"
                   "after:\n"
                   "%result = $+ %in0, $x\n",
           .input = "%in$h",
           .result = "%result"},
          {.name = "wide-call",
           .kind = Structure,
           .open = "[[$u]]%result = call $T @wide($T $x[[ , $T $o]])\n",
           .symbols = "define internal $T @wide($T %s0[[ , $T %in$i]]) {\n"
                      "[[%s$j = $+ %s$i, %in$i\n"
                      "]]ret $T %s$N\n"
                      "}\n",
           .input = "$x",
           .result = "%result"},
          {.name = "wide-array",
           .kind = Structure,
           .open = "%all0 = insertvalue [$N x $T] poison, $T $x, 0\n"
                   "[[$u%all$j = insertvalue [$N x $T] %all$i, $T $o, $i\n"
                   "]][[%r$i = extractvalue [$N x $T] %all$N, $i\n"
                   "]]%s0 = $+ $x, $x\n"
                   "[[%s$j = $+ %s$i, %r$i\n"
                   "]]",
           .input = "$x",
           .result = "%s$N"},
          {.name = "wide-vector",
           .kind = Structure,
           .open = "%all0 = insertelement <$N x i32> poison, i32 $x, i32 0\n"
                   "[[$u%all$j = insertelement <$N x i32> %all$i, i32 $o, i32 $i\n"
                   "]]store <$N x i32> %all$N, ptr %m, align 4\n",
           .needs = "i32",
           .input = "$x",
           .result = "$x"},
          {.name = "switch",
           .kind = Structure,
           .open = "br label %before\n"
                   "before:\n"
                   "switch i32 %y, label %join [\n"
                   "[[i32 $i, label %arm$i\n"
                   "]] ]\n"
                   "[[arm$i:\n"
                   "$ubr label %end$i\n"
                   "end$i:\n"
                   "br label %join\n"
                   "]]join:\n"
                   "%result = phi $T [$x, %before][[ , [$o, %end$i] ]]\n",
           .input = "$x",
           .result = "%result"},
          {.name = "exits",
           .kind = Structure,
           .open = "[[$ubr label %end$i\n"
                   "end$i:\n"
                   "%is$i = icmp eq i32 %y, $i\n"
                   "br i1 %is$i, label %join, label %rest$i\n"
                   "rest$i:\n"
                   "]]br label %tail\n"
                   "tail:\n"
                   "br label %join\n"
                   "join:\n"
                   "%result = phi $T [$x, %tail][[ , [$o, %end$i] ]]\n",
           .result = "%result"},
          {.name = "machine",
           .kind = Structure,
           .open = "br label %before\n"
                   "before:\n"
                   "br label %head\n"
                   "head:\n"
                   "%state = phi i32 [%y, %before][[ , [$h, %end$i] ]]\n"
                   "%result = phi $T [$x, %before][[ , [$o, %end$i] ]]\n"
                   "switch i32 %state, label %after [\n"
                   "[[i32 $i, label %arm$i\n"
                   "]] ]\n"
                   "[[arm$i:\n"
                   "$ubr label %end$i\n"
                   "end$i:\n"
                   "br i1 $c, label %head, label %after\n"
                   "]]after:\n",
           .input = "%result",
           .result = "%result"},
          {.name = "mesh",
           .kind = Structure,
           .open = "br label %before\n"
                   "before:\n"
                   "switch i32 %y, label %arm$N [\n"
                   "[[i32 $i, label %arm$i\n"
                   "]] ]\n"
                   "[[arm$i:\n"
                   "$ustore $T $o, ptr %m\n"
                   "br i1 $c, label %arm$j, label %back$i\n"
                   "back$j:\n"
                   "br label %arm$i\n"
                   "]]back0:\n"
                   "br label %arm$N\n"
                   "arm$N:\n",
           .input = "$x",
           .result = "$x"},
          {.name = "functions",
           .kind = Structure,
           .open = "%s0 = $+ $x, $x\n"
                   "[[%s$j = call $T @f$i($T %s$i$A)\n"
                   "]]",
           .symbols = "[[define internal $T @f$i$D$uret $T $o\n"
                      "}\n"
                      "]]",
           .input = "%x",
           .result = "%s$N",
           .splits = true},
          {.name = "calls",
           .kind = Structure,
           .open = "%result = call $T @f0($T $x$A)\n",
           .symbols = "[[define internal $T @f$i$D$u%result = call $T @f$j($T $o$A)\n"
                      "ret $T %result\n"
                      "}\n"
                      "]]declare $T @f$N($T, i32, i1, i64, ptr)\n",
           .input = "%x",
           .result = "%result",
           .splits = true},
          {.name = "cycle",
           .kind = Structure,
           .open = "%result = call $T @f0($T $x$A)\n",
           .symbols = "[[define internal $T @f$i$D$ubr i1 %c, label %more, label %done\n"
                      "more:\n"
                      "%result = call $T @f$h($T $o$A)\n"
                      "ret $T %result\n"
                      "done:\n"
                      "ret $T $o\n"
                      "}\n"
                      "]]",
           .input = "%x",
           .result = "%result",
           .splits = true},
          {.name = "table",
           .kind = Structure,
           .open = "%place = getelementptr ptr, ptr @table, i64 %n\n"
                   "%target = load ptr, ptr %place\n"
                   "%result = call $T %target($T $x$A)\n",
           .symbols = "@table = internal constant [$N x ptr] [ [[,ptr @f$i]] ]\n"
                      "[[define internal $T @f$i$D$uret $T $o\n"
                      "}\n"
                      "]]",
           .input = "%x",
           .result = "%result",
           .splits = true}};
}

std::vector<Word> computations() {
  return {
      {.name = "add", .open = "%v~ = $+ $x, $0\n"},
      {.name = "square", .open = "%v~ = $* $x, $x\n"},
      {.name = "mix",
       .open = "%t~ = mul i32 $x, %y\n"
               "%v~ = xor i32 %t~, $j\n",
       .needs = "i32"},
      {.name = "sum",
       .open = "%t~ = $* $x, $0\n"
               "%v~ = $+ %t~, $x\n"},
      {.name = "bits",
       .open = "%t~ = lshr i32 $x, 1\n"
               "%u~ = and i32 %t~, $j\n"
               "%v~ = or i32 %u~, $x\n",
       .needs = "i32"},
      {.name = "divide", .open = "%v~ = udiv i32 $x, $j\n", .needs = "i32"},
      {.name = "max",
       .open = "%t~ = add nsw i32 %y, $j\n"
               "%v~ = call i32 @llvm.smax.i32(i32 $x, i32 %t~)\n",
       .needs = "i32",
       .shared = "declare i32 @llvm.smax.i32(i32, i32)\n"},
      {.name = "constant", .open = "%v~ = $+ $0, $0\n"},
      {.name = "freeze", .open = "%v~ = freeze $T $x\n"},
      {.name = "extend",
       .open = "%t~ = sext i32 $x to i64\n"
               "%u~ = add nsw i64 %t~, $k\n"
               "%v~ = trunc i64 %u~ to i32\n",
       .needs = "i32"},
      {.name = "unused", .open = "%t~ = $* $x, $0\n"},
      {.name = "select",
       .open = "%t~ = $+ $x, $0\n"
               "%v~ = select i1 $c, $T %t~, $T $x\n"},
      {.name = "assume",
       .open = "%t~ = icmp ne i32 $x, $j\n"
               "call void @llvm.assume(i1 %t~)\n",
       .needs = "i32",
       .shared = "declare void @llvm.assume(i1)\n"},
      {.name = "lane",
       .open = "%t~ = extractelement $T $x, i32 0\n"
               "%u~ = add i32 %t~, $j\n"
               "%v~ = insertelement $T $x, i32 %u~, i32 3\n",
       .needs = "vector"},
      {.name = "shuffle",
       .open = "%v~ = shufflevector $T $x, $T $0, <4 x i32> <i32 1, i32 2, i32 0, i32 4>\n",
       .needs = "vector"},
      {.name = "opaque",
       .open = "%v~ = call $T @opaque.$t($T $x)\n",
       .shared = "declare $T @opaque.$t($T)\n"},
      {.name = "call",
       .open = "%v~ = call $T @callee.$t($T $x, i32 $i)\n",
       .shared = "define internal $T @callee.$t($T %x, i32 %y) {\n"
                 "%is = icmp eq i32 %y, 7\n"
                 "br i1 %is, label %then, label %else\n"
                 "then:\n"
                 "ret $T %x\n"
                 "else:\n"
                 "%r = $* %x, %x\n"
                 "ret $T %r\n"
                 "}\n"},
      {.name = "helper",
       .open = "%v~ = call $T @helper~($T $x)\n",
       .symbols = "define internal $T @helper~($T %x) {\n"
                  "%r = $+ %x, $0\n"
                  "ret $T %r\n"
                  "}\n"},
      {.name = "invoke",
       .open = "%v~ = invoke $T @opaque.$t($T $x) to label %fine~ unwind label %pad~\n"
               "pad~:\n"
               "%t~ = landingpad {ptr, i32} cleanup\n"
               "store $T $x, $p\n"
               "resume {ptr, i32} %t~\n"
               "fine~:\n",
       .shared = "declare $T @opaque.$t($T)\n",
       .attribute = " personality ptr null"},
      {.name = "guard",
       .open = "br i1 $c, label %fine~, label %fail~\n"
               "fail~:\n"
               "call $T @opaque.$t($T $x)\n"
               "unreachable\n"
               "fine~:\n",
       .shared = "declare $T @opaque.$t($T)\n"},
      {.name = "jump",
       .open = "br label %rest~\n"
               "rest~:\n"},
      {.name = "compare", .kind = Condition, .open = "%c~ = icmp slt i32 $x, $j\n", .needs = "i32"},
      {.name = "bound", .kind = Condition, .open = "%c~ = icmp ult i64 $k, $j\n"},
      {.name = "conjoin",
       .kind = Condition,
       .open = "%t~ = icmp ne i32 $x, $j\n"
               "%c~ = and i1 $c, %t~\n",
       .needs = "i32"},
      {.name = "ask",
       .kind = Condition,
       .open = "%c~ = call i1 @ask(i32 $i)\n",
       .shared = "declare i1 @ask(i32)\n"}};
}

std::vector<Word> memory() {
  return {{.name = "element",
           .kind = Address,
           .open = "%p~ = getelementptr inbounds $T, ptr %m, i64 $i\n",
           .address = "ptr %p~"},
          {.name = "indexed",
           .kind = Address,
           .open = "%t~ = add nsw i64 $k, $i\n"
                   "%p~ = getelementptr inbounds $T, ptr %m, i64 %t~\n",
           .address = "ptr %p~"},
          {.name = "hashed",
           .kind = Address,
           .open = "%p~ = getelementptr i32, ptr %m, i32 $x\n",
           .needs = "i32",
           .address = "ptr %p~"},
          {.name = "advance",
           .kind = Address,
           .open = "%p~ = getelementptr inbounds $T, $p, i64 %n\n",
           .address = "ptr %p~"},
          {.name = "chase", .kind = Address, .open = "%p~ = load ptr, $p\n", .address = "ptr %p~"},
          {.name = "choose",
           .kind = Address,
           .open = "%t~ = getelementptr i8, $p, i64 $j\n"
                   "%p~ = select i1 $c, $p, ptr %t~\n",
           .address = "ptr %p~"},
          {.name = "slot",
           .kind = Address,
           .address = "ptr %p~",
           .entry = "%p~ = alloca $T\n"
                    "store $T $0, ptr %p~\n"},
          {.name = "field",
           .kind = Address,
           .open = "%p~ = getelementptr inbounds $T, ptr %array.$t, i64 $i\n",
           .address = "ptr %p~",
           .setup = "%array.$t = alloca [$N x $T]\n"},
          {.name = "global",
           .kind = Address,
           .address = "ptr @global~",
           .symbols = "@global~ = internal global $T $0\n"},
          {.name = "heap",
           .kind = Address,
           .open = "%p~ = call ptr @malloc(i64 16)\n",
           .close = "call void @free(ptr %p~)\n"
                    "%w~ = $+ $z, $x\n",
           .address = "ptr %p~",
           .shared = "declare noalias ptr @malloc(i64)\n"
                     "declare void @free(ptr)\n"},
          {.name = "lifetime",
           .kind = Address,
           .open = "call void @llvm.lifetime.start.p0(i64 16, ptr %p~)\n",
           .close = "call void @llvm.lifetime.end.p0(i64 16, ptr %p~)\n"
                    "%w~ = $+ $z, $x\n",
           .address = "ptr %p~",
           .entry = "%p~ = alloca [4 x i32], align 16\n",
           .shared = "declare void @llvm.lifetime.start.p0(i64, ptr)\n"
                     "declare void @llvm.lifetime.end.p0(i64, ptr)\n"},
          {.name = "load",
           .kind = Access,
           .open = "%t~ = load $T, $p\n"
                   "%v~ = $+ $x, %t~\n"},
          {.name = "store", .kind = Access, .open = "store $T $x, $p\n"},
          {.name = "update",
           .kind = Access,
           .open = "%t~ = load $T, $p\n"
                   "%v~ = $+ $x, %t~\n"
                   "store $T %v~, $p\n"},
          {.name = "keep",
           .kind = Access,
           .open = "store $T $x, $p\n",
           .close = "%t~ = load $T, $p\n"
                    "%w~ = $+ $z, %t~\n"},
          {.name = "atomic",
           .kind = Access,
           .open = "%v~ = atomicrmw add $p, i32 $x seq_cst\n",
           .needs = "i32"},
          {.name = "copy",
           .kind = Access,
           .open = "call void @llvm.memcpy.p0.p0.i64($p, ptr %m, i64 4, i1 false)\n",
           .shared = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\n"},
          {.name = "escape",
           .kind = Access,
           .open = "call void @escape($p)\n",
           .shared = "declare void @escape(ptr)\n"}};
}

std::vector<Word> scopes() {
  return {{.name = "branch",
           .kind = Scope,
           .open = "br i1 $c, label %then~, label %else~\n"
                   "then~:\n",
           .close = "br label %tail~\n"
                    "tail~:\n"
                    "br label %join~\n"
                    "else~:\n"
                    "br label %join~\n"
                    "join~:\n"
                    "%w~ = phi $T [$z, %tail~], [$x, %else~]\n"},
          {.name = "loop",
           .kind = Scope,
           .open = "br label %before~\n"
                   "before~:\n"
                   "br label %head~\n"
                   "head~:\n"
                   "%v~ = phi $T [$x, %before~], [%w~, %latch~]\n"
                   "%k~ = phi i64 [0, %before~], [%next~, %latch~]\n",
           .close = "br label %latch~\n"
                    "latch~:\n"
                    "%w~ = $+ $z, $0\n"
                    "%next~ = add nsw i64 %k~, 1\n"
                    "%again~ = icmp slt i64 %next~, $k\n"
                    "br i1 %again~, label %head~, label %after~\n"
                    "after~:\n"},
          {.name = "repeat",
           .kind = Scope,
           .open = "br label %before~\n"
                   "before~:\n"
                   "br label %head~\n"
                   "head~:\n"
                   "%v~ = phi $T [$x, %before~], [%w~, %latch~]\n"
                   "%k~ = phi i64 [0, %before~], [%next~, %latch~]\n",
           .close = "br label %latch~\n"
                    "latch~:\n"
                    "%w~ = $+ $z, $0\n"
                    "%next~ = add nsw i64 %k~, 1\n"
                    "%again~ = icmp slt i64 %next~, 100\n"
                    "br i1 %again~, label %head~, label %after~\n"
                    "after~:\n"},
          {.name = "until",
           .kind = Scope,
           .open = "br label %before~\n"
                   "before~:\n"
                   "br label %head~\n"
                   "head~:\n"
                   "%v~ = phi $T [$x, %before~], [%w~, %latch~]\n",
           .close = "br label %latch~\n"
                    "latch~:\n"
                    "%w~ = $+ $z, $0\n"
                    "br i1 $c, label %after~, label %head~\n"
                    "after~:\n"},
          {.name = "walk",
           .kind = Scope,
           .open = "%first~ = getelementptr i8, $p, i64 4\n"
                   "br label %before~\n"
                   "before~:\n"
                   "br label %head~\n"
                   "head~:\n"
                   "%v~ = phi $T [$x, %before~], [%w~, %latch~]\n"
                   "%p~ = phi ptr [%first~, %before~], [%next~, %latch~]\n",
           .close = "br label %latch~\n"
                    "latch~:\n"
                    "%w~ = $+ $z, $0\n"
                    "%next~ = getelementptr inbounds $T, ptr %p~, i64 1\n"
                    "%again~ = icmp ne ptr %next~, %m\n"
                    "br i1 %again~, label %head~, label %after~\n"
                    "after~:\n",
           .address = "ptr %p~"},
          {.name = "float",
           .kind = Conversion,
           .open = "%v~ = sitofp i32 $x to double\n",
           .close = "%w~ = fptosi double $z to i32\n",
           .needs = "i32",
           .gives = "float"},
          {.name = "vector",
           .kind = Conversion,
           .open = "%v~ = insertelement <4 x i32> zeroinitializer, i32 $x, i32 0\n",
           .close = "%w~ = extractelement <4 x i32> $z, i32 3\n",
           .needs = "i32",
           .gives = "vector"}};
}

} // namespace

Grammar llvmGrammar() {
  Grammar grammar{.types = {{"i32", "i32", "add i32", "mul i32", "$j"},
                            {"float", "double", "fadd fast double", "fmul fast double", "$j.0"},
                            {"vector", "<4 x i32>", "add <4 x i32>", "mul <4 x i32>",
                             "<i32 $j, i32 1, i32 2, i32 3>"}},
                  // Without a target, the vectorisers and the code generator's passes do nothing.
                  .preamble = "target triple = \"x86_64-unknown-linux-gnu\"\n",
                  .header = "define $T @shape",
                  .signature = "($T %x, i32 %y, i1 %c, i64 %n, ptr %m)",
                  .prologue = " {\nentry:\n",
                  .epilogue = "ret $T $x\n}\n",
                  .arguments = ", i32 %y, i1 %c, i64 %n, ptr %m",
                  .address = "ptr %m"};
  for (const std::vector<Word>& more : {structures(), computations(), memory(), scopes()})
    grammar.words.insert(grammar.words.end(), more.begin(), more.end());
  return grammar;
}

} // namespace irfarm::generate
