#include <bit>

#include "castcheck/reference.h"
#include "harness/cases/blocks/boundaries.h"
#include "harness/fuzzing/mutate.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostMutatedLanes = 96;

template <class Choices>
auto any_of_these(const Choices& choices, Random& random) {
  return choices[random.below(choices.size())];
}

// Mostly such as libraries use: of few bits, and not far from 1.
float fresh_option(Random& random) {
  const auto exponent =
      static_cast<std::uint32_t>(random.below(4) == 0 ? random.below(255) : 112 + random.below(24));
  const auto mantissa = static_cast<std::uint32_t>(random.below(1 << 23));
  const int dropped = any_of_these(std::array{23, 23, 21, 0}, random);
  return std::bit_cast<float>(exponent << 23 | mantissa >> dropped << dropped);
}

// Random bytes, but with the usual sizes and options more often than those would have them.
BlockCell fresh_block_cell(Random& random) {
  Bytes bytes;
  while (bytes.size() < kSpelledBlockCellBytes) bytes.push_back(random.next());
  ByteChoices choose(bytes);
  BlockCell cell = choose_block_cell(choose);
  BlockFormat& format = cell.format;
  for (float* option : {&format.least, &format.limit, &format.scale}) {
    if (*option > 0) *option = std::max(fresh_option(random), 0x1p-149F);
  }
  if (random.below(2) == 0) format.least = format.limit = 0;
  if (random.below(4) == 0) return cell;
  if (format.family == BlockFamily::mx) {
    format.columns = any_of_these(std::array{32U, 32U, 32U, 16U, 64U, 8U}, random);
    if (random.below(2) == 0) format.round = Round::rint;
  } else if (format.family == BlockFamily::scaled) {
    constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 7> kSizes = {
        {{0, 0}, {0, 1}, {16, 1}, {32, 1}, {128, 1}, {3, 2}, {16, 4}}};
    std::tie(format.columns, format.rows) = any_of_these(kSizes, random);
  }
  return cell;
}

// Mostly a few blocks, since the reference takes its time over each lane.
void reshape(FuzzedBlocks& call, Random& random) {
  const std::size_t columns = call.cell.format.columns;
  const std::array<std::size_t, 6> widths = {0,
                                             columns * (1 + random.below(4)),
                                             columns + 1 + random.below(3),
                                             columns - 1,
                                             1 + random.below(70),
                                             random.below(0x100)};
  call.width = any_of_these(widths, random) & 0xFF;
  call.height = random.next();
  call.placement = random.next();
}

std::uint32_t sign_of(Format from, Random& random) {
  return static_cast<std::uint32_t>(random.below(2) << (info(from).bits - 1));
}

std::uint32_t special_input(Format from, Random& random) {
  const auto infinity = static_cast<std::uint32_t>(reference::infinity_code(from, false));
  const std::uint32_t least_normal = 1U << info(from).mantissa_bits;
  const std::array<std::uint32_t, 8> codes = {0,
                                              1,
                                              least_normal - 1,
                                              least_normal,
                                              infinity - 1,
                                              infinity,
                                              infinity + 1,
                                              infinity + least_normal / 2};
  return any_of_these(codes, random) | sign_of(from, random);
}

// Blocks whose largest magnitudes lie at a threshold of the scale, among that scale's ties. They
// replace the inputs from this one on.
void fill_with_boundaries(FuzzedBlocks& call, std::size_t first, Random& random) {
  const Format from = call.cell.from;
  BlockFormat format = call.cell.format;
  const bool derives = derives_tensor_scale(format);
  const std::size_t lanes =
      std::min<std::size_t>(format.columns == 0 ? 32 : format.columns, kMostMutatedLanes);
  call.inputs.resize(first / lanes * lanes);
  if (derives) {
    // With 2688 in the tensor, t is 1 for all the blocks that the scale does not saturate on.
    format.source = ScaleSource::given;
    format.scale = 1;
    if (first < lanes && random.below(2) == 0)
      call.inputs.assign(lanes, code_at_or_below(from, 2688));
  }
  const std::vector<std::uint32_t> thresholds = largest_magnitudes(from, format, random.next());
  BlockFillings fillings(from, format, random.next());
  do {
    BlockFilling filling = fillings.next(any_of_these(thresholds, random), lanes);
    std::vector<std::uint32_t>& codes = random.below(4) == 0 ? filling.far_below : filling.codes;
    codes[random.below(lanes)] = filling.largest | sign_of(from, random);
    call.inputs.insert(call.inputs.end(), codes.begin(), codes.end());
  } while (call.inputs.size() + lanes <= kMostMutatedLanes && random.below(2) == 0);
}

