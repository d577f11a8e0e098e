#include "harness/fuzzing/decode_blocks.h"

#include <bit>

#include "model/standard.h"

namespace castcheck {
namespace {

// Stored bytes index these lists, so they are frozen.
constexpr std::array kSpelledWideFormats = {Format::f32, Format::f16, Format::bf16};
constexpr std::array kSpelledMxElements = {Format::e4m3fn, Format::e5m2, Format::e3m2, Format::e2m3,
                                           Format::e2m1,   Format::e1m2, Format::i8};
constexpr std::size_t kSpelledFamilies = 4;
constexpr std::size_t kSpelledOperations = 3;
constexpr std::size_t kSpelledRules = 4;
constexpr std::size_t kSpelledRounds = 6;

// The bits of the byte of options. The two above them hold the ScaleSource.
constexpr std::uint8_t kPackedBit = 1;
constexpr std::uint8_t kLeastBit = 2;
constexpr std::uint8_t kLimitBit = 4;
constexpr std::uint8_t kZeroFirstBit = 8;
constexpr std::uint8_t kAscendBit = 16;
constexpr int kSourceShift = 5;

constexpr std::uint32_t kF32Magnitude = 0x7FFFFFFF;
constexpr std::uint32_t kF32ExponentField = 0x7F800000;

// The standard ones, in their order.
const std::vector<Format>& spelled_scaled_elements() {
  static const std::vector<Format> elements = [] {
    std::vector<Format> narrow;
    for (const FormatInfo& row : kStandardFormats) {
      if (row.bits <= 8 && row.format != Format::e8m0 && row.format != Format::boolean)
        narrow.push_back(row.format);
    }
    return narrow;
  }();
  return elements;
}

// Every length below 220, and then those on and beside the powers of two from 2^8 to 2^19.
std::uint32_t length_of_byte(std::uint8_t byte) {
  constexpr std::uint32_t kPlain = 220;
  return byte < kPlain ? byte : (256U << (byte - kPlain) / 3) + (byte - kPlain) % 3 - 1;
}

std::uint8_t byte_of_length(std::uint32_t length) {
  std::uint8_t byte = 0xFF;
  while (byte > 0 && length_of_byte(byte) != length) --byte;
  return byte;
}

// Finite, and not negative.
float choose_option(ByteChoices& choose) {
  return std::bit_cast<float>(
      static_cast<std::uint32_t>((choose(UINT32_MAX) & kF32Magnitude) % kF32ExponentField));
}

template <class List>
std::size_t place_in(const List& list, Format format) {
  return std::find(list.begin(), list.end(), format) - list.begin();
}

// All that the bytes say of a format, before its family takes what it uses.
struct SpelledFormat {
  std::size_t element;
  std::size_t rule_and_round;
  std::size_t options;
  std::int32_t zero_point;
  std::uint32_t columns;
  std::uint32_t rows;
  float least;
  float limit;
  float scale;

  explicit SpelledFormat(ByteChoices& choose)
      : element(choose(0xFF)),
        rule_and_round(choose(kSpelledRules * kSpelledRounds - 1)),
        options(choose(0xFF)),
        zero_point(static_cast<std::int32_t>(choose(0xFF))),
        columns(length_of_byte(choose(0xFF))),
        rows(length_of_byte(choose(0xFF))),
        least(choose_option(choose)),
        limit(choose_option(choose)),
        scale(choose_option(choose)) {
    if (!has(kLeastBit)) least = 0;
    if (!has(kLimitBit)) limit = 0;
  }

  bool has(std::uint8_t bit) const { return (options & bit) != 0; }
  ScaleSource source() const { return static_cast<ScaleSource>((options >> kSourceShift) % 4 % 3); }

  BlockFormat mx() const {
    const auto rule = static_cast<ScaleRule>(rule_and_round % kSpelledRules);
    return {.element = kSpelledMxElements[element % kSpelledMxElements.size()],
            .columns = columns == 0 ? 32 : columns,
            .round = static_cast<Round>(rule_and_round / kSpelledRules),
            .rule = rule,
            .least = least,
            .limit = rule == ScaleRule::rceil ? limit : 0};
  }

  BlockFormat nvfp4() const {
    const float positive = scale > 0 ? scale : 1;
    return {.family = BlockFamily::nvfp4,
            .element = Format::e2m1,
            .columns = 16,
            .least = least,
            .source = source(),
            .scale = source() == ScaleSource::derived ? 0 : positive};
  }

