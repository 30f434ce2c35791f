#include "harness/define/generate/shapes/grammar.h"

namespace irfarm::generate {
namespace {

using enum WordKind;

std::vector<Word> structures() {
  return {{.name = "seq", .kind = Structure, .open = "[[$u]]"},
          {.name = "nest", .kind = Structure, .open = "[[$u]]", .nests = true},
          {.name = "share",
           .kind = Structure,
           .open = "%s0 = $+ $x, $x : $T\n"
                   "[[$u%s$j = $+ %s$i, $o : $T\n"
                   "]]",
           .input = "$x",
           .result = "%s$N"},
          {.name = "gather",
           .kind = Structure,
           .open = "[[$u]]%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = $+ %s$i, $o : $T\n"
                   "]]",
           .input = "$x",
           .result = "%s$N"},
          {.name = "wide-if",
           .kind = Structure,
           .open = "%r:$N = scf.if $c -> ([[,$T]]) {\n"
                   "[[$u]]scf.yield [[,$o]] : [[,$T]]\n"
                   "} else {\n"
                   "scf.yield [[,$x]] : [[,$T]]\n"
                   "}\n"
                   "%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = $+ %s$i, %r#$i : $T\n"
                   "]]",
           .opensRegion = true,
           .input = "$x",
           .result = "%s$N"},
          {.name = "wide-for",
           .kind = Structure,
           .open = "%r:$N = scf.for %count = %zero to %n step %one iter_args([[,%in$i = $x]]) -> "
                   "([[,$T]]) {\n"
                   "[[$u]]scf.yield [[,$o]] : [[,$T]]\n"
                   "}\n"
                   "%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = $+ %s$i, %r#$i : $T\n"
                   "]]",
           .opensRegion = true,
           .input = "%in$i",
           .result = "%s$N"},
          {.name = "shift",
           .kind = Structure,
           .open = "%r:$N = scf.for %count = %zero to %n step %one iter_args([[,%in$i = $x]]) -> "
                   "([[,$T]]) {\n"
                   "[[$u]]scf.yield [[,$o]] : [[,$T]]\n"
                   "}\n",
           .opensRegion = true,
           .input = "%in$h",
           .result = "%r#0"},
          {.name = "wide-while",
           .kind = Structure,
           .open = "%r:$N = scf.while ([[,%at$i = $x]]) : ([[,$T]]) -> ([[,$T]]) {\n"
                   "scf.condition($c) [[,%at$i]] : [[,$T]]\n"
                   "} do {\n"
                   "^body([[,%in$i: $T]]):\n"
                   "[[$u]]scf.yield [[,$o]] : [[,$T]]\n"
                   "}\n"
                   "%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = $+ %s$i, %r#$i : $T\n"
                   "]]",
           .opensRegion = true,
           .input = "%in$i",
           .result = "%s$N"},
          {.name = "wide-phi",
           .kind = Structure,
           .open = "cf.cond_br $c, ^then, ^join([[,$x]] : [[,$T]])\n"
                   "^then:\n"
                   "[[$u]]cf.br ^join([[,$o]] : [[,$T]])\n"
                   "^join([[,%r$i: $T]]):\n"
                   "%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = $+ %s$i, %r$i : $T\n"
                   "]]",
           .makesBlocks = true,
           .input = "$x",
           .result = "%s$N"},
          {.name = "wide-loop",
           .kind = Structure,
           .open = "cf.br ^head([[,$x]] : [[,$T]])\n"
                   "^head([[,%in$i: $T]]):\n"
                   "[[$u]]cf.cond_br $c, ^head([[,$o]] : [[,$T]]), ^after\n"
                   "^after:\n"
                   "%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = $+ %s$i, $o : $T\n"
                   "]]",
           .makesBlocks = true,
           .input = "%in$i",
           .result = "%s$N"},
          {.name = "wide-call",
           .kind = Structure,
           .open = "[[$u]]%result = func.call @wide($x[[ , $o]]) : ($T[[ , $T]]) -> $T\n",
           .symbols = "func.func private @wide(%s0: $T[[ , %in$i: $T]]) -> $T {\n"
                      "[[%s$j = $+ %s$i, %in$i : $T\n"
                      "]]return %s$N : $T\n"
                      "}\n",
           .input = "$x",
           .result = "%result"},
          {.name = "switch",
           .kind = Structure,
           .open = "cf.switch %y : i32, [\n"
                   "default: ^join($x : $T)[[ ,\n"
                   "$i: ^arm$i($x : $T)]]\n"
                   "]\n"
                   "[[^arm$i(%in$i: $T):\n"
                   "$ucf.br ^join($o : $T)\n"
                   "]]^join(%result: $T):\n",
           .makesBlocks = true,
           .input = "%in$i",
           .result = "%result"},
          {.name = "cases",
           .kind = Structure,
           .open = "%result = scf.index_switch %n -> $T\n"
                   "[[case $i {\n"
                   "$uscf.yield $o : $T\n"
                   "}\n"
                   "]]default {\n"
                   "scf.yield $x : $T\n"
                   "}\n",
           .opensRegion = true,
           .input = "$x",
           .result = "%result"},
          {.name = "exits",
           .kind = Structure,
           .open = "[[$u%key$i = arith.constant $i : i32\n"
                   "%is$i = arith.cmpi eq, %y, %key$i : i32\n"
                   "cf.cond_br %is$i, ^join($o : $T), ^rest$i\n"
                   "^rest$i:\n"
                   "]]cf.br ^join($x : $T)\n"
                   "^join(%result: $T):\n",
           .makesBlocks = true,
           .result = "%result"},
          {.name = "machine",
           .kind = Structure,
           .open = "cf.br ^head(%y, $x : i32, $T)\n"
                   "^head(%state: i32, %result: $T):\n"
                   "cf.switch %state : i32, [\n"
                   "default: ^after[[ ,\n"
                   "$i: ^arm$i]]\n"
                   "]\n"
                   "[[^arm$i:\n"
                   "$u%key$i = arith.constant $j : i32\n"
                   "cf.br ^head(%key$i, $o : i32, $T)\n"
                   "]]^after:\n",
           .makesBlocks = true,
           .input = "%result",
           .result = "%result"},
          {.name = "mesh",
           .kind = Structure,
           .open = "cf.cond_br $c, ^arm0($x : $T), ^back$N($x : $T)\n"
                   "[[^arm$i(%in$i: $T):\n"
                   "$ucf.cond_br $c, ^arm$j($o : $T), ^back$i($o : $T)\n"
                   "^back$j(%out$j: $T):\n"
                   "cf.br ^arm$i(%out$j : $T)\n"
                   "]]^back0(%out0: $T):\n"
                   "cf.br ^arm$N(%out0 : $T)\n"
                   "^arm$N(%result: $T):\n",
           .makesBlocks = true,
           .input = "%in$i",
           .result = "%result"},
          {.name = "functions",
           .kind = Structure,
           .open = "%s0 = $+ $x, $x : $T\n"
                   "[[%s$j = func.call @f$i(%s$i$A) : ($T$Y) -> $T\n"
                   "]]",
           .symbols = "[[func.func private @f$i$D$ureturn $o : $T\n"
                      "}\n"
                      "]]",
           .input = "%x",
           .result = "%s$N",
           .splits = true},
          {.name = "calls",
           .kind = Structure,
           .open = "%result = func.call @f0($x$A) : ($T$Y) -> $T\n",
           .symbols = "[[func.func private @f$i$D$u%result = func.call @f$j($o$A) : ($T$Y) -> $T\n"
                      "return %result : $T\n"
                      "}\n"
                      "]]func.func private @f$N$Dreturn %x : $T\n"
                      "}\n",
           .input = "%x",
           .result = "%result",
           .splits = true},
          {.name = "cycle",
           .kind = Structure,
           .open = "%result = func.call @f0($x$A) : ($T$Y) -> $T\n",
           .symbols = "[[func.func private @f$i$D$u%result = scf.if %c -> ($T) {\n"
                      "%more = func.call @f$h($o$A) : ($T$Y) -> $T\n"
                      "scf.yield %more : $T\n"
                      "} else {\n"
                      "scf.yield $o : $T\n"
                      "}\n"
                      "return %result : $T\n"
                      "}\n"
                      "]]",
           .input = "%x",
           .result = "%result",
           .splits = true}};
}

std::vector<Word> computations() {
  return {{.name = "add",
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%v~ = $+ $x, %t~ : $T\n"},
          {.name = "square", .open = "%v~ = $* $x, $x : $T\n"},
          {.name = "mix",
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%u~ = arith.muli $x, %y : i32\n"
                   "%v~ = arith.xori %u~, %t~ : i32\n",
           .needs = "i32"},
          {.name = "sum",
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%u~ = $* $x, %t~ : $T\n"
                   "%v~ = $+ %u~, $x : $T\n"},
          {.name = "constant", .open = "%v~ = arith.constant $0 : $T\n"},
          {.name = "extend",
           .open = "%t~ = arith.index_cast $x : i32 to index\n"
                   "%u~ = arith.addi %t~, $k : index\n"
                   "%v~ = arith.index_cast %u~ : index to i32\n",
           .needs = "i32"},
          {.name = "apply",
           .open = "%a~ = affine.apply affine_map<(d0) -> (d0 floordiv 3 + $j)>($a)\n"
                   "%t~ = arith.index_cast %a~ : index to i32\n"
                   "%v~ = arith.addi $x, %t~ : i32\n",
           .needs = "i32"},
          {.name = "unused",
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%u~ = $* $x, %t~ : $T\n"},
          {.name = "select",
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%u~ = $+ $x, %t~ : $T\n"
                   "%v~ = arith.select $c, %u~, $x : $T\n"},
          {.name = "assume", .open = "cf.assert $c, \"assumed\"\n"},
          {.name = "math", .open = "%v~ = math.tanh $x : f32\n", .needs = "float"},
          {.name = "call",
           .open = "%v~ = func.call @callee_$t($x) : ($T) -> $T\n",
           .shared = "func.func private @callee_$t(%x: $T) -> $T {\n"
                     "%r = $* %x, %x : $T\n"
                     "return %r : $T\n"
                     "}\n"},
          {.name = "helper",
           .open = "%v~ = func.call @helper~($x) : ($T) -> $T\n",
           .symbols = "func.func private @helper~(%x: $T) -> $T {\n"
                      "%t = arith.constant $0 : $T\n"
                      "%r = $+ %x, %t : $T\n"
                      "return %r : $T\n"
                      "}\n"},
          {.name = "jump",
           .open = "cf.br ^rest~\n"
                   "^rest~:\n",
           .makesBlocks = true},
          {.name = "map",
           .open = "%t~ = tensor.empty() : $T\n"
                   "%v~ = linalg.add ins($x, $x : $T, $T) outs(%t~ : $T) -> $T\n",
           .needs = "tensor"},
          {.name = "generic",
           .open = "%v~ = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], "
                   "iterator_types = [\"parallel\"]} outs($x : $T) {\n"
                   "^body(%t~: i32):\n"
                   "%u~ = arith.muli %t~, %y : i32\n"
                   "linalg.yield %u~ : i32\n"
                   "} -> $T\n",
           .needs = "tensor"},
          {.name = "insert",
           .open = "%t~ = tensor.extract $x[$k] : $T\n"
                   "%v~ = tensor.insert %t~ into $x[%one] : $T\n",
           .needs = "tensor"},
          {.name = "slice",
           .open = "%t~ = tensor.extract_slice $x[0] [8] [1] : $T to tensor<8xi32>\n"
                   "%v~ = tensor.insert_slice %t~ into $x[$k] [8] [1] : tensor<8xi32> into $T\n",
           .needs = "tensor"},
          {.name = "tile",
           .open = "%t~ = tensor.splat %y : tensor<8xi32>\n"
                   "%v~ = tensor.insert_slice %t~ into $x[8] [8] [1] : tensor<8xi32> into $T\n",
           .needs = "tensor"},
          {.name = "compare",
           .kind = Condition,
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%c~ = arith.cmpi slt, $x, %t~ : i32\n",
           .needs = "i32"},
          {.name = "conjoin",
           .kind = Condition,
           .open = "%t~ = arith.constant $0 : $T\n"
                   "%u~ = arith.cmpi ne, $x, %t~ : i32\n"
                   "%c~ = arith.andi $c, %u~ : i1\n",
           .needs = "i32"},
          {.name = "slot",
           .kind = Address,
           .needs = "i32",
           .address = "%p~[] : memref<i32>",
           .entry = "%p~ = memref.alloca() : memref<i32>\n"
                    "memref.store %y, %p~[] : memref<i32>\n"},
          {.name = "load",
           .kind = Access,
           .open = "%t~ = memref.load $p\n"
                   "%v~ = arith.addi $x, %t~ : i32\n",
           .needs = "i32"},
          {.name = "store", .kind = Access, .open = "memref.store $x, $p\n", .needs = "i32"},
          {.name = "update",
           .kind = Access,
           .open = "%t~ = memref.load $p\n"
                   "%v~ = arith.addi $x, %t~ : i32\n"
                   "memref.store %v~, $p\n",
           .needs = "i32"},
          {.name = "keep",
           .kind = Access,
           .open = "memref.store $x, $p\n",
           .close = "%t~ = memref.load $p\n"
                    "%w~ = arith.addi $z, %t~ : i32\n",
           .needs = "i32"}};
}

std::vector<Word> scopes() {
  return {{.name = "if",
           .kind = Scope,
           .open = "%w~ = scf.if $c -> ($T) {\n",
           .close = "scf.yield $z : $T\n"
                    "} else {\n"
                    "scf.yield $x : $T\n"
                    "}\n",
           .opensRegion = true},
          {.name = "for",
           .kind = Scope,
           .open = "%w~ = scf.for %k~ = %zero to %n step %one iter_args(%v~ = $x) -> ($T) {\n",
           .close = "scf.yield $z : $T\n"
                    "}\n",
           .opensRegion = true},
          {.name = "while",
           .kind = Scope,
           .open = "%w~ = scf.while (%t~ = $x) : ($T) -> $T {\n"
                   "scf.condition($c) %t~ : $T\n"
                   "} do {\n"
                   "^body(%v~: $T):\n",
           .close = "scf.yield $z : $T\n"
                    "}\n",
           .opensRegion = true},
          {.name = "region",
           .kind = Scope,
           .open = "%w~ = scf.execute_region -> $T {\n",
           .close = "scf.yield $z : $T\n"
                    "}\n",
           .opensRegion = true},
          {.name = "branch",
           .kind = Scope,
           .open = "cf.cond_br $c, ^then~, ^join~($x : $T)\n"
                   "^then~:\n",
           .close = "cf.br ^join~($z : $T)\n"
                    "^join~(%w~: $T):\n",
           .makesBlocks = true},
          {.name = "loop",
           .kind = Scope,
           .open = "cf.br ^head~($x : $T)\n"
                   "^head~(%v~: $T):\n",
           .close = "cf.cond_br $c, ^head~($z : $T), ^after~($z : $T)\n"
                    "^after~(%w~: $T):\n",
           .makesBlocks = true},
          {.name = "float",
           .kind = Conversion,
           .open = "%v~ = arith.sitofp $x : i32 to f32\n",
           .close = "%w~ = arith.fptosi $z : f32 to i32\n",
           .needs = "i32",
           .gives = "float"},
          {.name = "tensor",
           .kind = Conversion,
           .open = "%v~ = tensor.splat $x : tensor<64xi32>\n",
           .close = "%w~ = tensor.extract $z[%one] : tensor<64xi32>\n",
           .needs = "i32",
           .gives = "tensor"}};
}

/// Those that the bundled compiler refuses.
std::vector<Word> upstreamSteps() {
  return {{.name = "opaque",
           .open = "%v~ = func.call @opaque_$t($x) : ($T) -> $T\n",
           .shared = "func.func private @opaque_$t($T) -> $T\n"},
          {.name = "lane",
           .open = "%t~ = vector.extract $x[0] : i32 from $T\n"
                   "%u~ = arith.addi %t~, %y : i32\n"
                   "%v~ = vector.insert %u~, $x[3] : i32 into $T\n",
           .needs = "vector"},
          {.name = "transfer",
           .kind = Access,
           .open = "%t~ = arith.constant $i : index\n"
                   "%u~ = vector.transfer_read %m[%t~], %y : memref<?xi32>, $T\n"
                   "%v~ = arith.addi %u~, $x : $T\n"
                   "vector.transfer_write %v~, %m[%t~] : $T, memref<?xi32>\n",
           .needs = "vector"},
          {.name = "affine-load",
           .kind = Access,
           .open = "%t~ = affine.load %m[$a + $i] : memref<?xi32>\n"
                   "%v~ = arith.addi $x, %t~ : i32\n",
           .needs = "i32"},
          {.name = "affine-store",
           .kind = Access,
           .open = "affine.store $x, %m[$a + $i] : memref<?xi32>\n",
           .needs = "i32"},
          {.name = "element",
           .kind = Address,
           .open = "%t~ = arith.constant $i : index\n",
           .needs = "i32",
           .address = "%m[%t~] : memref<?xi32>"},
          {.name = "indexed", .kind = Address, .needs = "i32", .address = "%m[$k] : memref<?xi32>"},
          {.name = "view",
           .kind = Address,
           .open = "%p~ = memref.subview %m[$i] [1] [1] : memref<?xi32> to memref<1xi32, "
                   "strided<[1], offset: $i>>\n",
           .needs = "i32",
           .address = "%p~[%zero] : memref<1xi32, strided<[1], offset: $i>>"},
          {.name = "field",
           .kind = Address,
           .open = "%t~ = arith.constant $i : index\n",
           .needs = "i32",
           .address = "%array[%t~] : memref<$Nxi32>",
           .setup = "%array = memref.alloca() : memref<$Nxi32>\n"},
          {.name = "global",
           .kind = Address,
           .open = "%p~ = memref.get_global @global~ : memref<i32>\n",
           .needs = "i32",
           .address = "%p~[] : memref<i32>",
           .symbols = "memref.global \"private\" @global~ : memref<i32> = dense<$j>\n"},
          {.name = "buffer",
           .kind = Address,
           .open = "%p~ = memref.alloc() : memref<4xi32>\n",
           .needs = "i32",
           .address = "%p~[%one] : memref<4xi32>"},
          {.name = "heap",
           .kind = Address,
           .open = "%p~ = memref.alloc() : memref<4xi32>\n",
           .close = "memref.dealloc %p~ : memref<4xi32>\n"
                    "%w~ = arith.addi $z, $x : i32\n",
           .needs = "i32",
           .address = "%p~[%one] : memref<4xi32>"},
          {.name = "affine",
           .kind = Scope,
           .open = "%w~ = affine.for %a~ = 0 to 64 iter_args(%v~ = $x) -> ($T) {\n",
           .close = "affine.yield $z : $T\n"
                    "}\n",
           .opensRegion = true},
          {.name = "sweep",
           .kind = Scope,
           .open = "affine.for %a~ = 0 to 64 {\n",
           .close = "}\n",
           .opensRegion = true},
          {.name = "parallel",
           .kind = Scope,
           .open = "scf.parallel (%k~) = (%zero) to (%n) step (%one) {\n",
           .close = "}\n",
           .opensRegion = true},
          {.name = "vector",
           .kind = Conversion,
           .open = "%v~ = vector.broadcast $x : i32 to vector<4xi32>\n",
           .close = "%w~ = vector.extract $z[3] : i32 from vector<4xi32>\n",
           .needs = "i32",
           .gives = "vector"}};
}

std::vector<Word> irfWords() {
  return {{.name = "paths",
           .kind = Structure,
           .open = "[[$u]]",
           .symbols = "irf.module @Top(%x: i32) -> i32 {\n"
                      "[[%r$i = irf.wire sym @w$i %x : i32\n"
                      "]]irf.output %x : i32\n"
                      "}\n"
                      "[[irf.path @p$i [@Top::@w$i]\n"
                      "]]"},
          {.name = "record",
           .open = "irf.store %whole, %record : !irf.slot<!record>\n"
                   "cf.br ^rest~\n"
                   "^rest~:\n"
                   "%p~ = irf.field %record[$i] : !irf.slot<!record> -> !irf.slot<i32>\n"
                   "%t~ = irf.load %p~ : !irf.slot<i32>\n"
                   "%v~ = arith.addi $x, %t~ : i32\n",
           .needs = "i32",
           .setup = "%record = irf.slot : !irf.slot<!record>\n"
                    "%other = irf.slot : !irf.slot<!record>\n"
                    "%whole = irf.pack ([[,%y]]) : !record\n"
                    "irf.store %whole, %record : !irf.slot<!record>\n"
                    "irf.store %whole, %other : !irf.slot<!record>\n",
           .shared = "!record = !irf.struct<[[,f$i: i32]]>\n",
           .makesBlocks = true},
          {.name = "clone",
           .open = "irf.copy %other to %record : !irf.slot<!record>\n"
                   "%p~ = irf.field %record[$i] : !irf.slot<!record> -> !irf.slot<i32>\n"
                   "%t~ = irf.load %p~ : !irf.slot<i32>\n"
                   "%v~ = arith.addi $x, %t~ : i32\n",
           .needs = "i32",
           .setup = "%record = irf.slot : !irf.slot<!record>\n"
                    "%other = irf.slot : !irf.slot<!record>\n"
                    "%whole = irf.pack ([[,%y]]) : !record\n"
                    "irf.store %whole, %record : !irf.slot<!record>\n"
                    "irf.store %whole, %other : !irf.slot<!record>\n",
           .shared = "!record = !irf.struct<[[,f$i: i32]]>\n"},
          {.name = "send",
           .open = "%t~ = irf.start $x : $T -> !irf.token<copy, tensor<64xi32>>\n"
                   "%v~ = irf.done %t~ : !irf.token<copy, tensor<64xi32>>\n",
           .needs = "tensor"},
          {.name = "overlap",
           .kind = Scope,
           .open = "%s~ = tensor.splat $x : tensor<64xi32>\n"
                   "%t~ = irf.start %s~ : tensor<64xi32> -> !irf.token<copy, tensor<64xi32>>\n"
                   "cf.br ^rest~\n"
                   "^rest~:\n",
           .close = "%u~ = irf.done %t~ : !irf.token<copy, tensor<64xi32>>\n"
                    "%e~ = tensor.extract %u~[%one] : tensor<64xi32>\n"
                    "%w~ = arith.addi $z, %e~ : i32\n",
           .needs = "i32",
           .makesBlocks = true},
          {.name = "token",
           .kind = Conversion,
           .open = "%v~ = irf.start $x : $T -> !irf.token<copy, tensor<64xi32>>\n",
           .close = "%w~ = irf.done $z : !irf.token<copy, tensor<64xi32>>\n",
           .needs = "tensor",
           .gives = "token"}};
}

Grammar withWords(Grammar grammar, const std::vector<Word>& own) {
  grammar.types = {{"i32", "i32", "arith.addi", "arith.muli", "$j"},
                   {"float", "f32", "arith.addf", "arith.mulf", "$j.0"},
                   {"vector", "vector<4xi32>", "arith.addi", "arith.muli", "dense<$j>"},
                   {"tensor", "tensor<64xi32>", "arith.addi", "arith.muli", "dense<$j>"},
                   {"token", "!irf.token<copy, tensor<64xi32>>"}};
  grammar.header = "func.func @main";
  grammar.epilogue = "return $x : $T\n}\n";
  for (const std::vector<Word>& more : {structures(), computations(), scopes(), own})
    grammar.words.insert(grammar.words.end(), more.begin(), more.end());
  return grammar;
}

} // namespace

Grammar mlirGrammar() {
  return withWords(
      {.signature = "(%x: $T, %y: i32, %c: i1, %n: index, %m: memref<?xi32>) -> $T",
       .prologue = " {\n%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n",
       .arguments = ", %y, %c, %n, %m",
       .argumentTypes = ", i32, i1, index, memref<?xi32>",
       .address = "%m[%zero] : memref<?xi32>"},
      upstreamSteps());
}

Grammar irfGrammar() {
  return withWords({.signature = "(%x: $T, %y: i32, %c: i1, %n: index) -> $T",
                    .prologue =
                        " {\n%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n"
                        "%m = memref.alloca() : memref<i32>\nmemref.store %y, %m[] : memref<i32>\n",
                    .arguments = ", %y, %c, %n",
                    .argumentTypes = ", i32, i1, index",
                    .address = "%m[] : memref<i32>"},
                   irfWords());
}

} // namespace irfarm::generate
