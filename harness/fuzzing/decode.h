// How a fuzzer's bytes become a case. Any bytes do, and any build can decode them.
#pragma once

#include "harness/cases/case.h"
#include "harness/fuzzing/cells.h"
#include "harness/fuzzing/decode_blocks.h"

namespace castcheck {

// A byte each for source, target, mode with saturation and profile, offset and length; then the
// elements, little-endian, so that libFuzzer's traced comparisons can find and replace them.
// A cell that is not standard has a mark and its fuzz_key in place of the first three bytes. In a
// mode with given bits, four bytes of R follow each element.
struct FuzzedCall {
  Conversion cell;
  std::uint8_t offset = 0;
  std::uint8_t stretch = 0;            // from 192 up, the elements repeat to fill a longer buffer
  Codes elements;                      // never empty
  std::vector<std::uint32_t> randoms;  // one for each element, in a mode with given bits
};

// `cells` is not empty. A cell outside it stands for one inside.
FuzzedCall decode_call(FuzzBytes bytes, const FuzzedCells& cells);
Bytes encode_call(const FuzzedCall& call);
// Whether the bytes name a cell that is neither standard nor among these.
bool names_another_cell(FuzzBytes bytes, const FuzzedCells& cells);
ConversionCase case_of(const FuzzedCall& call);

// The steps, each followed by reads of its core's CTRL and status, and at the end of every core's.
// After a mark, they come from the whole repertoire.
Scenario decode_device_scenario(FuzzBytes bytes);
Scenario decode_scalar_scenario(FuzzBytes bytes);

// Each suite has its fuzzer.
Case decode_case(Suite suite, FuzzBytes bytes, const FuzzedCells& cells);

}  // namespace castcheck
