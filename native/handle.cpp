#include "handle.h"

namespace breach {

// Records the slots that are new, and what they would pick if the decoder stopped at each layer.
void keep_step(const Model& model, Run& run) {
  if (!run.record) return;
  run.record->keep();
  int slots = run.written.slots(), fresh = slots - run.steps_kept;
  run.record->append("chances", run.chances.part(run.steps_kept, fresh));
  Norm norm;
  Buffer bars;
  for (size_t i = 0; i < model.decoder.layers.size(); ++i) {
    layer_norm(model.decoder.norm, run.pass.decoder.layers[i].out.part(run.steps_kept, fresh), norm);
    linear(model.generator, norm.out, bars);
    softmax(bars, bars);
    run.record->append("decoder." + std::to_string(i) + ".probs", bars);
  }
  run.steps_kept = slots;
}

}  // namespace breach

bp_model::bp_model(const bp_config& config) : model(config), pass(config), run(pass) {
  breach::watch("encoder", pass.encoder, record);
  breach::watch("decoder", pass.decoder, record);
  record.watch("logits", pass.logits);
  record.watch("probs", pass.probs);
}

void bp_model::begin(const int32_t* row, int length) {
  record.clear();
  run.record = &record;
  run.steps_kept = 0;
  run.picks.clear();
  for (breach::Batch* batch : {&run.row, &run.written}) {
    batch->clear();
    batch->new_row();
  }
  run.row.append(row, length);
}
