// Learning: a backward pass for each block of blocks.h, and Adam.
//
// A backward function takes the weights `w`, the block's input, what its forward pass kept, and
// the gradient of its output. It adds to `g`, the gradient of the weights, and passes on the
// gradient of its input. `d` always means "how the loss changes with".
#pragma once

#include "model.h"
#include "training.h"

namespace breach {

// Room for the gradients inside one block. Every block uses it in turn, so it stays in the cache.
struct Scratch {
  Buffer normed, wide, mix, queries, keys, values, grids;
};

void linear_backward(const LinearWeights& w, const LinearWeights& g, Rows x, Rows d_out, Rows d_x, Into into);
// Adds to d_x, which already holds the gradient that went round the block.
void layer_norm_backward(const NormWeights& w, const NormWeights& g, Rows x, const Norm& kept, Rows d_out,
                         Rows d_x);
// Replaces d_asking, then adds to d_read. In self-attention they are the same.
void attention_backward(const AttentionWeights& w, const AttentionWeights& g, Rows asking, Rows read,
                        const Attention& kept, Rows d_out, Rows d_asking, Rows d_read, Scratch& d);
void feed_forward_backward(const FeedForwardWeights& w, const FeedForwardWeights& g, Rows x,
                           const FeedForward& kept, Rows d_out, Rows d_x, Scratch& d);
// d_x comes in as the gradient of the layer's output, and leaves as that of its input.
void encoder_layer_backward(const EncoderWeights& w, const EncoderWeights& g, Rows x, const EncoderLayer& kept,
                            Rows d_x, Scratch& d);
void decoder_layer_backward(const DecoderWeights& w, const DecoderWeights& g, Rows x, Rows memory,
                            const DecoderLayer& kept, Rows d_x, Rows d_memory, Scratch& d);

double surprise(Vector logits, Vector probs, int right);
// The summed loss of all slots. d_logits is the gradient of that sum times `weight`.
double loss(Rows logits, Rows probs, const std::vector<int>& right, real weight, Buffer& d_logits);

double schedule(const bp_schedule& plan, int width, int step);

// Adam's memory of each weight's gradient: its average, and the average of its square.
struct Moments {
  Vector trend, size;
};
void adam(Vector weights, Vector gradient, Moments moments, int step, double rate);
void nudge(Vector weights, Vector gradient, Moments moments, const bp_schedule& plan, int width, int step);

// ---- The encoder-decoder ----

struct Example {
  const int32_t *row, *answer;
  int row_length, answer_length;
};

// Examples as the model takes them: it reads `rows`, is shown `written` and should say `right`.
struct Lesson {
  Batch rows, written;
  std::vector<int> right;

  void clear();
  void add(const Example& example);
};

// All that one thread needs to find a gradient.
struct Learner {
  explicit Learner(const bp_config& config) : gradient(config), pass(config) {}

  Model gradient;
  Pass pass;
  Lesson lesson;
  Buffer d_logits, d_top, d_memory, d_x;
  Scratch scratch;
  Record* floors = nullptr;  // if set, it is given the gradient at every floor
};

void backward(const Model& model, const Pass& pass, Learner& learner);
// Adds the gradient of the learner's lesson to learner.gradient, and returns the summed loss.
double learn(const Model& model, real weight, Learner& learner);

}  // namespace breach
