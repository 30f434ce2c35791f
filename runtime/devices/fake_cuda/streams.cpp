// Streams, events and memory.

#include "runtime/devices/fake_cuda/state.h"
#include "runtime/devices/simt_memory.h"

#include <cstring>

namespace irfarm::runtime::cuda {
namespace {

/// Only one query in so many lets work finish, so that callers meet both answers.
constexpr std::uint64_t queriesPerStep = 7;

std::shared_ptr<Allocation> allocate(ContextHandle& context, Allocation::Kind kind,
                                     std::size_t bytes) {
  require(bytes > 0);
  if (kind != Allocation::Pinned) {
    require(bytes <= setting("IRFARM_FAKE_GPU_BYTES", std::size_t{4} << 30) - context.deviceBytes,
            Result::OutOfMemory);
    context.deviceBytes += bytes;
  }
  auto allocation = std::make_shared<Allocation>(
      Allocation{kind, std::vector(bytes, poisonByte), kind != Allocation::Pooled});
  return context.allocations[allocation->address()] = allocation;
}

/// Work that was enqueued earlier and has not run by now finds the memory gone.
void release(ContextHandle& context, Allocation::Kind kind, Address address) {
  std::shared_ptr<Allocation> allocation = context.find(address, 0);
  require(allocation->address() == address && allocation->kind == kind);
  allocation->usable = false;
  context.allocations.erase(address);
  if (kind != Allocation::Pinned)
    context.deviceBytes -= allocation->bytes.size();
}

/// A range for deferred work.
class Range {
public:
  Range(const ContextHandle& context, Address address, std::size_t bytes)
      : allocation(context.find(address, bytes)), offset(address - allocation->address()) {}

