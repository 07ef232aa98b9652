// The blocks that a Transformer is built from. Each takes its weights `w` and its input, and
// leaves every number it makes in `kept`, for the picture and for the backward pass.
// model.cpp defines them; train.h declares their backward passes.
#pragma once

#include "kernels.h"
#include "rows.h"

namespace breach {

constexpr real BLOCKED = real(-1e9);  // a score whose share is exactly 0

enum class Mask { none, causal };
enum class Activation { relu, gelu };

// ---- Weights: views into one flat array (see parameters.h) ----

struct LinearWeights {
  Rows table;    // [out, in], as in the file
  Rows flipped;  // [in, out], a copy in the order that the forward pass reads
  Vector bias;   // [out]
};

struct NormWeights {
  Vector gain, bias;
};

struct AttentionWeights {
  LinearWeights query, key, value, join;
  int heads = 1;
};

struct FeedForwardWeights {
  LinearWeights widen, narrow;
  Activation activation = Activation::relu;
};

struct EncoderWeights {
  NormWeights norm1, norm2;
  AttentionWeights attention;
  FeedForwardWeights feed_forward;
};

struct DecoderWeights {
  NormWeights norm1, norm2, norm3;
  AttentionWeights self, cross;
  FeedForwardWeights feed_forward;
};

// ---- What a run keeps ----

struct Norm {
  Buffer mean, spread;  // [slot, 1]
  Buffer out;           // [slot, width]
};

// What the user has changed in one attention block.
struct Switches {
  struct Beam {
    int head, query, key;
  };
  std::vector<int> heads_off, keys_off;
  std::vector<Beam> beams;
};

struct Attention {
  Buffer queries, keys, values, mix, out;  // [slot, width]
  Buffer scores, shares;                   // every head's grid, end to end
  std::vector<Head> heads;                 // of the first row, then the second...
  Switches switches;
};

struct FeedForward {
  Buffer wide, active;  // [slot, hidden]
  Buffer out;           // [slot, width]
  bool off = false;
};

struct EncoderLayer {
  Norm norm1, norm2;
  Attention attention;
  FeedForward feed_forward;
  Buffer attended, out;
};

struct DecoderLayer {
  Norm norm1, norm2, norm3;
  Attention self, cross;
  FeedForward feed_forward;
  Buffer attended, recalled, out;
};

// ---- Forward ----

void linear(const LinearWeights& w, Rows x, Buffer& out);
void softmax(Rows scores, Rows shares);
void attention(const AttentionWeights& w, Rows asking, Rows read, Mask rule, Attention& kept);
void layer_norm(const NormWeights& w, Rows x, Norm& kept);
void feed_forward(const FeedForwardWeights& w, Rows x, FeedForward& kept);
void encoder_layer(const EncoderWeights& w, Rows x, EncoderLayer& kept);
void decoder_layer(const DecoderWeights& w, Rows x, Rows memory, Mask rule, DecoderLayer& kept);

// blocks.cpp
void cut_into_heads(int heads, Attention& kept);
void gelu(Vector x, Vector out);
void gelu_backward(Vector x, Vector d);  // in place: from the gradient of its output to that of x

// experiments.cpp
void interfere(Attention& kept);

}  // namespace breach
