irfarm_compiler_library(codegen
  SOURCES accumulator.cpp bfloat.cpp bytecode_writer.cpp codegen.cpp gpu_axes.cpp gpu_builder.cpp
          gpu_kernel.cpp gpu_matmul.cpp gpu_reduction.cpp gpu_teams.cpp host_backend.cpp
          host_kernel.cpp kernel_builder.cpp legacy_reduction_tile.cpp libdevice_calls.cpp
          llvm_passes.cpp loop_plan.cpp module_tables.cpp payload_guards.cpp ptx_backend.cpp
          reduction_tile.cpp to_llvm.cpp
  PUBLIC irfarm_module
  PRIVATE irfarm_dispatch irfarm_schedule MLIRAffineUtils MLIRArithToLLVM MLIRArithTransforms
          MLIRBuiltinToLLVMIRTranslation MLIRControlFlowToLLVM MLIRFuncToLLVM
          MLIRLLVMToLLVMIRTranslation MLIRMathToFuncs MLIRMathToLibm MLIRMathToLLVM
          MLIRMathTransforms MLIRNVVMToLLVMIRTranslation MLIRSCFToControlFlow
          MLIRTargetLLVMIRExport)

irfarm_library(simt_backend SOURCES simt_backend.cpp simt_libdevice.cpp PUBLIC irfarm_mlir)
target_link_libraries(irfarm_codegen PRIVATE irfarm_simt_backend)
irfarm_test(simt SOURCES cuda_device_test.cpp simt_backend_test.cpp simt_test_kernels.cpp
            LINK irfarm_codegen irfarm_simt_backend irfarm_link irfarm_devices LLVMAsmParser
            TOOLS irfarm_fake_cuda)
if(TARGET simt_test AND IRFARM_PTXAS)
  target_compile_definitions(simt_test PRIVATE IRFARM_PTXAS="${IRFARM_PTXAS}")
endif()
