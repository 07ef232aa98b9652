/* The reader's entry points. Internal: they change with the Python package that calls them.
 * Those that share a name with a call of breach.h or training.h behave as that call does. */
#ifndef BREACH_READER_API_H
#define BREACH_READER_API_H

#include "training.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { BP_READER_MAX_TOKENS = 65536, BP_READER_MAX_SLOTS = 512, BP_READER_LABELS = 2 };

typedef struct bp_reader bp_reader;
typedef struct bp_reader_trainer bp_reader_trainer;

typedef struct bp_reader_config {
  uint32_t size;
  int32_t tokens, slots, width, heads, hidden, layers;
} bp_reader_config;

/* The tokens of `count` snippets, end to end, and how many each has. */
typedef struct bp_snippets {
  const int32_t* tokens;
  const int32_t* lengths;
  int32_t count;
} bp_snippets;

BP_API bp_reader* bp_reader_new(const bp_reader_config* config);
BP_API void bp_reader_free(bp_reader* reader);
BP_API int64_t bp_reader_param_count(const bp_reader* reader);
BP_API const char* bp_reader_tensor(const bp_reader* reader, int32_t index, bp_shape* shape);
BP_API void bp_reader_randomise(bp_reader* reader, uint64_t seed, double sharpness);
BP_API int32_t bp_reader_weights(const bp_reader* reader, bp_real* out, int64_t room);
BP_API int32_t bp_reader_load(bp_reader* reader, const bp_real* weights, int64_t count);

/* Loads the weights of a reader whose table holds only these tokens. Other tokens keep their rows. */
BP_API int32_t bp_reader_load_some(bp_reader* reader, const bp_real* weights, int64_t count,
                                   const int32_t* tokens, int32_t token_count);

/* Writes [snippet, label] chances. bp_reader_read then finds nothing. */
BP_API int32_t bp_reader_judge(bp_reader* reader, const bp_snippets* snippets, bp_real* probs);

/* Reads one snippet and keeps every number: the names under "encoder.", "mean", "logits", "probs". */
BP_API int32_t bp_reader_run(bp_reader* reader, const int32_t* tokens, int32_t count);
BP_API int64_t bp_reader_read(const bp_reader* reader, const char* name, bp_real* out, int64_t room,
                              bp_shape* shape);

/* Trains `reader` in place, which must outlive the trainer. */
BP_API bp_reader_trainer* bp_reader_trainer_new(bp_reader* reader, const bp_schedule* schedule);
BP_API void bp_reader_trainer_free(bp_reader_trainer* trainer);
BP_API int32_t bp_reader_step(bp_reader_trainer* trainer, const bp_snippets* snippets,
                              const int32_t* labels, double* loss);
BP_API int32_t bp_reader_gradient(const bp_reader_trainer* trainer, bp_real* out, int64_t room);

#ifdef __cplusplus
}
#endif
#endif
