// reader_api.h: checks what comes in, then hands it to the reader.
#include <cmath>

#include "handle.h"
#include "reader.h"
#include "team.h"

using namespace breach;

// The names and their order are those of tests/reader/reader_torch.py.
Reader::Reader(const bp_reader_config& c) : config(c), layers(size_t(c.layers)) {
  parameters.build([&] {
    table = parameters.table("tokens", c.tokens, c.width);
    positions = parameters.table("positions", c.slots, c.width);
    for (size_t i = 0; i < layers.size(); ++i) {
      layers[i] = parameters.encoder_layer("encoder.layers." + std::to_string(i), c.width, c.heads, c.hidden);
      layers[i].feed_forward.activation = Activation::gelu;
    }
    norm = parameters.norm("encoder.norm", c.width);
    verdict = parameters.linear("verdict", BP_READER_LABELS, c.width);
  });
}

struct bp_reader {
  explicit bp_reader(const bp_reader_config& config) : model(config), kept(config) {
    watch("encoder", kept.stack, record);
    record.watch("mean", kept.mean);
    record.watch("logits", kept.logits);
    record.watch("probs", kept.probs);
  }
  bp_reader(const bp_reader&) = delete;

  Reader model;
  Reading kept;
  Record record;
  Batch snippets;
};

struct bp_reader_trainer : ReaderTrainer {
  using ReaderTrainer::ReaderTrainer;

  Batch snippets;
  std::vector<int> right;
};

namespace {

bool all_below(const int32_t* numbers, int count, int end) {
  return std::all_of(numbers, numbers + count, [&](int number) { return between(number, 0, end - 1); });
}

bool valid_reader(const bp_reader_config* c) {
  return c && c->size == sizeof *c && between(c->tokens, 1, BP_READER_MAX_TOKENS) &&
         between(c->slots, 1, BP_READER_MAX_SLOTS) && between(c->width, 1, BP_MAX_WIDTH) &&
         between(c->heads, 1, BP_MAX_HEADS) && c->width % c->heads == 0 && between(c->hidden, 1, BP_MAX_HIDDEN) &&
         between(c->layers, 1, BP_MAX_LAYERS);
}

// Runs work() once `batch` holds snippets that have passed every check.
template <class Work>
int with_snippets(const Reader& model, const bp_snippets* given, Batch& batch, Work work) {
  constexpr int MAX_SNIPPETS = 64;  // so that the cells of all their grids can be counted in an int
  if (!given || !given->tokens || !given->lengths) return BP_BAD_ARGUMENT;
  if (!between(given->count, 1, MAX_SNIPPETS)) return BP_BAD_LENGTH;
  return guarded<int>(BP_NO_MEMORY, [&]() -> int {
    batch.clear();
    for (int i = 0; i < given->count; ++i) {
      const int32_t* tokens = given->tokens + batch.slots();
      if (!between(given->lengths[i], 1, model.config.slots)) return BP_BAD_LENGTH;
      if (!all_below(tokens, given->lengths[i], model.config.tokens)) return BP_BAD_TOKEN;
      batch.new_row();
      batch.append(tokens, given->lengths[i]);
    }
    [[maybe_unused]] FlushTinyNumbers flush;
    return work();
  });
}

bool all_finite(const real* numbers, int64_t count) {
  return std::all_of(numbers, numbers + count, [](real number) { return std::isfinite(number); });
}

}  // namespace

bp_reader* bp_reader_new(const bp_reader_config* config) {
  return valid_reader(config) ? guarded<bp_reader*>(nullptr, [&] { return new bp_reader(*config); }) : nullptr;
}

void bp_reader_free(bp_reader* r) { delete r; }

int64_t bp_reader_param_count(const bp_reader* r) {
  return r ? r->model.parameters.values().size : int(BP_BAD_ARGUMENT);
}

const char* bp_reader_tensor(const bp_reader* r, int32_t index, bp_shape* shape) {
  return r ? describe_tensor(r->model.parameters, index, shape) : nullptr;
}

