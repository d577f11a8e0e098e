// A block in words and values, for a finding and for `explain`.
#pragma once

#include "harness/judge/blocks/evidence.h"
#include "reports/results.h"

namespace castcheck {

// "3F80 (1.0)"
std::string coded_text(Format format, std::uint64_t code);

// To nine digits, which tell any two of f32 apart.
std::string number_text(const reference::Value& value);

// "40E00000 (7.0), in lane 3"
std::string largest_text(Format from, const Block& block);

// What a lane's input comes to under that scale.
std::string scaled_text(Format from, const Block& block, std::uint32_t scale, std::size_t lane);

// "7F (1.0)"; for hif4, "C0 (1.0), u 01, v 0001".
std::string scale_text(const BlockFormat& format, std::uint32_t scale);

// "6 (4.0)"; mxint8 is read as k/64.
std::string element_text(const BlockFormat& format, std::uint8_t element);

// Fills in the witness's block and detail, for the answer in this lane or kScaleLane.
void show_block(const BlockCell& cell, Rigour rigour, const Block& block, std::size_t lane,
                Witness& witness);

}  // namespace castcheck
