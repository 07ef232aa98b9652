#include "parameters.h"

#include <cmath>

namespace breach {

void Parameters::allocate() {
  values_.resize(1, taken_);
  flipped_.resize(1, taken_);
  tensors_.clear();
  linears_.clear();
  taken_ = 0;
}

int Parameters::take(const std::string& name, Role role, int rows, int columns) {
  tensors_.push_back({name, role, taken_, rows, columns});
  taken_ += tensors_.back().size();
  return tensors_.back().first;
}

Vector Parameters::list_at(int first, int size) const {
  return values_.data ? values().part(first, size) : Vector{};
}

LinearWeights Parameters::linear_at(int table, int bias, int outputs, int inputs) {
  if (!values_.data) return {};
  linears_.push_back({{values_.data + table, outputs, inputs, inputs},
                      {flipped_.data + table, inputs, outputs, outputs},
                      list_at(bias, outputs)});
  return linears_.back();
}

Rows Parameters::table(const std::string& name, int rows, int columns) {
  int first = take(name + ".weight", Role::table, rows, columns);
  return {list_at(first, rows * columns).data, rows, columns, columns};
}

LinearWeights Parameters::linear(const std::string& name, int outputs, int inputs) {
  int table = take(name + ".weight", Role::table, outputs, inputs);
  return linear_at(table, take(name + ".bias", Role::bias, outputs, 0), outputs, inputs);
}

NormWeights Parameters::norm(const std::string& name, int width) {
  return {list_at(take(name + ".weight", Role::gain, width, 0), width),
          list_at(take(name + ".bias", Role::bias, width, 0), width)};
}

AttentionWeights Parameters::attention(const std::string& name, int width, int heads) {
  int tables = take(name + ".in_proj_weight", Role::packed_attention, 3 * width, width);
  int biases = take(name + ".in_proj_bias", Role::bias, 3 * width, 0);
  auto third = [&](int i) { return linear_at(tables + i * width * width, biases + i * width, width, width); };
  return {third(0), third(1), third(2), linear(name + ".out_proj", width, width), heads};
}

FeedForwardWeights Parameters::feed_forward(const std::string& layer, int width, int hidden) {
  return {linear(layer + ".linear1", hidden, width), linear(layer + ".linear2", width, hidden)};
}

EncoderWeights Parameters::encoder_layer(const std::string& name, int width, int heads, int hidden) {
  EncoderWeights w;
  w.attention = attention(name + ".self_attn", width, heads);
  w.feed_forward = feed_forward(name, width, hidden);
  w.norm1 = norm(name + ".norm1", width);
  w.norm2 = norm(name + ".norm2", width);
  return w;
}

DecoderWeights Parameters::decoder_layer(const std::string& name, int width, int heads, int hidden) {
  DecoderWeights w;
  w.self = attention(name + ".self_attn", width, heads);
  w.cross = attention(name + ".multihead_attn", width, heads);
  w.feed_forward = feed_forward(name, width, hidden);
  w.norm1 = norm(name + ".norm1", width);
  w.norm2 = norm(name + ".norm2", width);
  w.norm3 = norm(name + ".norm3", width);
  return w;
}

void Parameters::randomise(uint64_t seed, double sharpness) {
  Random random{seed};
  for (const Tensor& tensor : tensors_) {
    Vector numbers = values().part(tensor.first, tensor.size());
    if (tensor.columns == 0) {
      std::fill(numbers.begin(), numbers.end(), real(tensor.role == Role::gain));
      continue;
    }
    bool packed = tensor.role == Role::packed_attention;
    double reach = std::sqrt(6.0 / ((packed ? tensor.rows / 3 : tensor.rows) + tensor.columns));
    for (int i = 0; i < numbers.size; ++i) {
      bool makes_scores = packed && i < numbers.size / 3 * 2;
      numbers[i] = real((2 * random.uniform() - 1) * reach * (makes_scores ? sharpness : 1));
    }
  }
  refresh();
}

std::pair<int, int> Parameters::share(int part, int parts) const {
  auto edge = [&](int64_t i) {
    for (const Tensor& tensor : tensors_)
      if (tensor.first >= taken_ * i / parts) return tensor.first;
    return taken_;
  };
  return {edge(part), edge(part + 1) - edge(part)};
}

void Parameters::refresh(int first, int count) const {
  for (const LinearWeights& w : linears_) {
    ptrdiff_t at = w.table.data - values_.data;
    if (at >= first && at < first + count) kernels.flip(w.table, w.flipped);
  }
}

}  // namespace breach
