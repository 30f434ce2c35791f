#!/bin/sh
# Prints C++20 that instantiates the same few templates for each of SIZE types.
# Usage: templates.sh SIZE
set -eu

cat <<'END'
template <typename T> concept Counted = requires(T item) { item.count; };
constexpr unsigned hash(unsigned value) {
  for (int round = 0; round < 16; ++round)
    value = (value ^ (value >> 7)) * 2654435761U;
  return value;
}
template <Counted T, int Depth> struct Nest {
  Nest<T, Depth - 1> inner;
  unsigned sum() const { return inner.sum() + Depth; }
};
template <Counted T> struct Nest<T, 0> {
  T item;
  unsigned sum() const { return item.count; }
};
END
type=0
while [ "$type" -lt "$1" ]; do
  cat <<END
struct Item$type { static constexpr unsigned key = hash($type); unsigned count = key; };
unsigned use$type() { return Nest<Item$type, 3>().sum(); }
END
  type=$((type + 1))
done