  std::uint8_t* data() const {
    require(allocation->usable, Result::IllegalAddress);
    return allocation->bytes.data() + offset;
  }

private:
  std::shared_ptr<Allocation> allocation;
  std::size_t offset;
};

bool hasEnded(const EventHandle& event) {
  return !event.stream || event.stream->finished >= event.count;
}

} // namespace

void ContextHandle::complete(const std::shared_ptr<StreamHandle>& stream, std::uint64_t count) {
  while (stream && stream->finished < count) {
    StreamHandle::Work work = std::move(stream->pending.front());
    complete(work.awaited, work.awaitedCount);
    stream->pending.pop_front();
    ++stream->finished;
    if (work.run)
      work.run();
  }
}

void ContextHandle::enqueue(Stream stream, std::function<void()> work) {
  streams[stream]->pending.push_back({std::move(work)});
}

std::shared_ptr<Allocation> ContextHandle::find(Address address, std::size_t bytes) const {
  auto next = allocations.upper_bound(address);
  require(next != allocations.begin());
  const auto& [start, allocation] = *--next;
  require(address - start + bytes <= allocation->bytes.size());
  return allocation;
}

extern "C" {

Result cuStreamCreate(Stream* stream, unsigned flags) {
  return enter(__func__, [&](ContextHandle& context) {
    require(flags == streamNonBlocking);
    *stream = context.streams.add({});
  });
}

Result cuStreamDestroy_v2(Stream stream) {
  return enter(__func__, [&](ContextHandle& context) { context.streams.remove(stream); });
}

Result cuStreamSynchronize(Stream handle) {
  return enter(__func__, [&](ContextHandle& context) {
    std::shared_ptr<StreamHandle> stream = context.streams[handle];
    if (!context.blocks)
      countSpin();
    context.complete(stream, stream->submitted());
  });
}

Result cuStreamWaitEvent(Stream stream, Event handle, unsigned flags) {
  return enter(__func__, [&](ContextHandle& context) {
    require(flags == 0);
    std::shared_ptr<EventHandle> event = context.events[handle];
    context.streams[stream]->pending.push_back({nullptr, event->stream, event->count});
  });
}

Result cuEventCreate(Event* event, unsigned flags) {
  return enter(__func__, [&](ContextHandle& context) {
    require((flags & ~(eventBlockingSync | eventDisableTiming)) == 0);
    require(context.events.live.size() < setting("IRFARM_FAKE_CUDA_EVENTS", UINT64_MAX),
            Result::OutOfMemory);
    *event = context.events.add(
        {.timed = (flags & eventDisableTiming) == 0, .blocks = (flags & eventBlockingSync) != 0});
  });
}

Result cuEventDestroy_v2(Event event) {
  return enter(__func__, [&](ContextHandle& context) { context.events.remove(event); });
}

Result cuEventRecord(Event handle, Stream stream) {
  return enter(__func__, [&](ContextHandle& context) {
    std::shared_ptr<EventHandle> event = context.events[handle];
    auto time = std::make_shared<double>();
    context.enqueue(stream, [time, stream] { *time = stream->microseconds; });
    *event = {event->timed, event->blocks, context.streams[stream], stream->submitted(), time};
  });
}

Result cuEventQuery(Event handle) {
  return enter(__func__, [&](ContextHandle& context) {
    std::shared_ptr<EventHandle> event = context.events[handle];
    if (++context.queries % queriesPerStep == 0)
      context.complete(event->stream, event->count);
    require(hasEnded(*event), Result::NotReady);
  });
}

Result cuEventSynchronize(Event handle) {
  return enter(__func__, [&](ContextHandle& context) {
    std::shared_ptr<EventHandle> event = context.events[handle];
    if (!event->blocks)
      countSpin();
    context.complete(event->stream, event->count);
  });
}

Result cuEventElapsedTime_v2(float* milliseconds, Event first, Event second) {
  return enter(__func__, [&](ContextHandle& context) {
    std::shared_ptr<EventHandle> start = context.events[first];
    std::shared_ptr<EventHandle> end = context.events[second];
    require(start->timed && end->timed && start->stream && end->stream, Result::InvalidHandle);
    require(hasEnded(*start) && hasEnded(*end), Result::NotReady);
    *milliseconds = static_cast<float>((*end->microseconds - *start->microseconds) / 1e3);
  });
}

Result cuDeviceGetDefaultMemPool(Pool* pool, int device) {
  return enter(__func__, [&] {
    require(setting("IRFARM_FAKE_CUDA_POOLS", 1) != 0, Result::NotSupported);
    *pool = &primaryContext(device).pool;
  });
}

Result cuMemPoolSetAttribute(Pool pool, int attribute, void* value) {
  return enter(__func__, [&](ContextHandle& context) {
    require(pool == &context.pool && attribute == poolReleaseThreshold && value);
  });
}

Result cuMemPoolTrimTo(Pool pool, std::size_t) {
  return enter(__func__, [&](ContextHandle& context) { require(pool == &context.pool); });
}

Result cuMemAllocFromPoolAsync(Address* address, std::size_t bytes, Pool pool, Stream stream) {
  return enter(__func__, [&](ContextHandle& context) {
    require(pool == &context.pool && context.streams[stream]);
    std::shared_ptr<Allocation> allocation = allocate(context, Allocation::Pooled, bytes);
    context.enqueue(stream, [allocation] { allocation->usable = true; });
    *address = allocation->address();
  });
}

Result cuMemFreeAsync(Address address, Stream handle) {
  return enter(__func__, [&](ContextHandle& context) {
    std::shared_ptr<StreamHandle> stream = context.streams[handle];
    context.complete(stream, stream->submitted());
    release(context, Allocation::Pooled, address);
  });
}

Result cuMemAlloc_v2(Address* address, std::size_t bytes) {
  return enter(__func__, [&](ContextHandle& context) {
    *address = allocate(context, Allocation::Plain, bytes)->address();
  });
}

Result cuMemFree_v2(Address address) {
  return enter(__func__,
               [&](ContextHandle& context) { release(context, Allocation::Plain, address); });
}

Result cuMemHostAlloc(void** data, std::size_t bytes, unsigned flags) {
  return enter(__func__, [&](ContextHandle& context) {
    require(flags == hostAllocDeviceMap);
    *data = allocate(context, Allocation::Pinned, bytes)->bytes.data();
  });
}

Result cuMemHostGetDevicePointer_v2(Address* address, void* data, unsigned flags) {
  return enter(__func__, [&](ContextHandle& context) {
    *address = reinterpret_cast<Address>(data);
    require(flags == 0 && context.find(*address, 1)->kind == Allocation::Pinned);
  });
}

Result cuMemFreeHost(void* data) {
  return enter(__func__, [&](ContextHandle& context) {
    release(context, Allocation::Pinned, reinterpret_cast<Address>(data));
  });
}

Result cuMemcpyHtoDAsync_v2(Address target, const void* source, std::size_t bytes, Stream stream) {
  return enter(__func__, [&](ContextHandle& context) {
    context.enqueue(
        stream, [=, to = Range(context, target, bytes)] { std::memcpy(to.data(), source, bytes); });
  });
}

Result cuMemcpyDtoHAsync_v2(void* target, Address source, std::size_t bytes, Stream stream) {
  return enter(__func__, [&](ContextHandle& context) {
    context.enqueue(stream, [=, from = Range(context, source, bytes)] {
      std::memcpy(target, from.data(), bytes);
    });
  });
}

Result cuMemcpyDtoDAsync_v2(Address target, Address source, std::size_t bytes, Stream stream) {
  return enter(__func__, [&](ContextHandle& context) {
    require(target + bytes <= source || source + bytes <= target);
    context.enqueue(stream,
                    [=, to = Range(context, target, bytes), from = Range(context, source, bytes)] {
                      std::memcpy(to.data(), from.data(), bytes);
                    });
  });
}

Result cuMemsetD8Async(Address target, unsigned char value, std::size_t bytes, Stream stream) {
  return enter(__func__, [&](ContextHandle& context) {
    context.enqueue(
        stream, [=, to = Range(context, target, bytes)] { std::memset(to.data(), value, bytes); });
  });
}
}

} // namespace irfarm::runtime::cuda
