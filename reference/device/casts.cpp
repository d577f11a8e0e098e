#include <algorithm>
#include <numeric>

#include "castcheck/reference.h"
#include "model/device_names.h"
#include "model/paths.h"
#include "reference/device/operations.h"

namespace castcheck::reference {
namespace {

using Refusal = std::optional<std::string>;
using Shape = std::vector<std::size_t>;

std::string pair_text(const char* instruction, Format from, Format to) {
  return std::string(instruction) + ' ' + std::string(name(from)) + " -> " + std::string(name(to));
}

Refusal refuse_path(const char* instruction, std::span<const Path> paths, Format from, Format to,
                    std::optional<DeviceRound> round) {
  const Path* const path = find_path(paths, from, to);
  if (path == nullptr) {
    return "there is no " + pair_text(instruction, from, to) + "; " +
           describe_paths_from(paths, from);
  }
  if (round && std::count(path->modes.begin(), path->modes.end(), *round) == 0) {
    return pair_text(instruction, from, to) + " has no mode " + std::string(name(*round)) +
           "; it has " + describe_modes(*path);
  }
  return std::nullopt;
}

Outcome zeros(Format format, const Shape& shape, std::size_t count) {
  return {.result = {format, shape, std::vector<std::uint64_t>(count)},
          .open = std::vector<bool>(count)};
}

void convert_element(Core& core, const Conversion& cell, std::uint64_t input, Outcome& outcome,
                     std::size_t at) {
  const Result result = convert(cell, input);
  outcome.result.codes[at] = result.bits;
  outcome.open[at] = result.open;
  if ((result.flags & kOverflow) != 0) {
    core.status = std::max(core.status, result.open ? Status::set_by_open_result : Status::set);
  }
}

Refusal refuse_astype(const Astype& op) {
  if (Refusal refusal = refuse_path("astype", astype_paths(), op.from, op.to, op.round)) {
    return refusal;
  }
  const std::string pair = pair_text("astype", op.from, op.to);
  if (op.saturate && !find_path(astype_paths(), op.from, op.to)->takes_saturate) {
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

bool are_distinct_dimensions(const Shape& dimensions, std::size_t rank) {
  return std::all_of(dimensions.begin(), dimensions.end(), [&](std::size_t dimension) {
    return dimension < rank && std::count(dimensions.begin(), dimensions.end(), dimension) == 1;
  });
}

Refusal refuse_shapes(const Vcast& op) {
  const Shape& source = op.source.shape;
  const std::size_t rank = source.size();
  if (rank < 1 || rank > 2) return "vcast takes rank 1 or 2, not " + std::to_string(rank);
  if (op.shape.size() != rank) return "vcast's source and result must have the same rank";
  if (!element_count(source) || !element_count(op.shape)) {
    return "the model holds tensors of up to " + std::to_string(kLargestTensor) + " elements";
  }
  if (element_count(source) != op.source.codes.size()) {
    return "the source's shape needs " + std::to_string(*element_count(source)) +
           " elements, not " + std::to_string(op.source.codes.size());
  }
  if (!op.broadcast.empty() && !op.transpose.empty()) {
    return "vcast takes broadcast or transpose, not both";
  }
  if (!are_distinct_dimensions(op.broadcast, rank)) {
    return "broadcast must list dimensions below " + std::to_string(rank) + ", each once";
  }
  if (!op.transpose.empty() &&
      (op.transpose.size() != rank || !are_distinct_dimensions(op.transpose, rank))) {
    return "transpose must list every dimension below " + std::to_string(rank) + " once";
  }
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t size = source[op.transpose.empty() ? i : op.transpose[i]];
    if (std::count(op.broadcast.begin(), op.broadcast.end(), i) > 0) {
      if (size != 1) return "only a source dimension of size 1 can be broadcast";
    } else if (op.shape[i] != size) {
      return "dimension " + std::to_string(i) + " of the result must have size " +
             std::to_string(size) + ", not " + std::to_string(op.shape[i]);
    }
  }
  return std::nullopt;
}

Refusal refuse_vcast(const Vcast& op) {
  const Format from = op.source.format;
  if (op.saturate) return "vcast takes no saturate argument; CTRL decides";
  if (op.round == DeviceRound::hybrid) return "vcast has no mode hybrid; only astype has";
  if (op.unsigned_mode && op.cast != CastKind::cast_signed) {
    return "unsigned_mode goes only with cast_signed, not " + std::string(name(op.cast));
  }
  if (op.unsigned_mode && !(is_integer(from) && is_integer(op.to))) {
    return "unsigned_mode is only for paths from an integer to an integer";
  }
  if (op.cast != CastKind::bitcast) {
    if (Refusal refusal = refuse_path("vcast", vcast_paths(), from, op.to, op.round))
      return refusal;
  } else if (info(from).bits != info(op.to).bits) {
    return pair_text("bitcast", from, op.to) + " changes the width; it needs equal widths";
  }
  return refuse_shapes(op);
}

Format as_unsigned(Format format) {
  switch (format) {
    case Format::i4: return Format::u4;
    case Format::i8: return Format::u8;
    case Format::i16: return Format::u16;
    case Format::i32: return Format::u32;
    case Format::i64: return Format::u64;
    default: return format;
  }
}

// Of the source element behind element `at` of the result.
std::size_t source_index(const Vcast& op, std::size_t at) {
  Shape index(op.shape.size());
  for (std::size_t i = op.shape.size(); i-- > 0; at /= op.shape[i]) {
    index[op.transpose.empty() ? i : op.transpose[i]] = at % op.shape[i];
  }
  for (const std::size_t dimension : op.broadcast) index[dimension] = 0;
  return index.size() == 1 ? index[0] : index[0] * op.source.shape[1] + index[1];
}

}  // namespace

std::optional<std::size_t> element_count(const Shape& shape) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) return 0;
  std::size_t count = 1;
  for (const std::size_t size : shape) {
    if (size > kLargestTensor || count * size > kLargestTensor) return std::nullopt;
    count *= size;
  }
  return count;
}

Outcome astype(Core& core, const Astype& op) {
  if (Refusal refusal = refuse_astype(op)) return refused(*refusal);
  const DeviceRound round = op.round.value_or(find_path(astype_paths(), op.from, op.to)->modes[0]);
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
    convert_element(core, cell, op.source[source], outcome, narrowing ? narrow : i);
  }
  return outcome;
}

Outcome vcast(Core& core, const Vcast& op) {
  if (Refusal refusal = refuse_vcast(op)) return refused(*refusal);
  const bool both_unsigned =
      op.cast == CastKind::cast_unsigned || op.unsigned_mode == UnsignedMode::ui2ui;
  Format from = op.source.format;
  Format to = op.to;
  if (both_unsigned || op.unsigned_mode == UnsignedMode::ui2si) from = as_unsigned(from);
  if (both_unsigned || op.unsigned_mode == UnsignedMode::si2ui) to = as_unsigned(to);
  const DeviceRound round = op.round.value_or(DeviceRound::rint);
  const Conversion cell = choose_saturation(core.ctrl, from, to, round, std::nullopt).conversion;

  Outcome outcome = zeros(to, op.shape, *element_count(op.shape));
  for (std::size_t at = 0; at < outcome.result.codes.size(); ++at) {
    const std::uint64_t input = op.source.codes[source_index(op, at)] & code_mask(from);
    if (op.cast == CastKind::bitcast) {
      outcome.result.codes[at] = input;
    } else {
      convert_element(core, cell, input, outcome, at);
    }
  }
  return outcome;
}

}  // namespace castcheck::reference
