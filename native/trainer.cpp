#include "trainer.h"

#include <numeric>

namespace breach {

// A batch goes through in pieces, so that what the forward pass keeps is still in the cache when
// the backward pass reads it.
constexpr int ROWS_AT_ONCE = 8;

void mark(const Model& model, const std::vector<Example>& examples, int part, int parts, Lesson& lesson, Pass& pass,
          uint8_t* right, double* losses) {
  int count = int(examples.size());
  for (int first = part * ROWS_AT_ONCE; first < count; first += parts * ROWS_AT_ONCE) {
    lesson.clear();
    for (int i = first; i < std::min(first + ROWS_AT_ONCE, count); ++i) lesson.add(examples[size_t(i)]);
    forward(model, lesson.rows, lesson.written, pass);
    for (int row = 0; row < lesson.rows.rows(); ++row) {
      right[first + row] = 1;
      losses[first + row] = 0;
      for (int slot = lesson.written.starts[row]; slot < lesson.written.starts[row + 1]; ++slot) {
        int wanted = lesson.right[slot];
        if (likeliest(pass.probs[slot]) != wanted) right[first + row] = 0;
        losses[first + row] += surprise(pass.logits[slot], pass.probs[slot], wanted) / lesson.written.length(row);
      }
    }
  }
}

Trainer::Trainer(Model& model, const bp_schedule& plan, int batch_size, int longest_row, int threads)
    : batch(batch_size),
      longest(longest_row),
      model_(model),
      plan_(plan),
      threads_(std::min(threads, batch)),
      team_(threads_),
      losses_(size_t(threads_)) {
  moments_.resize(2, model.parameters.values().size);
  // A rehearsal with the longest rows grows every buffer, so that no step allocates.
  std::vector<int32_t> row(size_t(longest), EOS + 1);
  for (int member = 0; member < threads_; ++member) {
    Learner& learner = learners_.emplace_back(model.config);
    for (int i = 0; i < ROWS_AT_ONCE; ++i) learner.lesson.add({row.data(), row.data(), longest, longest});
    learn(model, 0, learner);
  }
}

void Trainer::find_gradient(int member, const Example* examples) {
  int targets = 0;
  for (int i = 0; i < batch; ++i) targets += examples[i].answer_length + 1;
  Learner& learner = learners_[size_t(member)];
  clear(learner.gradient.parameters.values());
  learner.lesson.clear();

  double total = 0;
  for (int i = 0; i < batch; ++i) {
    // Dealt out and back again, like cards, the sorted rows give each member equal work.
    int seat = i % (2 * threads_);
    if (std::min(seat, 2 * threads_ - 1 - seat) == member) learner.lesson.add(examples[i]);
    int rows = learner.lesson.rows.rows();
    if (rows == ROWS_AT_ONCE || (rows > 0 && i == batch - 1)) {
      total += learn(model_, 1 / real(targets), learner);
      learner.lesson.clear();
    }
  }
  losses_[size_t(member)] = total / targets;
}

// Each member adds up, always in the same order, and applies the gradient of its own weights.
void Trainer::update(int member, int step) {
  auto [first, count] = model_.parameters.share(member, threads_);
  Vector sum = gradient().part(first, count);
  for (size_t other = 1; other < learners_.size(); ++other)
    kernels.add(sum, learners_[other].gradient.parameters.values().part(first, count), sum.data);
  nudge(model_.parameters.values().part(first, count), sum,
        {moments_[0].part(first, count), moments_[1].part(first, count)}, plan_, model_.config.width, step);
  model_.parameters.refresh(first, count);
}

void Trainer::train(std::vector<Example>& examples, double* losses) {
  int steps = int(examples.size()) / batch;
  // Rows of one length, side by side, take the same branches.
  for (auto first = examples.begin(); first != examples.end(); first += batch)
    std::sort(first, first + batch, [](const Example& a, const Example& b) {
      return a.row_length != b.row_length ? a.row_length < b.row_length : a.row < b.row;
    });

  team_.run(2 * steps, [&](int round, int member) {
    int step = round / 2;
    if (round % 2 == 0) return find_gradient(member, &examples[size_t(step) * size_t(batch)]);
    if (member == 0) losses[step] = std::accumulate(losses_.begin(), losses_.end(), 0.0);
    update(member, steps_taken_ + step + 1);
  });
  steps_taken_ += steps;
}

void Trainer::check(const std::vector<Example>& examples, uint8_t* right, double* losses) {
  team_.run(1, [&](int, int member) {
    Learner& learner = learners_[size_t(member)];
    mark(model_, examples, member, threads_, learner.lesson, learner.pass, right, losses);
  });
}

}  // namespace breach
