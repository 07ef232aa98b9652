// How the reader learns: reader.cpp backwards, with the blocks of train.cpp.
#include <cmath>

#include "reader.h"

namespace breach {

// Every slot had an equal part in the mean, so each takes equal blame.
static void mean_backward(Rows d_mean, const Batch& snippets, Rows d_x) {
  for (int snippet = 0; snippet < snippets.rows(); ++snippet) {
    Rows slots = d_x.part(snippets.starts[snippet], snippets.length(snippet));
    for (int slot = 0; slot < slots.count; ++slot)
      for (int i = 0; i < slots.width; ++i)
        slots[slot][i] = d_mean[snippet][i] / real(slots.count);
  }
}

// Only the rows that were looked up get a gradient: a token that is in no
// example keeps the random numbers that it began with.
static void embed_backward(const Reader& g, const Batch& snippets, Rows d_x) {
  real louder = std::sqrt(real(d_x.width));
  for (int snippet = 0; snippet < snippets.rows(); ++snippet)
    for (int slot = 0; slot < snippets.length(snippet); ++slot) {
      int at = snippets.starts[snippet] + slot;
      Vector meaning = g.table[snippets.tokens[at]], place = g.positions[slot];
      for (int i = 0; i < d_x.width; ++i) {
        meaning[i] += d_x[at][i] * louder;
        place[i] += d_x[at][i];
      }
    }
}

ReaderTrainer::ReaderTrainer(Reader& model, const bp_schedule& plan)
    : model_(model), gradient_(model.config), plan_(plan), kept_(model.config) {
  moments_.resize(2, model.parameters.values().size);
}

void ReaderTrainer::backward(const Batch& snippets) {
  const Reader &w = model_, &g = gradient_;
  const auto& stack = kept_.stack;
  d_mean_.resize(kept_.mean);
  d_top_.resize(stack.norm.out);
  d_x_.resize(stack.norm.out);
  clear(d_x_.all());

  linear_backward(w.verdict, g.verdict, kept_.mean, d_logits_, d_mean_,
                  Into::replace);
  mean_backward(d_mean_, snippets, d_top_);
  layer_norm_backward(w.norm, g.norm, stack.layers.back().out, stack.norm,
                      d_top_, d_x_);
  for (size_t i = w.layers.size(); i-- > 0;)
    encoder_layer_backward(w.layers[i], g.layers[i], stack.floor(i),
                           stack.layers[i], d_x_, scratch_);
  embed_backward(g, snippets, d_x_);
}

// [reader_step] Guess, measure the error, trace it back. Then nudge.
double ReaderTrainer::step(const Batch& snippets,
                           const std::vector<int>& right) {
  reader_forward(model_, snippets, kept_);
  real each = 1 / real(snippets.rows());
  double error = loss(kept_.logits, kept_.probs, right, each, d_logits_);

  clear(gradient());
  backward(snippets);
  nudge(model_.parameters.values(), gradient(), {moments_[0], moments_[1]},
        plan_, model_.config.width, ++steps_taken_);
  model_.parameters.refresh();
  return error / snippets.rows();
}
// [/reader_step]

}  // namespace breach
