// The exact model of a conversion: slow, plain, and the judge of everything else.
#pragma once

#include <cstdint>

#include "castcheck/block_format.h"
#include "castcheck/types.h"

namespace castcheck::reference {

struct Result {
  std::uint64_t bits = 0;
  Flags flags = 0;
  CaseClass case_class = CaseClass::exact;
  bool open = false;  // the profile lets another implementation answer differently

  friend bool operator==(const Result&, const Result&) = default;
};

// Input bits above the source's width are ignored.
// Throws std::invalid_argument for a cell that does not exist, or has a stochastic mode.
Result convert(const Conversion& conversion, std::uint64_t input);

// For sr-a:N, sr-b:N and sr-c:N only. Bits of `random` above its lowest N are ignored.
Result convert_stochastic(const Conversion& conversion, std::uint64_t input, std::uint32_t random);

// As their namesakes in castcheck/quantize.h, which give the same bits.
BlockFormat quantize(Format from, const BlockFormat& format, TensorShape shape, const void* input,
                     void* scales, void* elements, Packing packing = Packing::bytes);
void dequantize(Format to, const BlockFormat& format, TensorShape shape, const void* scales,
                const void* elements, void* output, Packing packing = Packing::bytes);

}  // namespace castcheck::reference
