#include "impl/device/casts.h"

#include <algorithm>

#include "impl/device/ctrl.h"
#include "impl/device/refusal.h"
#include "model/paths.h"

namespace castcheck::impl {
namespace {

const Path& require_path(const char* instruction, std::span<const Path> paths, Format from,
                         Format to) {
  require_known(from);
  require_known(to);
  const Path* path = find_path(paths, from, to);
  if (path == nullptr) {
    refuse(instruction, " has no path from ", from, " to ", to, "; ",
           describe_paths_from(paths, from));
  }
  return *path;
}

DeviceRound mode_on(const char* instruction, const Path& path, std::optional<DeviceRound> asked) {
  const DeviceRound mode = asked.value_or(path.modes.front());
  require_known("round mode", mode, DeviceRound::hybrid);
  if (std::find(path.modes.begin(), path.modes.end(), mode) == path.modes.end()) {
    refuse(instruction, " from ", path.from, " to ", path.to, " has no mode ", mode, "; it takes ",
           describe_modes(path));
  }
  return mode;
}

// Where the elements of astype's wide side lie on its narrow side. They move in groups of whole
// bytes: two elements when the narrow side has four bits, else one.
struct NarrowLanes {
  std::size_t ratio;
  std::size_t group;
  std::size_t layout;

  std::size_t index_of(std::size_t wide) const {
    return (wide / group * ratio + layout) * group + wide % group;
  }
};

NarrowLanes narrow_lanes(const Astype& cast) {
  const int narrow_bits = std::min(info(cast.from).bits, info(cast.to).bits);
  const int ratio = std::max(info(cast.from).bits, info(cast.to).bits) / narrow_bits;
  if (cast.layout < 0 || cast.layout >= ratio) {
    refuse("astype from ", cast.from, " to ", cast.to, " has no layout ", cast.layout,
           ratio == 1 ? "; it takes only " : "; it takes 0 to ", ratio - 1);
  }
  return {static_cast<std::size_t>(ratio), narrow_bits == 4 ? 2U : 1U,
          static_cast<std::size_t>(cast.layout)};
}

// Formats that are not integers stay as they are.
Format with_signedness(Format format, bool is_unsigned) {
  if (!is_integer(format)) return format;
  const Encoding encoding = is_unsigned ? Encoding::unsigned_integer : Encoding::signed_integer;
  const auto is_twin = [&](const FormatInfo& row) {
    return row.encoding == encoding && row.bits == info(format).bits;
  };
  return std::find_if(kFormats.begin(), kFormats.end(), is_twin)->format;
}

void require_vcast_attributes(const Vcast& cast) {
  require_known(cast.to);
  require_known("cast", cast.cast, CastKind::bitcast);
  if (cast.saturate) {
    refuse("vcast has no saturate argument; set CTRL, or use astype");
  }
  if (!cast.unsigned_mode) return;
  require_known("unsigned mode", *cast.unsigned_mode, UnsignedMode::ui2ui);
  if (cast.cast != CastKind::cast_signed) {
    refuse("unsigned_mode cannot go with ", cast.cast, "; give one of the two");
  }
  if (!is_integer(cast.source.format) || !is_integer(cast.to)) {
    refuse("unsigned_mode does not apply from ", cast.source.format, " to ", cast.to,
           "; it needs two integers, and cast_unsigned does not");
  }
}

void require_bitcast(const Vcast& cast) {
  const Format from = cast.source.format;
  if (info(from).bits != info(cast.to).bits) {
    refuse("bitcast needs equal widths, but ", from, " has ", info(from).bits, " bits and ",
           cast.to, " has ", info(cast.to).bits);
  }
  if (cast.round > DeviceRound::truncwithoverflow) {
    refuse("vcast's modes are rint round floor ceil trunc odd truncwithoverflow, for bitcast too");
  }
}

Conversion vcast_conversion(const Vcast& cast, std::uint64_t ctrl) {
  Format from = cast.source.format;
  Format to = cast.to;
  const DeviceRound mode =
      mode_on("vcast", require_path("vcast", vcast_paths(), from, to), cast.round);
  if (cast.unsigned_mode || cast.cast == CastKind::cast_unsigned) {
    using enum UnsignedMode;
    const UnsignedMode sides = cast.unsigned_mode.value_or(ui2ui);
    from = with_signedness(from, sides == ui2si || sides == ui2ui);
    to = with_signedness(to, sides == si2ui || sides == ui2ui);
  }
  return conversion_under(ctrl, from, to, mode, std::nullopt);
}

void require_dimensions(const char* attribute, std::span<const std::size_t> listed,
                        std::size_t rank) {
  unsigned seen = 0;
  for (const std::size_t dimension : listed) {
    if (dimension >= rank || (seen >> dimension & 1)) {
      refuse(attribute, " ", bracketed(listed), " must name dimensions below ", rank,
             ", none twice");
    }
    seen |= 1U << dimension;
  }
}

// How far the source index moves for a step along each dimension of the result.
std::vector<std::size_t> source_strides(const Vcast& cast) {
  const std::vector<std::size_t>& shape = cast.source.shape;
  const std::size_t rank = shape.size();
  if (rank < 1 || rank > 2 || cast.shape.size() != rank) {
    refuse("vcast cannot go from rank ", rank, " to rank ", cast.shape.size(),
           "; both must be 1, or both 2");
  }
  if (!cast.broadcast.empty() && !cast.transpose.empty()) {
    refuse("vcast cannot broadcast and transpose at once; use two casts");
  }
  require_dimensions("broadcast", cast.broadcast, rank);
  require_dimensions("transpose", cast.transpose, rank);
  if (!cast.transpose.empty() && cast.transpose.size() != rank) {
    refuse("transpose ", bracketed(cast.transpose), " must name all ", rank, " dimensions");
  }
  std::vector<std::size_t> strides(rank);
  std::vector<std::size_t> expected(rank);
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t dimension = cast.transpose.empty() ? i : cast.transpose[i];
    strides[i] = dimension + 1 < rank ? shape.back() : 1;
    expected[i] = shape[dimension];
  }
  for (const std::size_t dimension : cast.broadcast) {
    if (shape[dimension] != 1) {
      refuse("dimension ", dimension, " has size ", shape[dimension],
             "; only size 1 can be broadcast");
    }
    strides[dimension] = 0;
    expected[dimension] = cast.shape[dimension];
  }
  if (cast.shape != expected) {
    refuse("a source of shape ", bracketed(shape), " gives ", bracketed(expected), " here, not ",
           bracketed(cast.shape));
  }
  return strides;
}

}  // namespace

