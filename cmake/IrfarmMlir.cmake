# Finds MLIR and lld, and links them statically with the host's and NVPTX back ends alone: the
# shared libraries would add about 40 ms to every sample of the compiler.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "irfarm needs MLIR 22, and ${MLIR_DIR} has ${LLVM_PACKAGE_VERSION}. "
                      "Set MLIR_DIR, or build with -DIRFARM_HARNESS_ONLY=ON.")
endif()
find_package(LLD REQUIRED CONFIG HINTS "${MLIR_DIR}/../lld")

if(NOT "NVPTX" IN_LIST LLVM_TARGETS_TO_BUILD)
  message(FATAL_ERROR "irfarm needs LLVM's NVPTX back end, and ${LLVM_DIR} was built without it. "
                      "Set MLIR_DIR, or build with -DIRFARM_HARNESS_ONLY=ON.")
endif()
set(IRFARM_LLVM_BACKENDS ${LLVM_NATIVE_ARCH} NVPTX)

# lld registers every back end and plug-in for link-time optimisation, which kernels never use.
# Empty definitions keep those out of the executable.
set(unused "")
foreach(backend IN LISTS LLVM_TARGETS_TO_BUILD)
  if(NOT backend IN_LIST IRFARM_LLVM_BACKENDS)
    foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
      string(APPEND unused "void LLVMInitialize${backend}${part}(void) {}\n")
    endforeach()
  endif()
endforeach()
get_target_property(extensions LLVMExtensions INTERFACE_LINK_LIBRARIES)
if("Polly" IN_LIST extensions)
  list(REMOVE_ITEM extensions Polly)
  set_target_properties(LLVMExtensions PROPERTIES
                        INTERFACE_LINK_LIBRARIES "${extensions};irfarm_unused_backends")
  string(APPEND unused "void _Z18getPollyPluginInfov(void) { __builtin_trap(); }\n")
endif()
file(CONFIGURE OUTPUT unused_backends.c CONTENT "${unused}")
add_library(irfarm_unused_backends STATIC "${CMAKE_CURRENT_BINARY_DIR}/unused_backends.c")

add_library(irfarm_llvm INTERFACE)
target_link_libraries(irfarm_llvm INTERFACE LLVMPasses LLVMLTO LLVMDTLTO LLVMOption
                      LLVMDebugInfoDWARF LLVMFrontendOpenMP irfarm_unused_backends)
foreach(backend IN LISTS IRFARM_LLVM_BACKENDS)
  foreach(part CodeGen AsmParser Desc Info)
    if(TARGET LLVM${backend}${part})
      target_link_libraries(irfarm_llvm INTERFACE LLVM${backend}${part})
    endif()
  endforeach()
endforeach()
# A position-dependent executable has no relocations to apply at start-up.
target_link_options(irfarm_llvm INTERFACE -no-pie LINKER:--gc-sections)

# Distributions point the static MLIR and lld libraries at the shared libLLVM.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^(MLIR|lld)")
foreach(library IN LISTS imported)
  get_target_property(needs ${library} INTERFACE_LINK_LIBRARIES)
  if(needs)
    list(TRANSFORM needs REPLACE "^LLVM$" irfarm_llvm)
    set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${needs}")
  endif()
endforeach()

add_library(irfarm_mlir INTERFACE)
target_include_directories(irfarm_mlir SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(irfarm_mlir INTERFACE MLIRArithDialect MLIRControlFlowDialect MLIRFuncDialect
                      MLIRLinalgDialect MLIRMathDialect MLIRMemRefDialect MLIRPass MLIRSCFDialect
                      MLIRTensorDialect irfarm_llvm)

# irfarm_tablegen(TARGET FILE.td OUTPUT GENERATOR [OUTPUT GENERATOR]...) runs mlir-tblgen before
# TARGET is built.
function(irfarm_tablegen target source)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  while(ARGN)
    list(POP_FRONT ARGN output generator)
    add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${output}.d
      COMMAND mlir-tblgen ${generator} ${includes} "-I${CMAKE_CURRENT_SOURCE_DIR}"
              "${CMAKE_CURRENT_SOURCE_DIR}/${source}" --write-if-changed
              -o "${CMAKE_CURRENT_BINARY_DIR}/${output}" -d ${output}.d)
    list(APPEND outputs ${output})
  endwhile()
  cmake_path(GET source STEM stem)
  add_custom_target(${target}_${stem}_tables DEPENDS ${outputs})
  add_dependencies(${target} ${target}_${stem}_tables)
endfunction()

# irfarm_compiler_library(...) is irfarm_library with MLIR and its precompiled header.
function(irfarm_compiler_library name)
  irfarm_library(${name} ${ARGN})
  target_link_libraries(irfarm_${name} PUBLIC irfarm_mlir)
  if(name STREQUAL "dialect")
    target_precompile_headers(irfarm_dialect PRIVATE "${PROJECT_SOURCE_DIR}/compiler/dialect/upstream.h")
  else()
    target_link_libraries(irfarm_${name} PUBLIC irfarm_dialect irfarm_phase)
    target_precompile_headers(irfarm_${name} REUSE_FROM irfarm_dialect)
  endif()
endfunction()
