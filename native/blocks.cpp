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

static real normal_below(real x) { return (1 + std::erf(x * real(0.7071067811865476))) / 2; }

void gelu(Vector x, Vector out) {
  for (int i = 0; i < x.size; ++i) out[i] = x[i] * normal_below(x[i]);
}

real gelu_slope(real x) { return normal_below(x) + x * std::exp(-x * x / 2) * real(0.3989422804014327); }

}  // namespace breach
