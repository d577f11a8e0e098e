// Elements that travel in another format than the cell's, for targets that think in values.
#pragma once

#include <unordered_map>

#include "harness/targets/target.h"

namespace castcheck::protocol {

// A type that C and NumPy have, and that holds every value: the format itself if it is one, else
// f32 or f64, or the integer that fills its element.
Format widened(Format format);

// `format` is the call's source format, or that widened.
void write_inputs(const Call& call, Format format, void* elements);

// Never rounds: an element that is not a value of the target format is an uncoded answer.
void read_results(Format format, const void* elements, const Call& call);

// The same for many values of which few differ. A NaN keeps its sign and what fits of its payload.
class ExactCoder {
 public:
  ExactCoder(Format format, Format to) : format_(format), to_(to) {}

  std::optional<std::uint64_t> code_of(std::uint64_t value);

 private:
  Format format_;
  Format to_;
  std::unordered_map<std::uint64_t, std::optional<std::uint64_t>> known_;
};

}  // namespace castcheck::protocol
