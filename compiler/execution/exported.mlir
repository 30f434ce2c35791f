!indices = tensor<?xindex>
!vector = tensor<?xf32>
#each = affine_map<(i) -> (i)>
#mixed = affine_map<(i)[n] -> (i floordiv 3 + (i ceildiv 4) * 100 + (i mod 5) * 10000 - n)>
#by_symbol = affine_map<(i)[n] -> (i floordiv n + (i ceildiv n) * 100 + (i mod n) * 10000)>
#bounds = affine_map<(i)[n] -> (4, n - i, i * 2)>

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64 : i32>,
                   hal.device.targets = [#hal.device.target<"local">]} {
  func.func @affine(%i: index, %n: index) -> (index, index, index, index) {
    %a = affine.apply #mixed(%i)[%n]
    %b = affine.apply #by_symbol(%i)[%n]
    %least = affine.min #bounds(%i)[%n]
    %most = affine.max #bounds(%i)[%n]
    return %a, %b, %least, %most : index, index, index, index
  }

  func.func @affine_in_body(%x: !indices, %n: index) -> (!indices, !indices, !indices, !indices) {
    %y:4 = linalg.generic {indexing_maps = [#each, #each, #each, #each, #each],
                           iterator_types = ["parallel"]}
        ins(%x : !indices) outs(%x, %x, %x, %x : !indices, !indices, !indices, !indices) {
    ^body(%i: index, %old0: index, %old1: index, %old2: index, %old3: index):
      %r:4 = func.call @affine(%i, %n) : (index, index) -> (index, index, index, index)
      linalg.yield %r#0, %r#1, %r#2, %r#3 : index, index, index, index
    } -> (!indices, !indices, !indices, !indices)
    return %y#0, %y#1, %y#2, %y#3 : !indices, !indices, !indices, !indices
  }

  // What upstream's tiling writes, with a last tile that is short.
  func.func @tiled(%x: !vector) -> !vector {
    %c0 = index.constant 0
    %c8 = index.constant 8
    %n = tensor.dim %x, %c0 : !vector
    %start = bufferization.alloc_tensor(%n) : !vector
    %y = scf.for %i = %c0 to %n step %c8 iter_args(%out = %start) -> !vector {
      %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
      %tile = tensor.extract_slice %x[%i] [%size] [1] : !vector to !vector
      %square = arith.mulf %tile, %tile : !vector
      %next = tensor.insert_slice %square into %out[%i] [%size] [1] : !vector into !vector
      scf.yield %next : !vector
    }
    return %y : !vector
  }

  func.func @copy(%x: !vector, %v: f32) -> (!vector, !vector) {
    %c0 = index.constant 0
    %copy = bufferization.alloc_tensor() copy(%x) : !vector
    %y = tensor.insert %v into %copy[%c0] : !vector
    return %x, %y : !vector, !vector
  }

  func.func @index_casts(%i: index, %byte: i8) -> (index, index, i8, i32, index, i1) {
    %signed = index.casts %byte : i8 to index
    %unsigned = index.castu %byte : i8 to index
    %low = index.casts %i : index to i8
    %word = index.castu %i : index to i32
    %bits = index.sizeof
    %true = index.bool.constant true
    return %signed, %unsigned, %low, %word, %bits, %true : index, index, i8, i32, index, i1
  }

  // No poison reaches a result.
  func.func @poison(%x: !vector, %n: index) -> (!vector, !vector, tensor<2xindex>) {
    %c0 = index.constant 0
    %c1 = index.constant 1
    %none = ub.poison : !vector
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %none) -> !vector {
      scf.yield %x : !vector
    }
    %positive = linalg.map ins(%x : !vector) outs(%x : !vector) (%v: f32, %old: f32) {
      %unused = ub.poison : f32
      %isNumber = arith.cmpf ord, %v, %v : f32
      %size = math.absf %v : f32
      %r = arith.select %isNumber, %size, %unused : f32
      linalg.yield %r : f32
    }
    %blank = ub.poison : tensor<2xindex>
    %half = tensor.insert %n into %blank[%c0] : tensor<2xindex>
    %pair = tensor.insert %c1 into %half[%c1] : tensor<2xindex>
    return %last, %positive, %pair : !vector, !vector, tensor<2xindex>
  }

  func.func @annotated(%x: !vector {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
      -> (!vector {jax.result_info = #jax.info<"y">})
      attributes {llvm.linkage = #llvm.linkage<external>, hal.affinity = #hal.affinity<@device>} {
    %y = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]}
        outs(%x : !vector) attrs = {config = #iree_codegen.lowering_config<tile_sizes = [[8]]>} {
    ^body(%v: f32):
      %r = arith.addf %v, %v {other.hint = #other.hint<1>, other.type = !other.type} : f32
      linalg.yield %r : f32
    } -> !vector
    return %y : !vector
  }

  func.func private @prime(%i: index) -> f32 {
    %table = arith.constant dense<[2.0, 3.0, 5.0, 7.0]> : tensor<4xf32>
    %p = tensor.extract %table[%i] : tensor<4xf32>
    return %p : f32
  }

  func.func @tables(%x: !indices, %out: !vector) -> !vector {
    %y = linalg.map ins(%x : !indices) outs(%out : !vector) (%i: index, %old: f32) {
      %c4 = index.constant 4
      %small = index.cmp slt(%i, %c4)
      %r = scf.if %small -> f32 {
        %p = func.call @prime(%i) : (index) -> f32
        scf.yield %p : f32
      } else {
        %splat = arith.constant dense<0.5> : tensor<6xf32>
        %half = tensor.extract %splat[%i] : tensor<6xf32>
        scf.yield %half : f32
      }
      linalg.yield %r : f32
    }
    return %y : !vector
  }

  func.func @generated_from_table() -> tensor<3xi32> {
    %y = tensor.generate {
    ^body(%i: index):
      %table = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>
      %v = tensor.extract %table[%i, %i] : tensor<3x3xi32>
      tensor.yield %v : i32
    } : tensor<3xi32>
    return %y : tensor<3xi32>
  }
}
