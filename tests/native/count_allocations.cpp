// Prints how many allocations the library makes for 2 training steps, and then for 50.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "training.h"

static std::atomic<long> allocations;

void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

int main() {
  constexpr int BATCH = 32, LONGEST = 8, STEPS = 50;
  bp_config config{sizeof config, 15, 32, 4, 64, 2, 2, 0, 0};
  bp_schedule plan{1, 400, 4000, 0};
  bp_model* model = bp_new(&config);
  bp_randomise(model, 0, 2);
  bp_trainer* trainer = bp_trainer_new(model, &plan, BATCH, LONGEST, 2);

  // Rows grow longer from step to step, so a buffer that was not ready would have to grow too.
  std::vector<int32_t> rows(STEPS * BATCH * LONGEST);
  for (int row = 0; row < STEPS * BATCH; ++row)
    for (int slot = 0; slot <= row * LONGEST / (STEPS * BATCH); ++slot) rows[row * LONGEST + slot] = 3 + row % 12;
  double losses[STEPS];
  for (int steps : {2, STEPS}) {
    bp_examples examples{rows.data(), rows.data(), steps * BATCH, LONGEST, LONGEST};
    long before = allocations;
    if (bp_train(trainer, &examples, losses) != 0) return 1;
    std::printf("%ld\n", allocations - before);
  }
  bp_trainer_free(trainer);
  bp_free(model);
}
