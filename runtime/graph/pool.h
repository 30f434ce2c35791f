#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace irfarm::graph {

/// The base of what a Pool holds.
struct Pooled {
  std::uint64_t generation = 0; ///< Odd while the slot is in use.
};

/// Refers to one use of a Pool's slot, and is safe to follow for as long as the pool lives.
template <typename T>
class Handle {
public:
  Handle() = default;
  explicit Handle(T& object) : slot(&object), generation(object.generation) {}

  /// Null once the object has been released.
  T* get() const { return slot && slot->generation == generation ? slot : nullptr; }
  bool isEmpty() const { return !slot; }
  bool isStale() const { return slot && slot->generation != generation; }
  bool operator==(const Handle&) const = default;

private:
  T* slot = nullptr;
  std::uint64_t generation = 0;
};

/// Objects never move, and are reused as they were left, so that their vectors keep their capacity.
template <typename T>
class Pool {
public:
  T& acquire() {
    if (spare.empty())
      spare.push_back(&slots.emplace_back());
    T& object = *spare.back();
    spare.pop_back();
    ++object.generation;
    return object;
  }

  void release(T& object) {
    ++object.generation;
    spare.push_back(&object);
  }

  std::size_t size() const { return slots.size() - spare.size(); }
  std::size_t peak() const { return slots.size(); }

  template <typename Predicate>
  std::size_t count(Predicate predicate) const {
    std::size_t found = 0;
    for (const T& object : slots)
      found += object.generation % 2 == 1 && predicate(object);
    return found;
  }

  template <typename Visit>
  void forEach(const Visit& visit) {
    for (T& object : slots)
      if (object.generation % 2 == 1)
        visit(object);
  }

private:
  std::deque<T> slots;
  std::vector<T*> spare;
};

} // namespace irfarm::graph