  BlockFormat scaled() const {
    const std::vector<Format>& elements = spelled_scaled_elements();
    BlockFormat format{.family = BlockFamily::scaled,
                       .element = elements[element % elements.size()],
                       .columns = columns,
                       .rows = columns == 0 ? std::min(rows, 1U) : std::max(rows, 1U)};
    if (source() == ScaleSource::derived) {
      format.least = least;
    } else {
      format.source = ScaleSource::given;
      format.scale = scale > 0 ? scale : 1;
    }
    if (!is_integer(format.element)) return format;
    const std::int32_t codes = 1 << info(format.element).bits;
    format.zero_point = zero_point % codes;
    if (is_signed_integer(format.element) && format.zero_point >= codes / 2)
      format.zero_point -= codes;
    format.zero_first = has(kZeroFirstBit);
    return format;
  }

  BlockFormat of(BlockFamily family) const {
    if (family == BlockFamily::mx) return mx();
    if (family == BlockFamily::nvfp4) return nvfp4();
    if (family == BlockFamily::scaled) return scaled();
    return {.family = BlockFamily::hif4,
            .element = Format::hif4,
            .columns = 64,
            .recipe = has(kAscendBit) ? Hif4Recipe::ascend : Hif4Recipe::reference};
  }
};

// A declared dequantizer gets no f32 scale that a quantizer could not have given it.
std::uint32_t usable_scale(const BlockFormat& format, std::uint32_t code, bool takes_any) {
  if (has_given_scale(format)) return std::bit_cast<std::uint32_t>(format.scale);
  if (format.family != BlockFamily::scaled || takes_any) return code;
  constexpr std::uint32_t kNan = 0x7FC00000;
  return (code & kF32Magnitude) >= kF32ExponentField ? kNan : code & kF32Magnitude;
}

std::uint64_t all_bits_of(std::size_t bytes) { return ~std::uint64_t{0} >> (64 - 8 * bytes); }

// Few bytes make a long call, since the reference takes its time over each lane.
TensorShape shape_of_bytes(const FuzzedBlocks& call) {
  constexpr std::array<std::size_t, 4> kLongRows = {256, 257, 1023, 2080};
  constexpr std::array<std::size_t, 4> kManyRows = {9, 16, 33, 129};
  constexpr std::uint8_t kFirstRare = 252;
  constexpr std::size_t kMostElements = 2200;
  constexpr std::size_t kUsualElements = 260;
  const std::size_t one_block = call.cell.format.columns > 0 ? call.cell.format.columns : 32;
  const std::size_t columns = call.width == 0           ? std::min(one_block, kMostElements)
                              : call.width < kFirstRare ? call.width
                                                        : kLongRows[call.width - kFirstRare];
  const bool is_tall = call.height >= kFirstRare;
  const std::size_t rows = is_tall             ? kManyRows[call.height - kFirstRare]
                           : call.height < 128 ? 1
                                               : 2 + call.height % 4;
  return {columns,
          std::clamp<std::size_t>((is_tall ? kMostElements : kUsualElements) / columns, 1, rows)};
}

TensorShape fuzzed_shape(const FuzzedBlocks& call) {
  const BlockFormat& format = call.cell.format;
  TensorShape shape = shape_of_bytes(call);
  const bool is_whole = call.cell.whole_blocks && format.columns > 0;
  if (is_whole) {
    const auto fitted = [](std::size_t length, std::size_t side) {
      return std::max(length / side * side, side);
    };
    shape = {fitted(shape.columns, format.columns), fitted(shape.rows, format.rows)};
  }
  // All that can still be amiss is a packed row of odd length.
  if (!takes_shape(call.cell, shape)) shape.columns += is_whole ? format.columns : 1;
  return shape;
}

template <class Code>
std::vector<Code> at_most(const std::vector<Code>& codes, std::size_t count) {
  return {codes.data(), codes.data() + std::min(codes.size(), count)};
}

}  // namespace

BlockCell choose_block_cell(ByteChoices& choose) {
  const auto family = static_cast<BlockFamily>(choose(kSpelledFamilies - 1));
  BlockCell cell{static_cast<BlockOperation>(choose(kSpelledOperations - 1))};
  const std::size_t wides = kSpelledWideFormats.size();
  const std::size_t wide = choose(wides * wides - 1);
  const SpelledFormat spelled(choose);
  cell.format = spelled.of(family);
  if (cell.has_inputs()) {
    cell.from = family == BlockFamily::hif4 ? Format::bf16 : kSpelledWideFormats[wide % wides];
  } else if (derives_tensor_scale(cell.format)) {
    cell.format.source = ScaleSource::given;
    cell.format.scale = 1;
  }
  if (cell.has_values()) cell.to = kSpelledWideFormats[wide / wides];
  if (spelled.has(kPackedBit) && info(cell.format.element).bits == 4 &&
      cell.operation != BlockOperation::fake_quantize)
    cell.packing = Packing::nibbles;
  return cell;
}

std::optional<Bytes> spelling_of(const BlockCell& cell) {
  const BlockFormat& format = cell.format;
  const auto bit_if = [](bool holds, std::uint8_t bit) { return holds ? bit : 0; };
  Bytes bytes;
  put_choice(bytes, format.family);
  put_choice(bytes, cell.operation);
  put_choice(bytes, place_in(kSpelledWideFormats, cell.from) +
                        kSpelledWideFormats.size() * place_in(kSpelledWideFormats, cell.to));
  put_choice(bytes, format.family == BlockFamily::mx
                        ? place_in(kSpelledMxElements, format.element)
                        : place_in(spelled_scaled_elements(), format.element));
  put_choice(bytes, static_cast<std::size_t>(format.rule) +
                        kSpelledRules * static_cast<std::size_t>(format.round));
  put_choice(bytes, bit_if(cell.packing == Packing::nibbles, kPackedBit) |
                        bit_if(format.least > 0, kLeastBit) | bit_if(format.limit > 0, kLimitBit) |
                        bit_if(format.zero_first, kZeroFirstBit) |
                        bit_if(format.recipe == Hif4Recipe::ascend, kAscendBit) |
                        static_cast<int>(format.source) << kSourceShift);
  put_choice(bytes, format.zero_point);
  put_choice(bytes, byte_of_length(format.columns));
  put_choice(bytes, byte_of_length(format.rows));
  for (const float option : {format.least, format.limit, format.scale})
    put_choice(bytes, std::bit_cast<std::uint32_t>(option), 4);
  ByteChoices choose(bytes);
  if (!choose_block_cell(choose).does_the_same_as(cell)) return std::nullopt;
  return bytes;
}

FuzzedBlocks decode_blocks(FuzzBytes bytes, const FuzzedBlockCells& cells) {
  ByteChoices choose(bytes);
  FuzzedBlocks call{has_mark(bytes, kKeyMark) ? cells.with_key(choose_key(choose))
                                              : cells.nearest(choose_block_cell(choose))};
  call.width = choose(0xFF);
  call.height = choose(0xFF);
  call.placement = choose(0xFF);
  const BlockFormat& format = call.cell.format;
  if (call.cell.has_inputs()) {
    do {
      call.inputs.push_back(choose(all_bits_of(element_size(call.cell.from))));
    } while (!choose.exhausted());
    return call;
  }
  call.scales.resize(1 + choose(kMostFuzzedScales - 1));
  for (std::uint32_t& scale : call.scales)
    scale = usable_scale(format, choose(all_bits_of(scale_size(format))), cells.has_unlisted());
  do {
    call.elements.push_back(choose(0xFF) & code_mask(format.element));
  } while (!choose.exhausted());
  return call;
}

Bytes encode_blocks(const FuzzedBlocks& call) {
  Bytes bytes = spelling_of(call.cell).value_or(Bytes{});
  if (bytes.empty()) put_key(bytes, fuzz_key(call.cell));
  for (const std::uint8_t byte : {call.width, call.height, call.placement}) put_choice(bytes, byte);
  for (const std::uint32_t input : call.inputs)
    put_choice(bytes, input, element_size(call.cell.from));
  if (call.cell.has_inputs()) return bytes;
  put_choice(bytes, call.scales.size() - 1);
  for (const std::uint32_t scale : call.scales)
    put_choice(bytes, scale, scale_size(call.cell.format));
  for (const std::uint8_t element : call.elements) put_choice(bytes, element);
  return bytes;
}

bool names_another_cell(FuzzBytes bytes, const FuzzedBlockCells& cells) {
  ByteChoices choose(bytes);
  return has_mark(bytes, kKeyMark) && !cells.has_key(choose_key(choose));
}

BlockCase case_of(const FuzzedBlocks& call) {
  const TensorShape shape = fuzzed_shape(call);
  BlockCase saved{call.cell,
                  {shape, at_most(call.inputs, shape.count()),
                   at_most(call.scales, scale_shape(call.cell.format, shape).count()),
                   at_most(call.elements, shape.count())}};
  constexpr std::uint8_t kFirstAtTheEnd = 128;
  constexpr std::uint8_t kFirstAtTheStart = 224;
  constexpr std::uint8_t kOffsets = 64;
  static_assert(kOffsets <= kOffsetLimit);
  if (call.placement < kFirstAtTheEnd) {
    saved.offset = call.placement % kOffsets;
  } else {
    saved.edge = call.placement < kFirstAtTheStart ? Edge::end : Edge::start;
  }
  return saved;
}

FuzzedBlocks harmless_blocks(const BlockCell& cell) {
  const auto one_in = [](Format format) -> std::uint32_t {
    return info(format).bias << info(format).mantissa_bits;
  };
  if (cell.has_inputs()) return {.cell = cell, .inputs = {one_in(cell.from)}};
  constexpr std::uint32_t kHif4One = 0xC0;
  const std::uint32_t scale =
      cell.format.family == BlockFamily::hif4 ? kHif4One : one_in(scale_format(cell.format));
  return {.cell = cell, .scales = {usable_scale(cell.format, scale, false)}, .elements = {1}};
}

}  // namespace castcheck
