// The reader, an encoder that gives a verdict: its weights, what one pass keeps, and how it learns.
#pragma once

#include "reader_api.h"
#include "train.h"

namespace breach {

// A second Reader holds the gradients of the first, each in the place of its weight.
struct Reader {
  explicit Reader(const bp_reader_config& config);

  bp_reader_config config;
  Parameters parameters;
  Rows table;      // [token, width]; first in `parameters`
  Rows positions;  // [slot, width]
  std::vector<EncoderWeights> layers;
  NormWeights norm;
  LinearWeights verdict;
};

struct Reading {
  explicit Reading(const bp_reader_config& config) { stack.layers.resize(size_t(config.layers)); }

  Stack<EncoderLayer> stack;
  Buffer mean;           // [snippet, width]
  Buffer logits, probs;  // [snippet, label]
};

void reader_forward(const Reader& w, const Batch& snippets, Reading& kept);

class ReaderTrainer {
 public:
  ReaderTrainer(Reader& model, const bp_schedule& plan);

  // One step of Adam on these snippets. Returns their mean loss before it.
  double step(const Batch& snippets, const std::vector<int>& right);
  Vector gradient() const { return gradient_.parameters.values(); }
  const Reader& model() const { return model_; }

 private:
  void backward(const Batch& snippets);

  Reader& model_;
  Reader gradient_;
  bp_schedule plan_;
  int steps_taken_ = 0;
  Reading kept_;
  Buffer d_logits_, d_mean_, d_top_, d_x_;
  Buffer moments_;  // [2, weight]
  Scratch scratch_;
};

}  // namespace breach
