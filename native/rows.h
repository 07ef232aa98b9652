// The few shapes that all the maths works on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "breach.h"

namespace breach {

using real = bp_real;

// Rows of tokens laid end to end, so that none needs padding.
struct Batch {
  std::vector<int> tokens;
  std::vector<int> starts{0};  // where each row begins, and where the last ends

  int rows() const { return int(starts.size()) - 1; }
  int slots() const { return int(tokens.size()); }
  int length(int row) const { return starts[row + 1] - starts[row]; }

  void clear() {
    tokens.clear();
    starts.resize(1);
  }
  void new_row() { starts.push_back(slots()); }
  void append(int token) {
    tokens.push_back(token);
    starts.back() = slots();
  }
  void append(const int32_t* first, int count) {
    tokens.insert(tokens.end(), first, first + count);
    starts.back() = slots();
  }
};

// A view of a list of numbers.
struct Vector {
  real* data = nullptr;
  int size = 0;

  real& operator[](int i) const { return data[i]; }
  real* begin() const { return data; }
  real* end() const { return data + size; }
  Vector part(int first, int count) const { return {data + first, count}; }
};

// A view of a table of numbers. Between blocks it holds one vector a slot.
struct Rows {
  real* data = nullptr;
  int count = 0;
  int width = 0;
  int stride = 0;                // from one row's start to the next
  const Batch* batch = nullptr;  // whose slots these are

  Vector operator[](int i) const { return {data + ptrdiff_t(i) * stride, width}; }
  Vector last() const { return (*this)[count - 1]; }
  Vector all() const { return {data, count * width}; }  // only if stride == width
  Rows part(int first, int n) const { return {(*this)[first].data, n, width, stride}; }
  Rows columns(int first, int n) const { return {data + first, count, n, stride}; }
};

// Rows that own their memory. It only ever grows, so a loop soon stops allocating.
class Buffer : public Rows {
 public:
  Buffer() = default;
  Buffer(Buffer&&) = default;
  Buffer& operator=(Buffer&&) = default;

  void resize(int rows, int columns) {
    constexpr size_t LINE = 64;  // a vector load that straddles two cache lines costs double
    size_t needed = size_t(rows) * size_t(columns) + LINE / sizeof(real);
    if (memory_.size() < needed) memory_.resize(needed);
    data = memory_.data() + (LINE - uintptr_t(memory_.data()) % LINE) % LINE / sizeof(real);
    count = rows;
    width = stride = columns;
  }
  // One vector for each slot of `like`.
  void resize(const Rows& like, int columns) {
    resize(like.count, columns);
    batch = like.batch;
  }
  void resize(const Rows& like) { resize(like, like.width); }
  void resize(const Batch& slots, int columns) {
    resize(slots.slots(), columns);
    batch = &slots;
  }

 private:
  std::vector<real> memory_;
};

inline void clear(Vector x) { std::fill(x.begin(), x.end(), real(0)); }
inline void copy(Vector from, Vector to) { std::copy(from.begin(), from.end(), to.begin()); }

// SplitMix64: the same draws from the same seed on every system.
struct Random {
  uint64_t state = 0;

  double uniform() {
    uint64_t z = state += 0x9E3779B97F4A7C15u;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9u;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBu;
    return double((z ^ (z >> 31)) >> 11) * 0x1p-53;
  }
};

}  // namespace breach
