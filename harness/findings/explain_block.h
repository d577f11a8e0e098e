// The reference's work on blocks, step by step.
#pragma once

#include "model/block_cells.h"

namespace castcheck {

// A quantizer's question may have several blocks, and a dequantizer's has one.
std::string explain_quantizing(const BlockCell& cell, const BlockCodes& question);
std::string explain_dequantizing(const BlockCell& cell, const BlockCodes& question);

}  // namespace castcheck
