// Elements that travel in another format than the cell's, for targets that think in values.
#pragma once

#include "harness/targets/target.h"

namespace castcheck::protocol {

// f32 for bf16 and the floats of up to 8 bits, i8 for i4, u8 for u4; otherwise the format itself.
Format widened(Format format);

// `format` is the call's source format, or that widened.
void write_inputs(const Call& call, Format format, void* elements);

// Never rounds: an element that is not a value of the target format is an uncoded answer.
void read_results(Format format, const void* elements, const Call& call);

}  // namespace castcheck::protocol
