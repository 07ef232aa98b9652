// The numbers of one row's run, by name, for the readers.
#pragma once

#include <map>
#include <string>

#include "blocks.h"

namespace breach {

// Each slot is copied once, as it was when it first ran. Under the mask a slot never changes
// afterwards; without it, these are still the numbers that its pick was made from.
class Record {
 public:
  // Names what `keep` copies. The sources must stay where they are.
  void watch(const std::string& name, const Rows& source);
  void watch(const std::string& name, const Norm& norm);
  void watch(const std::string& name, const Norm& norm, const Attention& block, const Rows& added);
  void watch(const std::string& name, const Norm& norm, const FeedForward& block, const Rows& added);
  void watch(const std::string& name, const EncoderLayer& layer);
  void watch(const std::string& name, const DecoderLayer& layer);

  void clear();
  void keep();                                     // the slots that are new since the last call
  void append(const std::string& name, Rows rows);  // numbers that no watched buffer holds

  int64_t read(const std::string& name, real* out, int64_t room, bp_shape* shape) const;

 private:
  struct Entry {
    const Rows* source = nullptr;
    const Attention* block = nullptr;  // for a grid, with which of the two it is
    Rows Head::*grid = nullptr;
    std::vector<real> numbers;  // slot after slot; in a grid, [head, key] for each
    std::vector<int> widths;    // of each slot
    void append(Rows rows);
    void copy_grid(real* out) const;
  };
  std::map<std::string, Entry> entries_;
};

}  // namespace breach