Computed astype(const Astype& cast, std::uint64_t ctrl, InstructionSet set) {
  const Path& path = require_path("astype", astype_paths(), cast.from, cast.to);
  const DeviceRound mode = mode_on("astype", path, cast.round);
  if (cast.saturate && !path.takes_saturate) {
    refuse("astype from ", cast.from, " to ", cast.to, " takes no saturate argument; leave it out");
  }
  if (cast.merge != MergeMode::zeroing) refuse("astype has no MERGING mode; use ZEROING");
  const NarrowLanes lanes = narrow_lanes(cast);
  if (cast.source.size() != register_elements(cast.from)) {
    refuse("a register holds ", register_elements(cast.from), " elements of ", cast.from, ", not ",
           cast.source.size());
  }

  // Only selected elements reach the kernel, so the others raise nothing.
  const bool widens = info(cast.to).bits > info(cast.from).bits;
  const std::size_t wide_count = register_elements(widens ? cast.to : cast.from);
  std::vector<std::uint64_t> selected;
  std::vector<std::size_t> destinations;
  selected.reserve(wide_count);
  destinations.reserve(wide_count);
  for (std::size_t wide = 0; wide < wide_count; ++wide) {
    const std::size_t source = widens ? lanes.index_of(wide) : wide;
    if (!cast.mask[(source - source % lanes.group) * info(cast.from).bits / 8]) continue;
    selected.push_back(cast.source[source]);
    destinations.push_back(widens ? wide : lanes.index_of(wide));
  }
  const Computed converted =
      convert_codes(conversion_under(ctrl, cast.from, cast.to, mode, cast.saturate), selected, set);
  std::vector<std::uint64_t> codes(register_elements(cast.to));
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    codes[destinations[i]] = converted.result.codes[i];
  }
  return {vector_of(cast.to, std::move(codes)), converted.overflowed};
}

Computed vcast(const Vcast& cast, std::uint64_t ctrl, InstructionSet set) {
  require_well_formed(cast.source);
  require_vcast_attributes(cast);
  const std::vector<std::size_t> strides = source_strides(cast);
  const std::size_t count = element_count(cast.shape);

  // Converting before the elements are spread does a broadcast's work once.
  Computed source;
  if (cast.cast == CastKind::bitcast) {
    require_bitcast(cast);
    source.result = vector_of(cast.to, without_stray_bits(cast.source));
  } else {
    source = convert_codes(vcast_conversion(cast, ctrl), cast.source.codes, set);
  }
  Tensor result{source.result.format, cast.shape, std::vector<std::uint64_t>(count)};
  for (std::size_t done = 0, row = 0; done < count; row += strides.front()) {
    for (std::size_t column = 0; column < cast.shape.back(); ++column) {
      result.codes[done++] = source.result.codes[row + column * strides.back()];
    }
  }
  return {std::move(result), source.overflowed && count > 0};
}

}  // namespace castcheck::impl
