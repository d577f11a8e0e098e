#include "harness/targets/target.h"

namespace castcheck {

void Target::convert_singly(const Call& call) {
  Call one = call;
  one.count = 1;
  one.flags_mode = FlagsMode::accumulated;
  for (std::size_t i = 0; i < call.count; ++i) {
    one.input = static_cast<const std::uint8_t*>(call.input) + i * element_size(call.cell.from);
    one.output = static_cast<std::uint8_t*>(call.output) + i * element_size(call.cell.to);
    if (call.random != nullptr) one.random = call.random + i;
    one.flags = call.flags + i;
    *one.flags = 0;
    convert(one);
  }
}

std::optional<BlockCell> Target::serving(const BlockCell& cell) const {
  for (const BlockCell& declared : block_cells()) {
    if (declared.does_the_same_as(cell)) return declared;
  }
  return std::nullopt;
}

void Target::convert_blocks(const BlockCall& call) {
  throw std::logic_error("the target does not offer " + castcheck::name(call.cell));
}

}  // namespace castcheck
