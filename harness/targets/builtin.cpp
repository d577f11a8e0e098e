#include "harness/targets/builtin.h"

#include <bit>
#include <functional>
#include <numeric>

#include "castcheck/quantize.h"
#include "harness/cases/blocks/calls.h"
#include "harness/targets/float_controls.h"
#include "model/stochastic.h"

namespace castcheck {

std::vector<std::string> BuiltinTarget::variants() const {
  std::vector<std::string> names;
  for (const InstructionSet set : supported_instruction_sets()) {
    names.emplace_back(castcheck::name(set));
  }
  return names;
}

void BuiltinTarget::convert(const Call& call) {
  const InstructionSet set = supported_instruction_sets()[call.variant];
  std::optional<FloatEnvironmentScope> scope;
  if (call.host != HostMode::usual) {
    scope.emplace();
    set_host_mode(call.host);
  }
  if (is_stochastic(call.cell.round)) {
    convert_stochastically(call, set);
    return;
  }
  switch (call.flags_mode) {
    case FlagsMode::none:
      castcheck::convert(call.cell, call.input, call.output, call.count, set);
      break;
    case FlagsMode::per_element:
      convert_with_flags(call.cell, call.input, call.output, call.flags, call.count, set);
      break;
    case FlagsMode::accumulated:
      *call.flags = convert_accumulating_flags(call.cell, call.input, call.output, call.count, set);
      break;
  }
}

void BuiltinTarget::convert_stochastically(const Call& call, InstructionSet set) {
  Conversion cell = call.cell;
  const std::uint32_t* random = call.random;
  if (cell.round == Round::stochastic) {
    constexpr int kSrC = 2;
    cell.round = with_given_bits(kSrC, kMostRandomBits);
    drawn_.resize(call.count);
    for (std::uint32_t& bits : drawn_) bits = static_cast<std::uint32_t>(generator_.next());
    random = drawn_.data();
  }
  if (call.flags_mode != FlagsMode::accumulated) {
    Flags* const flags = call.flags_mode == FlagsMode::none ? nullptr : call.flags;
    convert_stochastic(cell, call.input, random, call.output, flags, call.count, set);
    return;
  }
  element_flags_.resize(call.count);
  convert_stochastic(cell, call.input, random, call.output, element_flags_.data(), call.count, set);
  *call.flags =
      std::accumulate(element_flags_.begin(), element_flags_.end(), Flags{0}, std::bit_or<Flags>());
}

std::vector<BlockCell> BuiltinTarget::block_cells() const {
  return standard_block_cells(Level::standard);
}

std::optional<BlockCell> BuiltinTarget::serving(const BlockCell& cell) const { return cell; }

void BuiltinTarget::convert_blocks(const BlockCall& call) {
  const InstructionSet set = supported_instruction_sets()[call.variant];
  const BlockCell& cell = call.cell;
  // Fake quantization keeps the scales and elements to itself.
  const bool is_fake = cell.operation == BlockOperation::fake_quantize;
  std::vector<std::uint32_t> own_scales(is_fake ? scale_shape(cell.format, call.shape).count() : 0);
  std::vector<std::uint8_t> own_elements(is_fake ? call.shape.count() : 0);
  void* const scales = is_fake ? own_scales.data() : call.scales;
  void* const elements = is_fake ? own_elements.data() : call.elements;
  BlockFormat format = cell.format;
  if (cell.has_inputs())
    format =
        quantize(cell.from, format, call.shape, call.input, scales, elements, cell.packing, set);
  if (call.tensor_scale != nullptr) *call.tensor_scale = std::bit_cast<std::uint32_t>(format.scale);
  if (cell.has_values())
    dequantize(cell.to, format, call.shape, scales, elements, call.values, cell.packing, set);
}

bool BuiltinTarget::start_device(const DeviceSetup& setup, std::size_t variant) {
  device_ = impl::Device(setup, supported_instruction_sets()[variant]);
  return true;
}

}  // namespace castcheck