void mutate_inputs(FuzzedBlocks& call, Random& random) {
  const Format from = call.cell.from;
  std::vector<std::uint32_t>& inputs = call.inputs;
  const std::size_t lane = random.below(inputs.size());
  // One NaN or infinity leaves its whole block open, so they must not pile up.
  const auto infinity = static_cast<std::uint32_t>(reference::infinity_code(from, false));
  for (std::uint32_t& input : inputs) {
    if ((input & infinity) == infinity && random.below(4) != 0) input &= ~infinity;
  }
  switch (random.below(8)) {
    case 0: inputs[lane] = special_input(from, random); break;
    case 1: inputs[lane] += random.below(2) == 0 ? 1 : code_mask(from); break;
    case 2: inputs[lane] ^= 1U << random.below(info(from).bits); break;
    case 3: std::swap(inputs[lane], inputs[random.below(inputs.size())]); break;
    case 4: {
      // The same blocks in other binades. It may carry into the sign, which does no harm.
      const auto shift = static_cast<std::uint32_t>(random.next() << info(from).mantissa_bits);
      for (std::uint32_t& input : inputs) input += input == 0 ? 0 : shift;
      break;
    }
    case 5:
      for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = i == lane ? inputs[i] : 0;
      break;
    default: fill_with_boundaries(call, lane, random);
  }
  for (std::uint32_t& input : inputs) input &= code_mask(from);
}

void plant_constant(FuzzedBlocks& call, std::uint32_t constant, Random& random) {
  // A compiler may turn `x >= c` into `x > c - 1`.
  constant += any_of_these(std::array{0U, 0U, 1U, ~0U}, random);
  if (!call.cell.has_inputs()) {
    call.scales[random.below(call.scales.size())] = constant;
    return;
  }
  const Format from = call.cell.from;
  // The target may have widened its input first.
  const std::uint32_t code = constant <= code_mask(from)
                                 ? constant
                                 : reference::convert({Format::f32, from}, constant).bits;
  const std::uint32_t magnitudes = code_mask(from) >> 1;
  if (random.below(2) == 0) {
    for (std::uint32_t& input : call.inputs) {
      if ((input & magnitudes) > (code & magnitudes)) input = 0;
    }
  }
  const std::size_t lanes = std::min(call.inputs.size(), case_of(call).period.shape.count());
  call.inputs[random.below(lanes)] = code;
}

std::uint32_t fresh_scale(const BlockFormat& format, Random& random) {
  if (format.family == BlockFamily::scaled)
    return random.below(8) == 0 ? special_input(Format::f32, random)
                                : std::bit_cast<std::uint32_t>(fresh_option(random));
  const std::array<std::uint64_t, 4> codes = {random.below(3), 0xFF - random.below(3),
                                              0x7E + random.below(3), random.below(0x100)};
  const std::uint64_t bits = format.family == BlockFamily::hif4 ? random.next() << 8 : 0;
  return static_cast<std::uint32_t>(any_of_these(codes, random) | bits);
}

void fill_for_a_dequantizer(FuzzedBlocks& call, Random& random) {
  call.scales.resize(1 + random.below(4));
  for (std::uint32_t& scale : call.scales) scale = fresh_scale(call.cell.format, random);
  call.elements.resize(1 + random.below(kMostMutatedLanes));
  for (std::uint8_t& element : call.elements)
    element = random.next() & code_mask(call.cell.format.element);
}

}  // namespace

void mutate_call(FuzzedBlocks& call, const FuzzedBlockCells& cells,
                 std::span<const std::uint32_t> compared, Random& random) {
  if (!compared.empty() && random.below(5) == 0)
    return plant_constant(call, any_of_these(compared, random), random);
  const std::uint64_t kind = random.below(8);
  if (kind == 0) return reshape(call, random);
  if (kind == 1) {
    call = {cells.has_unlisted() && random.below(4) != 0 ? cells.nearest(fresh_block_cell(random))
                                                         : any_of_these(cells.listed(), random)};
    if (random.below(2) == 0) reshape(call, random);
    if (call.cell.has_inputs()) return fill_with_boundaries(call, 0, random);
  }
  if (call.cell.has_inputs()) return mutate_inputs(call, random);
  if (kind < 5) return fill_for_a_dequantizer(call, random);
  call.scales[random.below(call.scales.size())] = fresh_scale(call.cell.format, random);
}

}  // namespace castcheck
