#include "impl/device/casts.h"

#include <algorithm>
#include <utility>

#include "impl/device/ctrl.h"
#include "impl/device/refusal.h"
#include "model/paths.h"

namespace castcheck::impl {
namespace {

[[noreturn]] void refuse_path(const char* instruction, std::span<const Path> paths, Format from,
                              Format to, DeviceRound mode) {
  const Path* path = find_path(paths, from, to);
  if (path == nullptr) {
    refuse(instruction, " has no path from ", from, " to ", to, "; ",
           describe_paths_from(paths, from));
  }
  refuse(instruction, " from ", from, " to ", to, " has no mode ", mode, "; it takes ",
         describe_modes(*path));
}

const Path& astype_path(const Astype& cast) {
  require_known(cast.from);
  require_known(cast.to);
  if (cast.round) require_known("round mode", *cast.round, DeviceRound::hybrid);
  const Path* path = find_path(astype_paths(), cast.from, cast.to);
  if (path != nullptr && (!cast.round || path->has(*cast.round))) return *path;
  refuse_path("astype", astype_paths(), cast.from, cast.to, cast.round.value_or(DeviceRound::rint));
}

// e8m0 is bf16's exponent field. Its NaN must not become infinity.
Computed moved_exponents(Format to, std::vector<std::uint64_t> codes) {
  for (std::uint64_t& code : codes) {
    const auto exponent = static_cast<std::uint8_t>(to == Format::e8m0 ? code >> 7 : code);
    code = to == Format::e8m0 ? exponent : exponent << 7 | (exponent == 0xFF ? 0x40 : 0);
  }
  return {vector_of(to, std::move(codes))};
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
  if (cast.round > DeviceRound::truncwithoverflow) {
    refuse("vcast's modes are rint round floor ceil trunc odd truncwithoverflow");
  }
  if (!cast.unsigned_mode) return;
  require_known("unsigned mode", *cast.unsigned_mode, UnsignedMode::ui2ui);
  if (cast.cast == CastKind::bitcast) refuse("unsigned_mode cannot go with bitcast");
}

void require_bitcast(const Vcast& cast) {
  const Format from = cast.source.format;
  if (info(from).bits != info(cast.to).bits) {
    refuse("bitcast needs equal widths, but ", from, " has ", info(from).bits, " bits and ",
           cast.to, " has ", info(cast.to).bits);
  }
}

Conversion vcast_conversion(const Vcast& cast, std::uint64_t ctrl, Product product) {
  using enum UnsignedMode;
  const DeviceRound mode = cast.round.value_or(DeviceRound::rint);
  const bool all_unsigned = cast.cast == CastKind::cast_unsigned;
  Format from = all_unsigned ? with_signedness(cast.source.format, true) : cast.source.format;
  Format to = all_unsigned ? with_signedness(cast.to, true) : cast.to;
  if (!is_documented_vcast(cast.source.format, cast.to, mode) &&
      find_verified_vcast(product, from, to, mode) == nullptr) {
    if (all_unsigned) refuse("no table of vcast has ", from, " to ", to, " by ", mode);
    refuse_path("vcast", vcast_paths(product), from, to, mode);
  }
  if (const auto sides = cast.unsigned_mode; sides && !all_unsigned) {
    from = with_signedness(from, sides == ui2si || sides == ui2ui);
    to = with_signedness(to, sides == si2ui || sides == ui2ui);
  }
  return conversion_under(ctrl, from, to, mode, cast.saturate);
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
  if (rank > kHighestRank || cast.shape.size() != rank) {
    refuse("vcast cannot go from rank ", rank, " to rank ", cast.shape.size(),
           "; they must be the same, and at most ", kHighestRank);
  }
  if (!cast.broadcast.empty() && !cast.transpose.empty()) {
    refuse("vcast cannot broadcast and transpose at once; use two casts");
  }
  require_dimensions("broadcast", cast.broadcast, rank);
  require_dimensions("transpose", cast.transpose, rank);
  if (!cast.transpose.empty() && cast.transpose.size() != rank) {
    refuse("transpose ", bracketed(cast.transpose), " must name all ", rank, " dimensions");
  }
  std::vector<std::size_t> strides(rank, 1);
  std::vector<std::size_t> expected(rank);
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t dimension = cast.transpose.empty() ? i : cast.transpose[i];
    for (std::size_t inner = dimension + 1; inner < rank; ++inner) strides[i] *= shape[inner];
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
  const Path& path = astype_path(cast);
  const DeviceRound mode = cast.round.value_or(path.modes.front());
  if (cast.saturate == true && !path.takes_saturate) {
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
      cast.from == Format::e8m0 || cast.to == Format::e8m0
          ? moved_exponents(cast.to, selected)
          : convert_codes(conversion_under(ctrl, cast.from, cast.to, mode, cast.saturate), selected,
                          set);
  std::vector<std::uint64_t> codes(register_elements(cast.to));
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    codes[destinations[i]] = converted.result.codes[i];
  }
  return {vector_of(cast.to, std::move(codes)), converted.overflowed};
}

Computed vcast(const Vcast& cast, std::uint64_t ctrl, Product product, InstructionSet set) {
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
    source = convert_codes(vcast_conversion(cast, ctrl, product), cast.source.codes, set);
  }
  Tensor result{source.result.format, cast.shape, std::vector<std::uint64_t>(count)};
  std::array<std::size_t, kHighestRank> index{};
  std::size_t offset = 0;
  for (std::uint64_t& code : result.codes) {
    code = source.result.codes[offset];
    // An odometer: a dimension that has run out goes back to 0, and carries.
    for (std::size_t i = strides.size(); i-- > 0;) {
      offset += strides[i];
      if (++index[i] < cast.shape[i]) break;
      offset -= std::exchange(index[i], 0) * strides[i];
    }
  }
  return {std::move(result), source.overflowed && count > 0};
}

}  // namespace castcheck::impl
