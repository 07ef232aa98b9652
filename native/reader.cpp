// The reader: a Transformer that writes nothing. It reads a snippet of code
// and gives a verdict. Its layers are those of model.cpp, line for line; only
// the way in and the way out are new.
#include "reader.h"

#include <cmath>

namespace breach {

// [reader_embed] What the token is, plus where it stands. Both are learned:
// there are no waves here, but a second table with a row for each slot.
void reader_embed(const Reader& w, const Batch& snippets, Embedding& kept) {
  kept.table_rows.resize(snippets, w.table.width);
  kept.positions.resize(snippets, w.table.width);
  real louder = std::sqrt(real(w.table.width));

  for (int snippet = 0; snippet < snippets.rows(); ++snippet)
    for (int slot = 0; slot < snippets.length(snippet); ++slot) {
      int at = snippets.starts[snippet] + slot;
      copy(w.table[snippets.tokens[at]], kept.table_rows[at]);
      copy(w.positions[slot], kept.positions[at]);
    }
  for (real& number : kept.table_rows.all()) number *= louder;
  add(kept.table_rows, kept.positions, kept.out);
}
// [/reader_embed]

// [reader_mean] However many slots a snippet has, their average is one list.
void reader_mean(Rows x, const Batch& snippets, Buffer& mean) {
  mean.resize(snippets.rows(), x.width);
  clear(mean.all());

  for (int snippet = 0; snippet < snippets.rows(); ++snippet) {
    Rows slots = x.part(snippets.starts[snippet], snippets.length(snippet));
    for (int slot = 0; slot < slots.count; ++slot)
      for (int i = 0; i < slots.width; ++i)
        mean[snippet][i] += slots[slot][i];
    for (real& total : mean[snippet]) total /= real(slots.count);
  }
}
// [/reader_mean]

// [reader_forward] Up the stack once, take the mean, and rate each label.
void reader_forward(const Reader& w, const Batch& snippets, Reading& kept) {
  auto& stack = kept.stack;
  reader_embed(w, snippets, stack.embedding);
  for (size_t i = 0; i < w.layers.size(); ++i)
    encoder_layer(w.layers[i], stack.floor(i), stack.layers[i]);
  layer_norm(w.norm, stack.layers.back().out, stack.norm);

  reader_mean(stack.norm.out, snippets, kept.mean);
  linear(w.verdict, kept.mean, kept.logits);  // a score for each label
  kept.probs.resize(kept.logits);
  softmax(kept.logits, kept.probs);  // the two bars
}
// [/reader_forward]

}  // namespace breach
