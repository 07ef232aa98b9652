// One flat array that holds a model's weights, or their gradients, cut into named tensors.
#pragma once

#include <string>
#include <utility>

#include "blocks.h"

namespace breach {

class Parameters {
 public:
  enum class Role { table, packed_attention, gain, bias };
  struct Tensor {
    std::string name;
    Role role;
    int first, rows, columns;  // a list has 0 columns
    int size() const { return rows * std::max(columns, 1); }
  };

  // Runs `lay_out`, which asks for every tensor in order, twice: to measure, then to bind.
  template <class LayOut>
  void build(LayOut lay_out) {
    lay_out();
    allocate();
    lay_out();
  }

  // These use the names that PyTorch gives the same modules.
  Rows table(const std::string& name, int rows, int columns);
  LinearWeights linear(const std::string& name, int outputs, int inputs);
  NormWeights norm(const std::string& name, int width);
  AttentionWeights attention(const std::string& name, int width, int heads);
  FeedForwardWeights feed_forward(const std::string& layer, int width, int hidden);
  EncoderWeights encoder_layer(const std::string& name, int width, int heads, int hidden);
  DecoderWeights decoder_layer(const std::string& name, int width, int heads, int hidden);

  Vector values() const { return values_.all(); }
  const std::vector<Tensor>& tensors() const { return tensors_; }

  // Xavier's start on every table; `sharpness` multiplies those of queries and keys.
  void randomise(uint64_t seed, double sharpness);

  // One of `parts` nearly equal runs of whole tensors: where it starts, and its size.
  std::pair<int, int> share(int part, int parts) const;

  // Call after the values change: it renews the flipped copies.
  void refresh() const { refresh(0, values().size); }
  void refresh(int first, int count) const;

 private:
  void allocate();
  int take(const std::string& name, Role role, int rows, int columns);
  Vector list_at(int first, int size) const;
  LinearWeights linear_at(int table, int bias, int outputs, int inputs);

  Buffer values_, flipped_;
  std::vector<Tensor> tensors_;
  std::vector<LinearWeights> linears_;
  int taken_ = 0;
};

}  // namespace breach
