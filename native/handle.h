// What stands behind a bp_model pointer.
#pragma once

#include "model.h"
#include "record.h"

struct bp_model {
  explicit bp_model(const bp_config& config);
  bp_model(const bp_model&) = delete;

  // Forgets the last run, and takes this row for the next.
  void begin(const int32_t* row, int length);

  breach::Model model;
  breach::Pass pass;
  breach::Record record;
  breach::Run run;
};

namespace breach {

inline bool known_tokens(const bp_config& config, const int32_t* tokens, int count) {
  return std::all_of(tokens, tokens + count, [&](int token) { return token >= 0 && token < config.tokens; });
}

// No exception may cross the C API. The only ones here come from running out of memory or threads.
template <class Result, class Work>
Result guarded([[maybe_unused]] Result failure, Work work) noexcept {
#if defined(__cpp_exceptions)
  try {
    return work();
  } catch (...) {
    return failure;
  }
#else
  return work();
#endif
}

}  // namespace breach
