// training.h: checks what comes in, then hands it to the trainer.
#include "handle.h"
#include "trainer.h"

using namespace breach;

struct bp_trainer : Trainer {
  using Trainer::Trainer;
};

namespace {

int length_of(const int32_t* row, int width) { return int(std::find(row, row + width, BP_PAD) - row); }

int unpack(const bp_config& config, const bp_examples* given, int longest, std::vector<Example>& examples) {
  if (!given || !given->rows || !given->answers) return BP_BAD_ARGUMENT;
  if (given->count < 1 || given->row_width < 1 || given->answer_width < 0) return BP_BAD_LENGTH;
  examples.reserve(size_t(given->count));
  for (ptrdiff_t i = 0; i < given->count; ++i) {
    const int32_t *row = given->rows + i * given->row_width, *answer = given->answers + i * given->answer_width;
    Example e{row, answer, length_of(row, given->row_width), length_of(answer, given->answer_width)};
    if (e.row_length < 1 || std::max(e.row_length, e.answer_length) > longest) return BP_BAD_LENGTH;
    if (!known_tokens(config, row, e.row_length) || !known_tokens(config, answer, e.answer_length))
      return BP_BAD_TOKEN;
    examples.push_back(e);
  }
  return 0;
}

void score_alone(bp_model& m, const std::vector<Example>& examples, uint8_t* right) {
  for (const Example& example : examples) {
    m.begin(example.row, example.row_length);
    m.run.record = nullptr;
    decode(m.model, example.answer_length + 1, m.run);
    const std::vector<int>& picks = m.run.picks;
    *right++ = picks.back() == EOS &&
               std::equal(picks.begin(), picks.end() - 1, example.answer, example.answer + example.answer_length);
  }
}

int study(bp_model& m, const Example& example) {
  arrange(m.model.config, nullptr, m.run);
  m.begin(example.row, example.row_length);
  Learner learner(m.model.config);
  learner.lesson.add(example);
  learner.floors = &m.record;
  m.run.written = learner.lesson.written;
  int steps = m.run.written.slots();

  forward(m.model, m.run.row, m.run.written, m.pass);
  m.run.chances.resize(m.pass.probs);
  copy(m.pass.probs.all(), m.run.chances.all());
  keep_step(m.model, m.run);
  for (int step = 0; step < steps; ++step) {
    m.run.picks.push_back(likeliest(m.pass.probs[step]));
    real error = real(surprise(m.pass.logits[step], m.pass.probs[step], learner.lesson.right[step]));
    m.record.append("losses", {&error, 1, 1, 1});
  }
  real mean = real(loss(m.pass.logits, m.pass.probs, learner.lesson.right, 1 / real(steps), learner.d_logits) / steps);
  backward(m.model, m.pass, learner);
  m.record.append("loss", {&mean, 1, 1, 1});
  m.record.append("gradient.logits", learner.d_logits);
  m.record.append("gradient.decoder.top", learner.d_top);
  m.record.append("gradient.encoder.top", learner.d_memory);
  return steps;
}

// Runs work(examples) once they have passed every check.
template <class Work>
int with_examples(const bp_config& config, const bp_examples* given, int longest, Work work) {
  return guarded<int>(BP_NO_MEMORY, [&]() -> int {
    std::vector<Example> examples;
    int error = unpack(config, given, longest, examples);
    return error ? error : work(examples);
  });
}

}  // namespace

int32_t bp_training_version(void) { return BP_TRAINING_VERSION; }

void bp_randomise(bp_model* m, uint64_t seed, double sharpness) {
  if (m) m->model.parameters.randomise(seed, sharpness);
}

void bp_focus(bp_model* m, double factor) {
  if (!m) return;
  auto focus = [&](const AttentionWeights& w) {
    int size = w.query.table.count / w.heads;
    for (const Rows& table : {w.query.table, w.key.table})
      for (real& weight : table.part(table.count - size, size).all()) weight *= real(factor);
  };
  for (const EncoderWeights& layer : m->model.encoder.layers) focus(layer.attention);
  for (const DecoderWeights& layer : m->model.decoder.layers) focus(layer.self);
  m->model.parameters.refresh();
}

int32_t bp_weights(const bp_model* m, bp_real* out, int64_t room) {
  return m ? copy_out(m->model.parameters.values(), out, room) : BP_BAD_ARGUMENT;
}

double bp_rate(const bp_schedule* plan, int32_t width, int32_t step) {
  return plan && step > 0 ? schedule(*plan, width, step) : 0;
}

int32_t bp_score(bp_model* m, const bp_examples* given, const bp_options* options, int32_t guided, uint8_t* right,
                 double* losses) {
  if (!m || !right || (guided && !losses)) return BP_BAD_ARGUMENT;
  return with_examples(m->model.config, given, BP_MAX_ROW, [&](std::vector<Example>& examples) {
    if (int error = arrange(m->model.config, options, m->run)) return error;
    [[maybe_unused]] FlushTinyNumbers flush;
    m->record.clear();
    Lesson lesson;
    if (guided) mark(m->model, examples, 0, 1, lesson, m->pass, right, losses);
    else score_alone(*m, examples, right);
    return 0;
  });
}

int32_t bp_study(bp_model* m, const bp_examples* given) {
  if (!m) return BP_BAD_ARGUMENT;
  return with_examples(m->model.config, given, BP_MAX_ROW,
                       [&](std::vector<Example>& examples) { return study(*m, examples[0]); });
}

bp_trainer* bp_trainer_new(bp_model* m, const bp_schedule* plan, int32_t batch, int32_t longest, int32_t threads) {
  if (!m || !plan || plan->warmup < 1 || plan->steps < 0 || batch < 1 || batch > BP_MAX_BATCH) return nullptr;
  if (longest < 1 || longest > BP_MAX_ROW || threads < 1 || threads > BP_MAX_THREADS) return nullptr;
  return guarded<bp_trainer*>(nullptr, [&] { return new bp_trainer(m->model, *plan, batch, longest, threads); });
}

void bp_trainer_free(bp_trainer* trainer) { delete trainer; }

int32_t bp_train(bp_trainer* trainer, const bp_examples* given, double* losses) {
  if (!trainer || !losses) return BP_BAD_ARGUMENT;
  return with_examples(trainer->model().config, given, trainer->longest, [&](std::vector<Example>& examples) -> int {
    if (examples.size() % size_t(trainer->batch) != 0) return BP_BAD_LENGTH;
    trainer->train(examples, losses);
    return 0;
  });
}

int32_t bp_check(bp_trainer* trainer, const bp_examples* given, uint8_t* right, double* losses) {
  if (!trainer || !right || !losses) return BP_BAD_ARGUMENT;
  return with_examples(trainer->model().config, given, trainer->longest, [&](std::vector<Example>& examples) {
    trainer->check(examples, right, losses);
    return 0;
  });
}

int32_t bp_gradient(const bp_trainer* trainer, bp_real* out, int64_t room) {
  return trainer ? copy_out(trainer->gradient(), out, room) : BP_BAD_ARGUMENT;
}
