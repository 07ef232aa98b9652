// The encoder-decoder: its weights, and what one pass through it keeps.
#pragma once

#include "blocks.h"
#include "parameters.h"

namespace breach {

constexpr int BOS = BP_BOS, EOS = BP_EOS;

template <class LayerWeights>
struct StackWeights {
  Rows table;  // [token, width]
  std::vector<LayerWeights> layers;
  NormWeights norm;
};

// A second Model holds the gradients of the first, each in the place of its weight.
struct Model {
  explicit Model(const bp_config& config);

  bp_config config;
  Parameters parameters;
  StackWeights<EncoderWeights> encoder;
  StackWeights<DecoderWeights> decoder;
  LinearWeights generator;
  Mask mask;
};

struct Embedding {
  Buffer table_rows, positions, out;  // [slot, width]
  Buffer waves;                       // every slot's position signal, worked out once
  bool waves_on = false;
};

template <class Layer>
struct Stack {
  Embedding embedding;
  std::vector<Layer> layers;
  Norm norm;

  // What layer `i` reads. The floor above the last layer is what the last norm reads.
  const Buffer& floor(size_t i) const { return i == 0 ? embedding.out : layers[i - 1].out; }
};

struct Pass {
  explicit Pass(const bp_config& config);

  Stack<EncoderLayer> encoder;
  Stack<DecoderLayer> decoder;
  Buffer logits, probs;  // [slot, token]
};

// How the next token is chosen, when it is not simply the likeliest.
struct Picking {
  std::vector<int> forced;  // a token for each step, or -1
  double temperature = 0, top_p = 0;
  int top_k = 0;
  Random random;

  bool forces(int step) const { return step < int(forced.size()) && forced[step] >= 0; }
};

class Record;

// One row being decoded.
struct Run {
  explicit Run(Pass& room) : pass(room) {}

  Pass& pass;
  Record* record = nullptr;  // null if only the answer matters
  int steps_kept = 0;
  Picking picking;
  Batch row, written;
  std::vector<int> picks;
  Buffer chances;  // [step, token], what each pick was drawn from
};

// model.cpp
void position(int slot, Vector waves);
void encode(const Model& model, const Batch& rows, Pass& pass);
void predict(const Model& model, const Batch& written, Pass& pass);
void forward(const Model& model, const Batch& rows, const Batch& written, Pass& pass);
int likeliest(Vector chances);
void decode(const Model& model, int max_steps, Run& run);

// weights.cpp
void fill_waves(bool on, Embedding& embedding);

// experiments.cpp
int arrange(const bp_config& config, const bp_options* options, Run& run);
Vector chances_of(Run& run);

// handle.cpp
void keep_step(const Model& model, Run& run);

}  // namespace breach
