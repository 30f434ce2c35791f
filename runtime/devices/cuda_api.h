#pragma once

// The part of NVIDIA's driver API that irfarm calls, so that building needs no toolkit. A test
// compares it with cuda.h.

#include <cstddef>
#include <cstdint>

namespace irfarm::runtime::cuda {

using Address = std::uint64_t;
using Context = struct ContextHandle*;
using Event = struct EventHandle*;
using Function = struct FunctionHandle*;
using Module = struct ModuleHandle*;
using Pool = struct PoolHandle*;
using Stream = struct StreamHandle*;

/// Each with its name in cuda.h, and whether the process can no longer use the GPU after it.
#define IRFARM_CUDA_RESULTS(X)                                                                     \
  X(Success, CUDA_SUCCESS, 0, false)                                                               \
  X(InvalidValue, CUDA_ERROR_INVALID_VALUE, 1, false)                                              \
  X(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2, false)                                               \
  X(NotInitialized, CUDA_ERROR_NOT_INITIALIZED, 3, false)                                          \
  X(NoDevice, CUDA_ERROR_NO_DEVICE, 100, false)                                                    \
  X(InvalidDevice, CUDA_ERROR_INVALID_DEVICE, 101, false)                                          \
  X(InvalidContext, CUDA_ERROR_INVALID_CONTEXT, 201, false)                                        \
  X(InvalidPtx, CUDA_ERROR_INVALID_PTX, 218, false)                                                \
  X(UnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222, false)                         \
  X(Contained, CUDA_ERROR_CONTAINED, 226, true)                                                    \
  X(InvalidHandle, CUDA_ERROR_INVALID_HANDLE, 400, false)                                          \
  X(NotFound, CUDA_ERROR_NOT_FOUND, 500, false)                                                    \
  X(NotReady, CUDA_ERROR_NOT_READY, 600, false)                                                    \
  X(IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS, 700, true)                                         \
  X(LaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702, true)                                           \
  X(HardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR, 714, true)                                \
  X(IllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715, true)                                 \
  X(MisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS, 716, true)                                   \
  X(InvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717, true)                              \
  X(InvalidPc, CUDA_ERROR_INVALID_PC, 718, true)                                                   \
  X(LaunchFailed, CUDA_ERROR_LAUNCH_FAILED, 719, true)                                             \
  X(NotSupported, CUDA_ERROR_NOT_SUPPORTED, 801, false)                                            \
  X(MpsClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810, true)

#define IRFARM_CUDA_CONSTANTS(X)                                                                   \
  X(streamNonBlocking, CU_STREAM_NON_BLOCKING, 1)                                                  \
  X(contextBlockingSync, CU_CTX_SCHED_BLOCKING_SYNC, 4)                                            \
  X(eventBlockingSync, CU_EVENT_BLOCKING_SYNC, 1)                                                  \
  X(eventDisableTiming, CU_EVENT_DISABLE_TIMING, 2)                                                \
  X(hostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                              \
  X(jitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                                       \
  X(jitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                       \
  X(capabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                             \
  X(capabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                             \
  X(poolsSupported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)                               \
  X(poolReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                                    \
  X(functionLocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                     \
  X(functionRegisters, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                              \
  X(functionMaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)

/// Each with the suffix of its symbol, and its parameters.
#define IRFARM_CUDA_FUNCTIONS(X)                                                                   \
  X(cuDriverGetVersion, , int*)                                                                    \
  X(cuInit, , unsigned)                                                                            \
  X(cuGetErrorName, , Result, const char**)                                                        \
  X(cuGetErrorString, , Result, const char**)                                                      \
  X(cuDeviceGetCount, , int*)                                                                      \
  X(cuDeviceGet, , int*, int)                                                                      \
  X(cuDeviceGetName, , char*, int, int)                                                            \
  X(cuDeviceGetAttribute, , int*, int, int)                                                        \
  X(cuDevicePrimaryCtxSetFlags, _v2, int, unsigned)                                                \
  X(cuDevicePrimaryCtxRetain, , Context*, int)                                                     \
  X(cuDevicePrimaryCtxRelease, _v2, int)                                                           \
  X(cuCtxPushCurrent, _v2, Context)                                                                \
  X(cuCtxPopCurrent, _v2, Context*)                                                                \
  X(cuModuleLoadDataEx, , Module*, const void*, unsigned, int*, void**)                            \
  X(cuModuleUnload, , Module)                                                                      \
  X(cuModuleGetFunction, , Function*, Module, const char*)                                         \
  X(cuFuncGetAttribute, , int*, int, Function)                                                     \
  X(cuLaunchKernel, , Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
    unsigned, Stream, void**, void**)                                                              \
  X(cuDeviceGetDefaultMemPool, , Pool*, int)                                                       \
  X(cuMemPoolSetAttribute, , Pool, int, void*)                                                     \
  X(cuMemPoolTrimTo, , Pool, std::size_t)                                                          \
  X(cuMemAllocFromPoolAsync, , Address*, std::size_t, Pool, Stream)                                \
  X(cuMemFreeAsync, , Address, Stream)                                                             \
  X(cuMemAlloc, _v2, Address*, std::size_t)                                                        \
  X(cuMemFree, _v2, Address)                                                                       \
  X(cuMemHostAlloc, , void**, std::size_t, unsigned)                                               \
  X(cuMemHostGetDevicePointer, _v2, Address*, void*, unsigned)                                     \
  X(cuMemFreeHost, , void*)                                                                        \
  X(cuMemcpyHtoDAsync, _v2, Address, const void*, std::size_t, Stream)                             \
  X(cuMemcpyDtoHAsync, _v2, void*, Address, std::size_t, Stream)                                   \
  X(cuMemcpyDtoDAsync, _v2, Address, Address, std::size_t, Stream)                                 \
  X(cuMemsetD8Async, , Address, unsigned char, std::size_t, Stream)                                \
  X(cuStreamCreate, , Stream*, unsigned)                                                           \
  X(cuStreamDestroy, _v2, Stream)                                                                  \
  X(cuStreamSynchronize, , Stream)                                                                 \
  X(cuStreamWaitEvent, , Stream, Event, unsigned)                                                  \
  X(cuEventCreate, , Event*, unsigned)                                                             \
  X(cuEventDestroy, _v2, Event)                                                                    \
  X(cuEventRecord, , Event, Stream)                                                                \
  X(cuEventQuery, , Event)                                                                         \
  X(cuEventSynchronize, , Event)                                                                   \
  X(cuEventElapsedTime, _v2, float*, Event, Event)

enum class Result : int {
#define IRFARM_DECLARE(name, original, value, sticky) name = (value),
  IRFARM_CUDA_RESULTS(IRFARM_DECLARE)
#undef IRFARM_DECLARE
};

constexpr bool isSticky(Result result) {
#define IRFARM_TEST(name, original, value, sticky) ((sticky) && result == Result::name) ||
  return IRFARM_CUDA_RESULTS(IRFARM_TEST) false;
#undef IRFARM_TEST
}

#define IRFARM_DECLARE(name, original, value) inline constexpr int name = (value);
IRFARM_CUDA_CONSTANTS(IRFARM_DECLARE)
#undef IRFARM_DECLARE

/// CUDA 11.2, which brought memory pools.
inline constexpr int oldestDriver = 11020;

} // namespace irfarm::runtime::cuda
