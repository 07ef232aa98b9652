// Where each weight of the encoder-decoder lies, and the room that a pass needs.
#include "model.h"

namespace breach {

// [load] One long list of numbers, cut into named tables in a fixed order.
static void lay_out(const bp_config& c, Parameters& all, Model& model) {
  auto& encoder = model.encoder;
  auto& decoder = model.decoder;
  auto layer = [](std::string stack, int i) {
    return "transformer." + stack + ".layers." + std::to_string(i);
  };
  encoder.table = all.table("src_embed", c.tokens, c.width);
  decoder.table = all.table("tgt_embed", c.tokens, c.width);
  for (int i = 0; i < c.encoder_layers; ++i)
    encoder.layers[i] =
        all.encoder_layer(layer("encoder", i), c.width, c.heads, c.hidden);
  encoder.norm = all.norm("transformer.encoder.norm", c.width);
  for (int i = 0; i < c.decoder_layers; ++i)
    decoder.layers[i] =
        all.decoder_layer(layer("decoder", i), c.width, c.heads, c.hidden);
  decoder.norm = all.norm("transformer.decoder.norm", c.width);
  model.generator = all.linear("generator", c.tokens, c.width);
}
// [/load]

Model::Model(const bp_config& sizes) : config(sizes), mask(sizes.no_mask ? Mask::none : Mask::causal) {
  encoder.layers.resize(size_t(config.encoder_layers));
  decoder.layers.resize(size_t(config.decoder_layers));
  parameters.build([this] { lay_out(config, parameters, *this); });
}

void fill_waves(bool on, Embedding& embedding) {
  for (int slot = 0; slot < embedding.waves.count; ++slot) {
    if (on) position(slot, embedding.waves[slot]);
    else clear(embedding.waves[slot]);
  }
  embedding.waves_on = on;
}

Pass::Pass(const bp_config& config) {
  encoder.layers.resize(size_t(config.encoder_layers));
  decoder.layers.resize(size_t(config.decoder_layers));
  encoder.embedding.waves.resize(BP_MAX_ROW, config.width);
  decoder.embedding.waves.resize(BP_MAX_STEPS, config.width);
  fill_waves(!config.no_positions, encoder.embedding);
  fill_waves(!config.no_positions, decoder.embedding);
}

}  // namespace breach
