// What the blocks need that is no part of the lesson.
#include "blocks.h"

#include <cmath>

namespace breach {

// A head is a slice of the columns, and sees only the slots of its own row of the batch.
void cut_into_heads(int heads, Attention& kept) {
  const Batch &asking = *kept.queries.batch, &read = *kept.keys.batch;
  int cells = 0, size = kept.queries.width / heads;
  for (int row = 0; row < asking.rows(); ++row) cells += heads * asking.length(row) * read.length(row);
  kept.mix.resize(kept.queries);
  kept.scores.resize(1, cells);
  kept.shares.resize(1, cells);
  kept.heads.resize(size_t(asking.rows() * heads));

  Head* head = kept.heads.data();
  for (int row = 0, cell = 0; row < asking.rows(); ++row) {
    int query = asking.starts[row], queries = asking.length(row);
    int key = read.starts[row], keys = read.length(row);
    for (int number = 0; number < heads; ++number, ++head, cell += queries * keys) {
      int column = number * size;
      head->number = number;
      head->first_query = query;
      head->first_key = key;
      head->first_column = column;
      head->queries = kept.queries.part(query, queries).columns(column, size);
      head->keys = kept.keys.part(key, keys).columns(column, size);
      head->values = kept.values.part(key, keys).columns(column, size);
      head->mix = kept.mix.part(query, queries).columns(column, size);
      head->scores = {kept.scores.data + cell, queries, keys, keys};
      head->shares = {kept.shares.data + cell, queries, keys, keys};
    }
  }
}

// e^(-x²/2): the height of the bell curve, short of a constant factor.
static void bell(Vector x, Vector out) {
  for (int i = 0; i < x.size; ++i) out[i] = x[i] * x[i] * real(-0.5);
  exponentiate(out);
}

// The share of the bell curve that lies below x. For floats this is formula 7.1.26 of Abramowitz
// and Stegun, which is as exact as they are and, unlike erf, vectorises.
static inline real below(real x, [[maybe_unused]] real height) {
  if constexpr (sizeof(real) > sizeof(float)) return (1 + std::erf(x * real(0.7071067811865476))) / 2;
  real t = 1 / (1 + 0.23164189f * std::abs(x));
  real series = 0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f)));
  return 0.5f + std::copysign(0.5f - 0.5f * t * series * height, x);
}

// [gelu] A softer ReLU. Each number is multiplied by a share between 0 and 1:
// the share of a bell curve that lies below it. So large numbers pass whole,
// very negative ones vanish, and there is no sharp corner in between.
void gelu(Vector x, Vector out) {
  bell(x, out);
  for (int i = 0; i < x.size; ++i) out[i] = x[i] * below(x[i], out[i]);
}
// [/gelu]

void gelu_backward(Vector all_x, Vector all_d) {
  constexpr int AT_ONCE = 512;
  real height[AT_ONCE];
  for (int first = 0; first < all_x.size; first += AT_ONCE) {
    int count = std::min(AT_ONCE, all_x.size - first);
    Vector x = all_x.part(first, count), d = all_d.part(first, count);
    bell(x, {height, count});
    for (int i = 0; i < count; ++i) d[i] *= below(x[i], height[i]) + x[i] * height[i] * real(0.3989422804014327);
  }
}

}  // namespace breach
