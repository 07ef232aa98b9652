// How the Transformer learns: measure the error, trace it back through every
// step of model.cpp, and nudge each weight the way that makes it smaller.
//
// `d_x` is the gradient of x: how much the loss would change if x grew a
// little. `g` holds the gradients of the weights `w`.
#include "train.h"

#include <cmath>
#include <utility>

#include "record.h"

namespace breach {

// ---- How wrong was it? -----------------------------------------------------

// -log(probs[right]), worked out so that a tiny chance cannot round to 0.
double surprise(Vector logits, Vector probs, int right) {
  if (probs[right] > real(1e-20)) return -std::log(probs[right]);
  int top = likeliest(logits);
  return double(logits[top]) - logits[right] - std::log(probs[top]);
}

// [loss] The less chance the right token was given, the greater the loss.
double loss(Rows logits, Rows probs, const std::vector<int>& right,
            real weight, Buffer& d_logits) {
  d_logits.resize(logits);
  double total = 0;
  for (int slot = 0; slot < probs.count; ++slot) {
    total += surprise(logits[slot], probs[slot], right[slot]);  // -log(chance)

    // The gradient starts here: each bar, less what it should have been.
    for (int token = 0; token < probs.width; ++token) {
      real wanted = token == right[slot] ? 1 : 0;
      d_logits[slot][token] = (probs[slot][token] - wanted) * weight;
    }
  }
  return total;
}
// [/loss]

// ---- Each block, backwards -------------------------------------------------

// [linear_backward] A weight is to blame as far as its input was large.
void linear_backward(const LinearWeights& w, const LinearWeights& g, Rows x,
                     Rows d_out, Rows d_x, Into into) {
  multiply_flipped(d_out, x, g.table, Into::add);
  kernels.add_up_rows(d_out, g.bias.data);
  multiply(d_out, w.table, d_x, into);  // and the blame passes down
}
// [/linear_backward]

static void embed_backward(Rows g_table, const Batch& batch, Rows d_x) {
  real louder = std::sqrt(real(g_table.width));
  for (int slot = 0; slot < d_x.count; ++slot) {
    Vector meaning = g_table[batch.tokens[slot]];
    for (int i = 0; i < d_x.width; ++i) meaning[i] += d_x[slot][i] * louder;
  }
}

void layer_norm_backward(const NormWeights& w, const NormWeights& g, Rows x,
                         const Norm& kept, Rows d_out, Rows d_x) {
  kernels.norm_backward({x, d_out, kept.mean.data, kept.spread.data,
                         w.gain.data, d_x, g.gain.data, g.bias.data});
}

void attention_backward(const AttentionWeights& w, const AttentionWeights& g,
                        Rows asking, Rows read, const Attention& kept,
                        Rows d_out, Rows d_asking, Rows d_read, Scratch& d) {
  d.mix.resize(asking);
  d.queries.resize(asking);
  d.keys.resize(read);
  d.values.resize(read);
  d.grids.resize(kept.shares);

  linear_backward(w.join, g.join, kept.mix, d_out, d.mix, Into::replace);
  HeadGradient all{d.mix, d.queries, d.keys, d.values, d.grids.data};
  for (const Head& head : kept.heads) kernels.head_backward(head, all);
  linear_backward(w.query, g.query, asking, d.queries, d_asking, Into::replace);
  linear_backward(w.key, g.key, read, d.keys, d_read, Into::add);
  linear_backward(w.value, g.value, read, d.values, d_read, Into::add);
}

static void activation_backward(Activation activation, Vector x, Vector d) {
  if (activation == Activation::gelu)
    gelu_backward(x, d);
  else
    for (int i = 0; i < x.size; ++i) d[i] = x[i] > 0 ? d[i] : 0;
}

void feed_forward_backward(const FeedForwardWeights& w,
                           const FeedForwardWeights& g, Rows x,
                           const FeedForward& kept, Rows d_out, Rows d_x,
                           Scratch& d) {
  d.wide.resize(kept.wide);
  linear_backward(w.narrow, g.narrow, kept.active, d_out, d.wide,
                  Into::replace);
  activation_backward(w.activation, kept.wide.all(), d.wide.all());
  linear_backward(w.widen, g.widen, x, d.wide, d_x, Into::replace);
}

// A block only added to x, so d_x passes it unchanged and the block adds to it.
void encoder_layer_backward(const EncoderWeights& w, const EncoderWeights& g,
                            Rows x, const EncoderLayer& kept, Rows d_x,
                            Scratch& d) {
  d.normed.resize(x);
  feed_forward_backward(w.feed_forward, g.feed_forward, kept.norm2.out,
                        kept.feed_forward, d_x, d.normed, d);
  layer_norm_backward(w.norm2, g.norm2, kept.attended, kept.norm2, d.normed,
                      d_x);

  attention_backward(w.attention, g.attention, kept.norm1.out, kept.norm1.out,
                     kept.attention, d_x, d.normed, d.normed, d);
  layer_norm_backward(w.norm1, g.norm1, x, kept.norm1, d.normed, d_x);
}

void decoder_layer_backward(const DecoderWeights& w, const DecoderWeights& g,
                            Rows x, Rows memory, const DecoderLayer& kept,
                            Rows d_x, Rows d_memory, Scratch& d) {
  d.normed.resize(x);
  feed_forward_backward(w.feed_forward, g.feed_forward, kept.norm3.out,
                        kept.feed_forward, d_x, d.normed, d);
  layer_norm_backward(w.norm3, g.norm3, kept.recalled, kept.norm3, d.normed,
                      d_x);

  attention_backward(w.cross, g.cross, kept.norm2.out, memory, kept.cross, d_x,
                     d.normed, d_memory, d);
  layer_norm_backward(w.norm2, g.norm2, kept.attended, kept.norm2, d.normed,
                      d_x);

  attention_backward(w.self, g.self, kept.norm1.out, kept.norm1.out, kept.self,
                     d_x, d.normed, d.normed, d);
  layer_norm_backward(w.norm1, g.norm1, x, kept.norm1, d.normed, d_x);
}

// ---- The whole model, backwards --------------------------------------------

static Rows zeros(Buffer& buffer, Rows like) {
  buffer.resize(like);
  clear(buffer.all());
  return buffer;
}

static void show_floor(const char* stack, size_t floor, Learner& l) {
  if (l.floors) l.floors->append(stack + std::to_string(floor), l.d_x);
}

static void decoder_backward(const Model& model, const Pass& pass, Rows d_top,
                             Rows d_memory, Learner& l) {
  auto &w = model.decoder, &g = std::as_const(l.gradient).decoder;
  auto& kept = pass.decoder;
  Rows d_x = zeros(l.d_x, d_top);
  layer_norm_backward(w.norm, g.norm, kept.layers.back().out, kept.norm, d_top,
                      d_x);
  for (size_t i = w.layers.size(); i-- > 0;) {
    show_floor("gradient.decoder.", i + 1, l);
    decoder_layer_backward(w.layers[i], g.layers[i], kept.floor(i),
                           pass.encoder.norm.out, kept.layers[i], d_x, d_memory,
                           l.scratch);
  }
  show_floor("gradient.decoder.", 0, l);
  embed_backward(g.table, l.lesson.written, d_x);
}

static void encoder_backward(const Model& model, const Pass& pass,
                             Rows d_memory, Learner& l) {
  auto &w = model.encoder, &g = std::as_const(l.gradient).encoder;
  auto& kept = pass.encoder;
  Rows d_x = zeros(l.d_x, d_memory);
  layer_norm_backward(w.norm, g.norm, kept.layers.back().out, kept.norm,
                      d_memory, d_x);
  for (size_t i = w.layers.size(); i-- > 0;) {
    show_floor("gradient.encoder.", i + 1, l);
    encoder_layer_backward(w.layers[i], g.layers[i], kept.floor(i),
                           kept.layers[i], d_x, l.scratch);
  }
  show_floor("gradient.encoder.", 0, l);
  embed_backward(g.table, l.lesson.rows, d_x);
}

// [backward] The forward pass in reverse, handing the blame down.
void backward(const Model& model, const Pass& pass, Learner& learner) {
  Rows top = pass.decoder.norm.out, memory = pass.encoder.norm.out;
  Rows d_top = zeros(learner.d_top, top);
  Rows d_memory = zeros(learner.d_memory, memory);

  // From the bars to the top of the decoder,
  linear_backward(model.generator, learner.gradient.generator, top,
                  learner.d_logits, d_top, Into::replace);
  // down the decoder, and along every cross beam into the memory,
  decoder_backward(model, pass, d_top, d_memory, learner);
  // then down the encoder to the table of tokens.
  encoder_backward(model, pass, d_memory, learner);
}
// [/backward]

// ---- The nudge -------------------------------------------------------------

// [schedule] The size of a nudge: warm up, then ease off.
double schedule(const bp_schedule& plan, int width, int step) {
  double rising = step / std::pow(plan.warmup, 1.5);
  double falling = 1 / std::sqrt(step);
  double rate = plan.scale * std::min(rising, falling) / std::sqrt(width);

  // If asked, fade to nothing over the last steps, so that the weights settle.
  double left = std::max(1.0 + plan.steps - step, 0.0);
  return plan.cooldown > left ? rate * left / plan.cooldown : rate;
}
// [/schedule]

// [adam] Move each weight against its gradient's recent trend.
void adam(Vector weights, Vector gradient, Moments moments, int step,
          double rate) {
  const real KEEP_TREND = real(0.9), KEEP_SIZE = real(0.98);
  // Both averages began at 0, so early on they are scaled up to make up.
  real stride = real(rate / (1 - std::pow(0.9, step)));
  real boost = real(1 / (1 - std::pow(0.98, step)));

  for (int i = 0; i < weights.size; ++i) {
    real g = gradient[i];
    real trend = KEEP_TREND * moments.trend[i] + (1 - KEEP_TREND) * g;
    real size = KEEP_SIZE * moments.size[i] + (1 - KEEP_SIZE) * g * g;
    // Dividing by the usual size gives loud and quiet weights an equal say.
    weights[i] -= stride * trend / (std::sqrt(size * boost) + real(1e-9));
    moments.trend[i] = trend;
    moments.size[i] = size;
  }
}
// [/adam]

// ---- One step --------------------------------------------------------------

// The decoder is shown the right answer, one slot late, and must say it.
void Lesson::add(const Example& example) {
  rows.new_row();
  rows.append(example.row, example.row_length);
  written.new_row();
  written.append(BOS);
  written.append(example.answer, example.answer_length);
  right.insert(right.end(), example.answer,
               example.answer + example.answer_length);
  right.push_back(EOS);
}

void Lesson::clear() {
  rows.clear();
  written.clear();
  right.clear();
}

// [train_step] Guess, measure the error, trace it back. Then nudge.
double learn(const Model& model, real weight, Learner& learner) {
  const Lesson& lesson = learner.lesson;
  Pass& pass = learner.pass;
  forward(model, lesson.rows, lesson.written, pass);
  double error =
      loss(pass.logits, pass.probs, lesson.right, weight, learner.d_logits);
  backward(model, pass, learner);
  return error;
}

void nudge(Vector weights, Vector gradient, Moments moments,
           const bp_schedule& plan, int width, int step) {
  double rate = schedule(plan, width, step);
  adam(weights, gradient, moments, step, rate);
}
// [/train_step]

}  // namespace breach
