// The portable kernels, and the choice among all of them. These loops are the definition that
// the vector versions are tested against; they are written so that a compiler can vectorise them.
#include "kernels.h"

#include <cmath>
#include <cstdlib>
#include <cstring>

#ifdef BP_X86_KERNELS
#include <cpuid.h>
#endif

namespace breach {
namespace portable {

// A strip of one output row stays in registers while k runs.
template <int STRIP>
void multiply_strip(const Product& p, ptrdiff_t i, int first) {
  real sums[STRIP] = {};
  if (p.start) std::copy_n(p.start + i * p.start_stride + first, STRIP, sums);
  for (ptrdiff_t k = 0; k < p.depth; ++k) {
    real a = p.a[i * p.a_down + k * p.a_across];
    const real* b = p.b + k * p.b_stride + first;
    for (int j = 0; j < STRIP; ++j) sums[j] += a * b[j];
  }
  std::copy_n(sums, STRIP, p.out + i * p.out_stride + first);
}

void multiply(const Product& p) {
  for (int i = 0; i < p.count; ++i) {
    int j = 0;
    for (; j + 32 <= p.width; j += 32) multiply_strip<32>(p, i, j);
    for (; j + 8 <= p.width; j += 8) multiply_strip<8>(p, i, j);
    for (; j < p.width; ++j) multiply_strip<1>(p, i, j);
  }
}

// [dot_products] Multiply two lists number by number, and add it all up.
void dot_products(const Rows& a, const Rows& b, real scale, const Rows& out) {
  for (int i = 0; i < a.count; ++i)
    for (int j = 0; j < b.count; ++j) {
      real sum = 0;
      for (int k = 0; k < a.width; ++k) sum += a[i][k] * b[j][k];
      out[i][j] = sum * scale;
    }
}
// [/dot_products]

void flip(const Rows& x, const Rows& out) {
  for (int i = 0; i < x.count; ++i)
    for (int j = 0; j < x.width; ++j) out[j][i] = x[i][j];
}

void add(Vector a, Vector b, real* out) {
  for (int i = 0; i < a.size; ++i) out[i] = a[i] + b[i];
}

void add_up_rows(const Rows& x, real* totals) {
  for (int i = 0; i < x.count; ++i) add(x[i], {totals, x.width}, totals);
}

void exponentiate(Vector x) {
  for (real& value : x) value = std::exp(value);
}

// [mean_and_spread] A slot's average, and how far its numbers stray from it.
void mean_and_spread(const Rows& x, real* mean, real* spread) {
  for (int slot = 0; slot < x.count; ++slot) {
    real sum = 0, squares = 0;
    for (real value : x[slot]) sum += value;
    real centre = sum / real(x.width);
    for (real value : x[slot]) squares += (value - centre) * (value - centre);
    mean[slot] = centre;
    spread[slot] = std::sqrt(squares / real(x.width) + NORM_EPSILON);
  }
}
// [/mean_and_spread]

void norm_backward(const NormGradient& n) {
  int width = n.x.width;
  for (int slot = 0; slot < n.x.count; ++slot) {
    Vector x = n.x[slot], d_out = n.d_out[slot], d_x = n.d_x[slot];
    real mean = n.mean[slot], shrink = 1 / n.spread[slot], shift = 0, stretch = 0;
    for (int i = 0; i < width; ++i) {
      real standard = (x[i] - mean) * shrink, d = d_out[i] * n.gain[i];
      n.d_gain[i] += d_out[i] * standard;
      n.d_bias[i] += d_out[i];
      shift += d;
      stretch += d * standard;
    }
    // The norm undoes any shift or stretch of its input, so those parts of the gradient go.
    shift /= real(width);
    stretch /= real(width);
    for (int i = 0; i < width; ++i)
      d_x[i] += (d_out[i] * n.gain[i] - shift - (x[i] - mean) * shrink * stretch) * shrink;
  }
}

// In place: the gradient of the shares becomes that of the scores, times `scale`.
void softmax_backward(const Rows& shares, real scale, const Rows& d) {
  for (int i = 0; i < d.count; ++i) {
    real average = 0;
    for (int j = 0; j < d.width; ++j) average += shares[i][j] * d[i][j];
    for (int j = 0; j < d.width; ++j) d[i][j] = shares[i][j] * (d[i][j] - average) * scale;
  }
}

}  // namespace portable

const Kernels PORTABLE = {"portable",
                          portable::multiply,
                          portable::dot_products,
                          portable::flip,
                          portable::add,
                          portable::add_up_rows,
                          portable::exponentiate,
                          portable::mean_and_spread,
                          portable::norm_backward,
                          portable::softmax_backward};

std::vector<const Kernels*> usable_kernels() {
  std::vector<const Kernels*> usable{&PORTABLE};
#ifdef BP_X86_KERNELS
  auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a, b, c, d, saved;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) return usable;
  // The system must also save the wide registers when it switches threads.
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has(b, bit_AVX2) || !has(saved, 0x06)) return usable;
  usable.push_back(&AVX2);
  if (has(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL) && has(saved, 0xE6)) usable.push_back(&AVX512);
#endif
  return usable;
}

static const Kernels& choose_kernels() {
  std::vector<const Kernels*> usable = usable_kernels();
  const char* wanted = std::getenv("BREACH_KERNELS");
  for (const Kernels* set : usable)
    if (wanted && std::strcmp(wanted, set->name) == 0) return *set;
  return *usable.back();
}

const Kernels& kernels = choose_kernels();

}  // namespace breach
