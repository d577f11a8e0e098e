// The operations that compute, each on one core.
#pragma once

#include "castcheck/reference.h"
#include "model/paths.h"
#include "reference/device/device.h"

namespace castcheck::reference {

Outcome astype(Core& core, const Astype& op);
Outcome vcast(Core& core, Product product, const Vcast& op);
Outcome arithmetic(Core& core, Product product, const Arithmetic& op);

// What the two casts share.
Outcome zeros(Format format, const std::vector<std::size_t>& shape, std::size_t count);
void store_result(Core& core, const Result& result, Outcome& outcome, std::size_t at);
std::string pair_text(const char* instruction, Format from, Format to);
// Why `paths` lacks this pair, or this mode of it.
std::string missing_path_text(const char* instruction, std::span<const Path> paths, Format from,
                              Format to, DeviceRound round);

// Nothing for more than kLargestTensor.
std::optional<std::size_t> element_count(const std::vector<std::size_t>& shape);

Outcome overflows(const Overflows& op);
Outcome tiling(const Tiling& op);
Outcome is_float_equal(const IsFloatEqual& op);

inline Outcome truth(bool value) {
  return {.result = vector_of(Format::boolean, {value ? 1U : 0U})};
}

}  // namespace castcheck::reference
