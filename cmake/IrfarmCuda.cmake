# Finds the parts of a CUDA toolkit that are here; each is optional. FindCUDAToolkit would insist on
# the runtime library, which irfarm does not use.

# scripts/setup puts NVIDIA's Python packages in cuda-packages where there is no toolkit.
find_program(IRFARM_PTXAS ptxas
             HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
             PATHS /usr/local/cuda "${PROJECT_BINARY_DIR}/cuda-packages/nvidia/cu13"
             PATH_SUFFIXES bin)
set(IRFARM_CUDA_ROOT "")
if(IRFARM_PTXAS)
  file(REAL_PATH "${IRFARM_PTXAS}" IRFARM_CUDA_ROOT)
  cmake_path(GET IRFARM_CUDA_ROOT PARENT_PATH IRFARM_CUDA_ROOT)
  cmake_path(GET IRFARM_CUDA_ROOT PARENT_PATH IRFARM_CUDA_ROOT)
endif()
find_program(IRFARM_NVCC nvcc HINTS "${IRFARM_CUDA_ROOT}/bin" NO_DEFAULT_PATH)
find_path(IRFARM_CUDA_INCLUDE_DIR cuda.h HINTS "${IRFARM_CUDA_ROOT}/include" NO_DEFAULT_PATH)
find_file(IRFARM_LIBDEVICE libdevice.10.bc NO_DEFAULT_PATH
          HINTS "${IRFARM_CUDA_ROOT}/nvvm/libdevice" "${IRFARM_CUDA_ROOT}/lib/nvidia-cuda-toolkit/libdevice")
