// The standard formats, modes and profiles: those of the first release, frozen.
//
// They are what `*`, a filter left out, a fuzzer's stored bytes, the device suites and the list of
// causes mean. Anything else is checked when a filter or a target names it, or by the platform
// suite.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/format.h"

namespace castcheck {

// Enumerators are only ever appended, so each set holds the numbers below its size.
inline constexpr std::span<const FormatInfo, 26> kStandardFormats = std::span(kFormats).first<26>();
inline constexpr std::array kStandardRounds = {
    Round::rint, Round::round, Round::floor, Round::ceil, Round::trunc, Round::odd, Round::hybrid};
inline constexpr std::array kStandardProfiles = {Profile::ieee, Profile::ascend};

constexpr bool is_standard(Format format) { return format <= kStandardFormats.back().format; }
constexpr bool is_standard(Round round) { return round <= kStandardRounds.back(); }
constexpr bool is_standard(Profile profile) { return profile <= kStandardProfiles.back(); }

constexpr bool is_standard(const Conversion& cell) {
  return is_standard(cell.from) && is_standard(cell.to) && is_standard(cell.round) &&
         is_standard(cell.profile);
}

// The 16,228 cells that they make, ascending.
const std::vector<Conversion>& standard_cells();

}  // namespace castcheck
