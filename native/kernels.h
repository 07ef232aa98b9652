// The inner loops. Each has a portable version in kernels.cpp, which says what it computes, and
// vector versions that are chosen at run time.
#pragma once

#include <utility>

#include "rows.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(BP_PORTABLE)
#define BP_X86_KERNELS
#endif

namespace breach {

constexpr real NORM_EPSILON = real(1e-5);

// out[i][j] = start[i][j] + the sum over k of a[i][k] * b[k][j]
struct Product {
  const real* a;
  int a_down, a_across;  // the distance in `a` to the next i, and to the next k
  const real* b;
  int b_stride;
  const real* start;  // null for zeros
  int start_stride;
  real* out;
  int out_stride;
  int count, depth, width;  // how many i, k and j
};

// What the backward pass of a layer norm reads, and what it adds to.
struct NormGradient {
  Rows x, d_out;
  const real *mean, *spread, *gain;
  Rows d_x;
  real *d_gain, *d_bias;
};

// One head's part of the attention, for one row of the batch.
struct Head {
  int number;
  int first_query, first_key, first_column;  // where it was cut from
  Rows queries, keys, values, mix;           // [slot, head size]
  Rows scores, shares;                       // [query, key]
};

// The gradients of a whole attention block, of which a head reads and writes its own part.
struct HeadGradient {
  Rows mix;                    // read
  Rows queries, keys, values;  // written
  real* grid;                  // room for one head's shares
};

struct Kernels {
  const char* name;
  void (*multiply)(const Product& product);
  void (*dot_products)(const Rows& a, const Rows& b, real scale, const Rows& out);
  void (*flip)(const Rows& x, const Rows& out);
  void (*add)(Vector a, Vector b, real* out);
  void (*add_up_rows)(const Rows& x, real* totals);
  void (*exponentiate)(Vector x);
  void (*mean_and_spread)(const Rows& x, real* mean, real* spread);
  void (*norm_backward)(const NormGradient& norm);
  void (*head_backward)(const Head& head, const HeadGradient& d);
};

extern const Kernels PORTABLE, AVX2, AVX512;

// Those that this processor can run, slowest first.
std::vector<const Kernels*> usable_kernels();

// The fastest of them, or the one that the environment variable BREACH_KERNELS names.
extern const Kernels& kernels;

// The backward pass of a head of any size, made of the products of `set`.
void any_head_backward(const Kernels& set, const Head& head, const HeadGradient& d);

enum class Into { replace, add };

inline void multiply(const real* a, int down, int across, const Rows& b, const Rows& out, Into into) {
  kernels.multiply({a, down, across, b.data, b.stride, into == Into::add ? out.data : nullptr, out.stride,
                    out.data, out.stride, out.count, b.count, out.width});
}

// out = a × b
inline void multiply(const Rows& a, const Rows& b, const Rows& out, Into into = Into::replace) {
  multiply(a.data, a.stride, 1, b, out, into);
}

// out = (a with rows and columns swapped) × b
inline void multiply_flipped(const Rows& a, const Rows& b, const Rows& out, Into into = Into::replace) {
  multiply(a.data, 1, a.stride, b, out, into);
}

// out = a × b, plus `bias` on every row
inline void multiply_and_add(const Rows& a, const Rows& b, Vector bias, const Rows& out) {
  kernels.multiply({a.data, a.stride, 1, b.data, b.stride, bias.data, 0, out.data, out.stride, out.count,
                    b.count, out.width});
}

// out[i][j] = (a[i] · b[j]) × scale
inline void dot_products(const Rows& a, const Rows& b, real scale, const Rows& out) {
  kernels.dot_products(a, b, scale, out);
}

inline void add(const Rows& a, const Rows& b, Buffer& out) {
  out.resize(a);
  kernels.add(a.all(), b.all(), out.data);
}

// Each x, which must not be above 0, becomes e to the power of x.
inline void exponentiate(Vector x) { kernels.exponentiate(x); }

inline void mean_and_spread(const Rows& x, Buffer& mean, Buffer& spread) {
  mean.resize(x, 1);
  spread.resize(x, 1);
  kernels.mean_and_spread(x, mean.data, spread.data);
}

}  // namespace breach