void bp_reader_randomise(bp_reader* r, uint64_t seed, double sharpness) {
  if (r) r->model.parameters.randomise(seed, sharpness);
}

int32_t bp_reader_weights(const bp_reader* r, bp_real* out, int64_t room) {
  return r ? copy_out(r->model.parameters.values(), out, room) : BP_BAD_ARGUMENT;
}

int32_t bp_reader_load(bp_reader* r, const bp_real* weights, int64_t count) {
  if (!r || !weights) return BP_BAD_ARGUMENT;
  if (count != bp_reader_param_count(r)) return BP_BAD_LENGTH;
  if (!all_finite(weights, count)) return BP_NOT_FINITE;
  std::copy_n(weights, count, r->model.table.data);
  r->model.parameters.refresh();
  return 0;
}

int32_t bp_reader_load_some(bp_reader* r, const bp_real* weights, int64_t count, const int32_t* tokens,
                            int32_t token_count) {
  if (!r || !weights || !tokens) return BP_BAD_ARGUMENT;
  const Rows& table = r->model.table;
  int64_t rest = bp_reader_param_count(r) - table.all().size;
  if (token_count < 0 || count != int64_t(token_count) * table.width + rest) return BP_BAD_LENGTH;
  if (!all_below(tokens, token_count, table.count)) return BP_BAD_TOKEN;
  if (!all_finite(weights, count)) return BP_NOT_FINITE;
  for (int i = 0; i < token_count; ++i, weights += table.width)
    std::copy_n(weights, table.width, table[tokens[i]].data);
  std::copy_n(weights, rest, table.all().end());
  r->model.parameters.refresh();
  return 0;
}

int32_t bp_reader_judge(bp_reader* r, const bp_snippets* snippets, bp_real* probs) {
  if (!r || !probs) return BP_BAD_ARGUMENT;
  r->record.clear();
  return with_snippets(r->model, snippets, r->snippets, [&] {
    reader_forward(r->model, r->snippets, r->kept);
    return copy_out(r->kept.probs.all(), probs, r->kept.probs.all().size);
  });
}

int32_t bp_reader_run(bp_reader* r, const int32_t* tokens, int32_t count) {
  bp_snippets one{tokens, &count, 1};
  real probs[BP_READER_LABELS];
  if (int error = bp_reader_judge(r, &one, probs)) return error;
  int result = guarded<int>(BP_NO_MEMORY, [&] { return r->record.keep(), 0; });
  if (result) r->record.clear();
  return result;
}

int64_t bp_reader_read(const bp_reader* r, const char* name, bp_real* out, int64_t room, bp_shape* shape) {
  if (!r || !name || !valid_shape(shape)) return BP_BAD_ARGUMENT;
  return guarded<int64_t>(BP_NO_MEMORY, [&] { return r->record.read(name, out, room, shape); });
}

bp_reader_trainer* bp_reader_trainer_new(bp_reader* r, const bp_schedule* plan) {
  if (!r || !plan || plan->warmup < 1 || plan->steps < 0) return nullptr;
  return guarded<bp_reader_trainer*>(nullptr, [&] { return new bp_reader_trainer(r->model, *plan); });
}

void bp_reader_trainer_free(bp_reader_trainer* trainer) { delete trainer; }

int32_t bp_reader_step(bp_reader_trainer* t, const bp_snippets* snippets, const int32_t* labels, double* loss) {
  if (!t || !labels || !loss) return BP_BAD_ARGUMENT;
  return with_snippets(t->model(), snippets, t->snippets, [&]() -> int {
    if (!all_below(labels, snippets->count, BP_READER_LABELS)) return BP_BAD_ARGUMENT;
    t->right.assign(labels, labels + snippets->count);
    *loss = t->step(t->snippets, t->right);
    return 0;
  });
}

int32_t bp_reader_gradient(const bp_reader_trainer* trainer, bp_real* out, int64_t room) {
  return trainer ? copy_out(trainer->gradient(), out, room) : BP_BAD_ARGUMENT;
}
