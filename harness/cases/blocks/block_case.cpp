#include "harness/cases/blocks/block_case.h"

#include <fmt/format.h>

#include "harness/cases/case.h"
#include "harness/text/toml_lines.h"
#include "harness/text/toml_table.h"

namespace castcheck {
namespace {

template <class Code>
std::vector<Code> cycled(const std::vector<Code>& period, std::size_t count) {
  std::vector<Code> all;
  all.reserve(period.empty() ? 0 : count);
  while (!period.empty() && all.size() < count)
    all.insert(all.end(), period.begin(),
               period.begin() + std::min(period.size(), count - all.size()));
  return all;
}

template <class Code>
std::string codes_line(std::string_view key, Format format, const std::vector<Code>& codes) {
  SavedCall runs{{format}};
  for (const Code code : codes) {
    if (runs.inputs.empty() || runs.inputs.back() != code) {
      runs.inputs.push_back(code);
      runs.repeats.push_back(0);
    }
    ++runs.repeats.back();
  }
  return toml_line(key, element_words(runs));
}

template <class Code>
std::vector<Code> read_block_codes(const TomlTable& table, std::string_view key, Format format,
                                   std::size_t most) {
  SavedCall runs{{format}};
  try {
    read_element_words(runs, table.texts(key));
  } catch (const std::invalid_argument& cause) {
    throw table.error(key, cause.what());
  }
  const std::vector<std::uint64_t> codes = runs.period();
  if (codes.size() > most || codes.empty() != (most == 0)) {
    throw table.error(key, most == 0 ? fmt::format("this operation takes no `{}`", key)
                                     : fmt::format("`{}` must hold from 1 to {} codes", key, most));
  }
  return {codes.begin(), codes.end()};
}

}  // namespace

BlockCodes BlockCase::question() const {
  const TensorShape shape = period.shape;
  return {shape, cycled(period.inputs, shape.count()),
          cycled(period.scales, scale_shape(cell.format, shape).count()),
          cycled(period.elements, shape.count())};
}

bool takes_shape(const BlockCell& cell, TensorShape shape) {
  const BlockFormat& format = cell.format;
  const bool is_odd = cell.packing == Packing::nibbles && shape.columns % 2 == 1;
  if (!cell.whole_blocks) return !is_odd || shape.rows == 1;
  return !is_odd && (format.columns == 0 ||
                     (shape.columns % format.columns == 0 && shape.rows % format.rows == 0));
}

std::string block_case_text(const BlockCase& saved) {
  const BlockCodes& codes = saved.period;
  std::string text =
      fmt::format("version = {}\n", kCaseVersion) + toml_line("block", name(saved.cell));
  if (!saved.variant.empty()) text += toml_line("variant", saved.variant);
  text += fmt::format("rows = {}\ncolumns = {}\n", codes.shape.rows, codes.shape.columns);
  if (saved.offset > 0) text += fmt::format("offset = {}\n", saved.offset);
  if (saved.edge != Edge::none) text += toml_line("edge", std::string(name(saved.edge)));
  return text + codes_line("inputs", saved.cell.from, codes.inputs) +
         codes_line("scales", scale_format(saved.cell.format), codes.scales) +
         codes_line("elements", saved.cell.format.element, codes.elements);
}

BlockCase parse_block_case(std::string_view text) {
  constexpr std::array<std::string_view, 10> kKeys = {"version", "block",   "variant", "rows",
                                                      "columns", "offset",  "edge",    "inputs",
                                                      "scales",  "elements"};
  const toml::table root = parse_toml(text, kCaseVersion);
  const TomlTable table(root, kKeys);
  BlockCase saved{table.one("block", parse_block_cell)};
  const BlockCell& cell = saved.cell;
  BlockCodes& codes = saved.period;
  codes.shape = {table.number("columns", kLongestSavedCall),
                 table.has("rows") ? table.number("rows", kLongestSavedCall) : 1};
  const std::size_t count = codes.shape.count();
  if (count == 0 || count > kLongestSavedCall) {
    throw table.error(
        "columns", fmt::format("`rows` times `columns` must be from 1 to {}", kLongestSavedCall));
  }
  const std::size_t scales = scale_shape(cell.format, codes.shape).count();
  const bool quantizes = cell.has_inputs();
  codes.inputs = read_block_codes<std::uint32_t>(table, "inputs", cell.from, quantizes ? count : 0);
  codes.scales = read_block_codes<std::uint32_t>(table, "scales", scale_format(cell.format),
                                                 quantizes ? 0 : scales);
  codes.elements =
      read_block_codes<std::uint8_t>(table, "elements", cell.format.element, quantizes ? 0 : count);
  saved.offset = table.number("offset", kOffsetLimit - 1);
  if (table.has("edge")) saved.edge = table.one("edge", parse_edge);
  if (table.has("variant")) saved.variant = table.text("variant");
  return saved;
}

}  // namespace castcheck
