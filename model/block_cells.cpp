#include "model/block_cells.h"

#include <array>

#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 3> kBlockOperationNames = {"quantize", "dequantize",
                                                                  "fake-quantize"};
// By packing, plus 2 for whole blocks.
constexpr std::array<std::string_view, 4> kWaysOfCalling = {"", " (packed)", " (whole blocks)",
                                                            " (packed, whole blocks)"};

template <class T>
bool is_allowed(const std::vector<T>& list, const T& item) {
  return list.empty() || std::find(list.begin(), list.end(), item) != list.end();
}

}  // namespace

void require_exists(const BlockCell& cell) {
  if (cell.operation > BlockOperation::fake_quantize)
    throw std::invalid_argument("the operation on blocks is unknown");
  if (cell.has_inputs()) require_quantizes(cell.from, cell.format, cell.packing);
  if (cell.operation == BlockOperation::dequantize)
    require_dequantizes(cell.to, cell.format, cell.packing);
  if (cell.operation == BlockOperation::fake_quantize) {
    if (cell.to != Format::f32 && cell.to != Format::f16 && cell.to != Format::bf16)
      throw std::invalid_argument("fake quantization gives f32, f16 or bf16");
    if (cell.packing != Packing::bytes)
      throw std::invalid_argument("fake quantization has no elements to pack");
  }
  if ((!cell.has_inputs() && cell.from != Format::f32) ||
      (!cell.has_values() && cell.to != Format::f32))
    throw std::invalid_argument(std::string(name(cell.operation)) + " has only one wide format");
}

std::string_view name(BlockOperation operation) {
  return kBlockOperationNames.at(static_cast<std::size_t>(operation));
}

BlockOperation parse_block_operation(std::string_view text) {
  return static_cast<BlockOperation>(parse_choice("operation", text, kBlockOperationNames));
}

std::string name(const BlockCell& cell) {
  std::string text = std::string(name(cell.operation)) + ' ';
  if (cell.has_inputs()) (text += name(cell.from)) += " -> ";
  text += name(cell.format);
  if (cell.has_values()) (text += " -> ") += name(cell.to);
  return text += kWaysOfCalling[static_cast<int>(cell.packing) + (cell.whole_blocks ? 2 : 0)];
}

BlockCell parse_block_cell(std::string_view text) {
  const std::string_view head = text.substr(0, text.find(" ("));
  const auto way =
      std::find(kWaysOfCalling.begin(), kWaysOfCalling.end(), text.substr(head.size()));
  const std::vector<std::string_view> words = words_of(head);
  BlockCell cell{parse_block_operation(words.empty() ? "" : words[0])};
  const std::size_t length = cell.operation == BlockOperation::fake_quantize ? 6 : 4;
  if (way == kWaysOfCalling.end() || words.size() != length || words[2] != "->" ||
      words[length - 2] != "->") {
    throw std::invalid_argument(in_quotes(text) +
                                " is not written as in \"quantize f32 -> mx:e2m1 (packed)\"");
  }
  if (cell.has_inputs()) cell.from = parse_format(words[1]);
  cell.format = parse_block_format(words[cell.has_inputs() ? 3 : 1]);
  if (cell.has_values()) cell.to = parse_format(words.back());
  cell.packing = static_cast<Packing>((way - kWaysOfCalling.begin()) % 2);
  cell.whole_blocks = way - kWaysOfCalling.begin() >= 2;
  require_exists(cell);
  return cell;
}

std::string command_line_flags(const BlockCell& cell) {
  std::string flags;
  if (cell.has_inputs()) flags.append("--from ").append(name(cell.from)) += ' ';
  if (cell.has_values()) flags.append("--to ").append(name(cell.to)) += ' ';
  return flags + "--block " + shell_quoted(name(cell.format));
}

bool BlockFilter::admits(const BlockCell& cell) const {
  const bool from_fits =
      cell.has_inputs() ? is_allowed(from, cell.from) : from.empty() || !to.empty();
  const bool to_fits = cell.has_values() ? is_allowed(to, cell.to) : to.empty() || !from.empty();
  return from_fits && to_fits && is_allowed(formats, cell.format);
}

void pack_elements(const std::uint8_t* elements, std::size_t count, Packing packing,
                   std::uint8_t* bytes) {
  if (packing == Packing::bytes) {
    std::copy_n(elements, count, bytes);
    return;
  }
  for (std::size_t i = 0; i < count; i += 2)
    bytes[i / 2] = (elements[i] & 0xF) | (i + 1 < count ? elements[i + 1] << 4 : 0);
}

void unpack_elements(const std::uint8_t* bytes, std::size_t count, Packing packing,
                     std::uint8_t* elements) {
  if (packing == Packing::bytes) {
    std::copy_n(bytes, count, elements);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) elements[i] = bytes[i / 2] >> (4 * (i % 2)) & 0xF;
}

}  // namespace castcheck
