irfarm_compiler_library(codegen
  SOURCES bytecode_writer.cpp codegen.cpp host_backend.cpp kernel_loops.cpp loop_plan.cpp
          module_tables.cpp payload_guards.cpp to_llvm.cpp
  PUBLIC irfarm_module
  PRIVATE irfarm_dispatch irfarm_schedule MLIRAffineUtils MLIRArithToLLVM MLIRArithTransforms
          MLIRBuiltinToLLVMIRTranslation MLIRControlFlowToLLVM MLIRFuncToLLVM
          MLIRLLVMToLLVMIRTranslation MLIRMathToFuncs MLIRMathToLibm MLIRMathToLLVM
          MLIRMathTransforms MLIRSCFToControlFlow MLIRTargetLLVMIRExport)
