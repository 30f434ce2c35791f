irfarm_compiler_library(codegen
  SOURCES bytecode_writer.cpp codegen.cpp host_backend.cpp kernel_loops.cpp loop_plan.cpp
          module_tables.cpp payload_guards.cpp to_llvm.cpp
  PUBLIC irfarm_module
  PRIVATE irfarm_dispatch irfarm_schedule MLIRAffineUtils MLIRArithToLLVM MLIRArithTransforms
          MLIRBuiltinToLLVMIRTranslation MLIRControlFlowToLLVM MLIRFuncToLLVM
          MLIRLLVMToLLVMIRTranslation MLIRMathToFuncs MLIRMathToLibm MLIRMathToLLVM
          MLIRMathTransforms MLIRSCFToControlFlow MLIRTargetLLVMIRExport)

irfarm_library(simt_backend SOURCES simt_backend.cpp simt_libdevice.cpp PUBLIC irfarm_mlir)
target_link_libraries(irfarm_codegen PRIVATE irfarm_simt_backend)
irfarm_test(simt SOURCES simt_backend_test.cpp simt_test_kernels.cpp
            LINK irfarm_codegen irfarm_simt_backend irfarm_link irfarm_devices LLVMAsmParser)
