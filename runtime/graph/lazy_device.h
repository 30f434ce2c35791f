#pragma once

// A device for tests. It does work only when a `synchronize` needs it, so a missing wait gives a
// wrong answer. It reports faults there too, as a GPU does.

#include "runtime/devices/device.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <utility>

namespace irfarm::runtime {

class LazyDevice : public Device {
public:
  static constexpr std::size_t largestBuffer = 1 << 20;

  static std::span<std::uint8_t> bytesOf(const BufferRef& buffer) {
    return static_cast<Memory&>(*buffer).bytes;
  }

  void enqueue(Queue queue, std::function<void()> step) {
    std::scoped_lock lock(mutex);
    auto& steps = streams[static_cast<std::size_t>(queue)].steps;
    steps.push_back(std::move(step));
    longestBacklog = std::max(longestBacklog.load(), steps.size());
  }

  BufferRef allocate(std::size_t bytes) override {
    if (bytes > largestBuffer)
      throw ExecutionError("out of memory");
    auto whole = std::make_shared<std::vector<std::uint8_t>>(bytes, 0xee);
    return std::make_shared<Memory>(whole, *whole);
  }

  BufferRef window(const BufferRef& parent, std::size_t offset, std::size_t bytes) override {
    return std::make_shared<Memory>(parent, bytesOf(parent).subspan(offset, bytes));
  }

  Queue createQueue() override {
    std::scoped_lock lock(mutex);
    streams.emplace_back();
    return static_cast<Queue>(queues++);
  }

  void upload(Queue queue, std::span<const std::uint8_t> source, const BufferRef& target,
              std::size_t offset) override {
    uploaded += source.size();
    enqueue(queue, [=, bytes = std::vector(source.begin(), source.end())] {
      std::ranges::copy(bytes, bytesOf(target).subspan(offset).begin());
    });
  }

  void download(Queue queue, const BufferRef& source, std::size_t offset,
                std::span<std::uint8_t> target) override {
    downloaded += target.size();
    enqueue(queue, [=] {
      std::ranges::copy(bytesOf(source).subspan(offset, target.size()), target.begin());
    });
  }

  void copy(Queue queue, const BufferRef& source, const BufferRef& target,
            std::size_t bytes) override {
    enqueue(queue, [=] { std::copy_n(bytesOf(source).begin(), bytes, bytesOf(target).begin()); });
  }

  /// Kernel 0 adds one to each byte of its last buffer, and any other faults.
  void launch(Queue queue, const Launch& launch) override {
    enqueue(queue, [kernel = launch.kernel, label = launch.label, target = launch.buffers.back()] {
      if (kernel != 0)
        throw ExecutionError(std::string(label) + ": fault");
      for (std::uint8_t& byte : bytesOf(target))
        ++byte;
    });
  }

  Event record(Queue queue) override {
    std::scoped_lock lock(mutex);
    const Stream& stream = streams[static_cast<std::size_t>(queue)];
    return Event{(stream.done + stream.steps.size()) * maxQueues + static_cast<std::size_t>(queue)};
  }

  void wait(Queue queue, Event event) override {
    enqueue(queue, [this, event] { advance(event); });
  }

  void synchronize(Event event) override {
    std::scoped_lock lock(mutex);
    advance(event);
    if (fault)
      std::rethrow_exception(std::exchange(fault, nullptr));
  }

  std::atomic<std::size_t> uploaded = 0, downloaded = 0, queues = 0, longestBacklog = 0;

private:
  static constexpr std::size_t maxQueues = 1024;

  struct Memory : Buffer {
    Memory(std::shared_ptr<void> owner, std::span<std::uint8_t> bytes)
        : owner(std::move(owner)), bytes(bytes) {}
    std::shared_ptr<void> owner;
    std::span<std::uint8_t> bytes;
  };

  struct Stream {
    std::deque<std::function<void()>> steps;
    std::size_t done = 0;
  };

  void advance(Event event) {
    auto bits = static_cast<std::size_t>(event);
    for (Stream& stream = streams[bits % maxQueues]; stream.done < bits / maxQueues;) {
      try {
        stream.steps.front()();
      } catch (...) {
        fault = fault ? fault : std::current_exception();
      }
      stream.steps.pop_front();
      ++stream.done;
    }
  }

  std::mutex mutex;
  std::deque<Stream> streams;
  std::exception_ptr fault;
};

} // namespace irfarm::runtime
