#include <algorithm>

#include "model/device_names.h"
#include "reference/device/operations.h"

namespace castcheck::reference {
namespace {

std::optional<std::string> refuse_astype(const Astype& op, const Path* path) {
  if (path == nullptr || (op.round && !path->has(*op.round))) {
    return missing_path_text("astype", astype_paths(), op.from, op.to,
                             op.round.value_or(DeviceRound::rint));
  }
  const std::string pair = pair_text("astype", op.from, op.to);
  if (op.saturate.value_or(false) && !path->takes_saturate) {
    return pair + " takes no saturate argument; leave it out";
  }
  const int ratio = std::max(info(op.from).bits, info(op.to).bits) /
                    std::min(info(op.from).bits, info(op.to).bits);
  if (op.layout < 0 || op.layout >= ratio) {
    return pair + " has no layout " + std::to_string(op.layout) + "; it has 0" +
           (ratio > 1 ? " to " + std::to_string(ratio - 1) : " only");
  }
  if (op.merge != MergeMode::zeroing) return "astype has no MERGING mode; use ZEROING";
  if (op.source.size() != register_elements(op.from)) {
    return "a register holds " + std::to_string(register_elements(op.from)) + " elements of " +
           std::string(name(op.from)) + ", not " + std::to_string(op.source.size());
  }
  return std::nullopt;
}

// The element of the narrow side that goes with element i of the wide side.
std::size_t narrow_index(std::size_t i, int wide_bits, int narrow_bits, int layout) {
  if (narrow_bits == 4) return 2 * (4 * (i / 2) + layout) + i % 2;
  return i * (wide_bits / narrow_bits) + layout;
}

// The two paths of e8m0 only move bits. The vendor's prose says otherwise of infinity and of 00.
Result astype_element(const Conversion& cell, std::uint64_t input) {
  if (cell.to == Format::e8m0) return {.bits = input / 128 % 256, .open = input % 0x8000 == 0x7F80};
  if (cell.from != Format::e8m0) return convert(cell, input);
  const std::uint64_t code = input % 256;
  return {.bits = code == 0xFF ? 0x7FC0 : code * 128, .open = code == 0};
}

}  // namespace

Outcome astype(Core& core, const Astype& op) {
  const Path* const path = find_path(astype_paths(), op.from, op.to);
  if (const auto refusal = refuse_astype(op, path)) return refused(*refusal);
  const DeviceRound round = op.round.value_or(path->modes[0]);
  const Conversion cell =
      choose_saturation(core.ctrl, op.from, op.to, round, op.saturate).conversion;

  const int from_bits = info(op.from).bits;
  const int to_bits = info(op.to).bits;
  const bool narrowing = from_bits > to_bits;
  Outcome outcome = zeros(op.to, {register_elements(op.to)}, register_elements(op.to));
  for (std::size_t i = 0; i < register_elements(narrowing ? op.from : op.to); ++i) {
    const std::size_t narrow =
        narrow_index(i, std::max(from_bits, to_bits), std::min(from_bits, to_bits), op.layout);
    const std::size_t source = narrowing ? i : narrow;
    const std::size_t selector = to_bits == 4 ? source - source % 2 : source;
    if (!op.mask[selector * from_bits / 8]) continue;
    store_result(core, astype_element(cell, op.source[source]), outcome, narrowing ? narrow : i);
  }
  if (op.from == Format::e8m0 || op.to == Format::e8m0)
    outcome.why_open = "the vendor's code and its prose disagree";
  if (op.saturate && !path->takes_saturate) {
    outcome.disputes.push_back(
        {"the documents give " + pair_text("astype", op.from, op.to) + " no saturate argument"});
  }
  return outcome;
}

}  // namespace castcheck::reference
