// The lines of a greeting that declare block cells, and the call that settles an `or-fake`.
#include <array>
#include <bit>
#include <cmath>
#include <sstream>

#include "castcheck/reference.h"
#include "harness/cases/blocks/shapes.h"
#include "harness/targets/process/blocks.h"
#include "harness/targets/process/values.h"
#include "model/elements.h"
#include "model/names.h"
#include "model/text.h"

namespace castcheck::protocol {
namespace {

constexpr std::size_t kMostBlockCells = 1024;
// By operation.
constexpr std::array<std::string_view, 3> kBlockLineForms = {
    "quantize FROM BLOCK", "dequantize BLOCK TO", "fake-quantize FROM BLOCK TO"};

std::string_view first_word(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t\r"));
}

template <class Parse>
auto read_block_field(std::istream& words, BlockOperation operation, Parse parse) {
  std::string word;
  if (!(words >> word) || word == "*") {
    throw std::invalid_argument("expected " +
                                std::string(kBlockLineForms[static_cast<std::size_t>(operation)]) +
                                ", each a name or a list of names");
  }
  std::vector<decltype(parse(""))> chosen;
  std::istringstream names(word);
  for (std::string one; std::getline(names, one, ',');) chosen.push_back(parse(one));
  return chosen;
}

bool is_value_format(Format format) {
  return format == Format::f32 || format == Format::f16 || format == Format::bf16;
}

// A size that the format neither flushes nor clamps.
double ordinary_size(const BlockFormat& format) {
  if (format.source == ScaleSource::derived || format.scale == 0) return 1;
  return format.source == ScaleSource::inverse ? 1.0 / format.scale : format.scale;
}

bool all_fit(const BlockReply::List& values, Format to) {
  const std::size_t size = element_size(*values.format);
  ExactCoder coder(*values.format, to);
  for (std::size_t i = 0; i < values.bytes.size() / size; ++i) {
    if (!coder.code_of(load_element(values.bytes.data(), size, i))) return false;
  }
  return true;
}

}  // namespace

bool declares_blocks(std::string_view line) {
  return std::any_of(kBlockLineForms.begin(), kBlockLineForms.end(),
                     [&](std::string_view form) { return first_word(form) == first_word(line); });
}

void declare_blocks(const std::string& line, std::uint32_t declaration, BlockOffers& offers) {
  constexpr std::array<std::string_view, 4> kOptions = {"packed", "whole-blocks", "widen",
                                                        "or-fake"};
  BlockCell cell{parse_block_operation(first_word(line))};
  std::istringstream words(line.substr(first_word(line).size()));
  const auto wide_formats = [&](bool has_them) {
    return has_them ? read_block_field(words, cell.operation, parse_format)
                    : std::vector{Format::f32};
  };
  const std::vector<Format> sources = wide_formats(cell.has_inputs());
  const std::vector<BlockFormat> formats =
      read_block_field(words, cell.operation, parse_block_format);
  const std::vector<Format> results = wide_formats(cell.has_values());
  std::array<bool, kOptions.size()> chosen{};
  for (std::string word; words >> word;) chosen[parse_choice("option", word, kOptions)] = true;
  const auto [packed, whole_blocks, widen, or_fake] = chosen;
  if (or_fake && cell.has_values()) throw std::invalid_argument("or-fake is only for quantize");
  if (packed && widen && !cell.has_inputs())
    throw std::invalid_argument("packed elements are codes, so they cannot be taken as values");
  if (sources.size() * formats.size() * results.size() + offers.size() > kMostBlockCells)
    throw std::invalid_argument("a target may declare up to 1,024 block cells");

  cell.packing = packed ? Packing::nibbles : Packing::bytes;
  cell.whole_blocks = whole_blocks;
  const BlockOffer offer{declaration, widen};
  for (std::size_t i = 0; i < formats.size() * sources.size() * results.size(); ++i) {
    cell.to = results[i % results.size()];
    cell.from = sources[i / results.size() % sources.size()];
    cell.format = formats[i / results.size() / sources.size()];
    if (or_fake) {
      require_exists(cell);
      offers.unsettled.emplace_back(cell, offer);
    } else {
      offers.settled.add(cell, offer);
    }
  }
}

BlockCell settled_cell(const BlockCell& declared, const BlockOffer& offer,
                       const std::function<BlockReply(const BlockCall&)>& ask) try {
  const BlockFormat& format = declared.format;
  const TensorShape shape = usual_block(format);
  // The first input is one step from the zero point. The rest are no round numbers.
  const double step = format.zero_point > 0 ? -1 : 1;
  std::vector<std::uint64_t> codes(shape.count());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const double x = step * ordinary_size(format) * (1 - 0.1873 * static_cast<double>(i % 13));
    codes[i] =
        reference::convert({Format::f64, declared.from}, std::bit_cast<std::uint64_t>(x)).bits;
  }
  const Bytes inputs = to_bytes(declared.from, codes);
  const BlockReply reply = ask({.cell = declared, .shape = shape, .input = inputs.data()});
  if (reply.error) return declared;

  BlockCell cell = declared;
  const Format given = *reply.lanes.format;
  if (reply.lanes.packing == Packing::nibbles) cell.packing = Packing::nibbles;
  if (reply.scales.format || !(is_value_format(given) || given == Format::f64)) return cell;
  if (has_given_scale(format)) {
    const std::uint64_t code = load_element(reply.lanes.bytes.data(), element_size(given), 0);
    const auto first = std::bit_cast<double>(reference::convert({given, Format::f64}, code).bits);
    if (std::abs(first - step - format.zero_point) < std::abs(first - step * format.scale))
      return cell;
  }
  cell.operation = BlockOperation::fake_quantize;
  cell.packing = Packing::bytes;
  // A function that gets bf16 as f32 may also return it so.
  const bool is_widened_source =
      offer.widen && given == widened(cell.from) && all_fit(reply.lanes, cell.from);
  cell.to = is_widened_source ? cell.from : is_value_format(given) ? given : Format::f32;
  return cell;
} catch (const TargetFailure&) {
  return declared;
}

}  // namespace castcheck::protocol
