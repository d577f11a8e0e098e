#include "harness/cases/platform_cells.h"

#include <set>

#include "model/cells.h"
#include "model/hash.h"
#include "model/profiles.h"

namespace castcheck {
namespace {

using FormatPair = std::pair<Format, Format>;

// The exact arithmetic is done once for a pair, so few pairs and many cells in each cost least.
class PlatformCells {
 public:
  // Between them, these pairs meet every rule of every shipped profile.
  void add_profiles() {
    using enum Format;
    constexpr std::array<FormatPair, 13> kPairs = {{{f64, f32},
                                                    {f64, u32},
                                                    {f32, f64},
                                                    {f32, bf16},
                                                    {f32, i8},
                                                    {f16, f16},
                                                    {f16, e4m3fnuz},
                                                    {f16, e2m1},
                                                    {f16, i64},
                                                    {e5m2, e4m3fn},
                                                    {e5m2, e8m0},
                                                    {e5m2, i4},
                                                    {i8, u4}}};
    for (const Profile profile : shipped_variants()) {
      if (is_standard(profile)) continue;
      for (const auto& [from, to] : kPairs) {
        cells_.insert({from, to, next_mode(), false, profile});
        if (info(from).bits <= 16) cells_.insert({from, to, next_mode(), true, profile});
      }
    }
  }

  void add_formats() {
    for (const FormatInfo& row : kFormats) {
      if (!is_standard(row.format)) add_format(row.format);
    }
    // What no named format has.
    for (const char* const descriptor :
         {"int2", "u12", "e1m6:nan=none:inf=yes", "e4m3:nan=negzero:inf=yes:bias=8",
          "ue4m2:nan=ieee:bias=-2:low=normal", "e5m0:nan=ones:pad=2"}) {
      add_format(parse_format(descriptor));
    }
  }

  void add_stochastic_modes() {
    using enum Format;
    const auto add = [&](Format from, Format to, Round round) {
      cells_.insert({from, to, round, cells_.size() % 2 == 0});
    };
    for (int variant = 0; variant < static_cast<int>(kFractionRoundings.size()); ++variant) {
      add(f32, e4m3fn, with_given_bits(variant, 16));
      add(f16, e2m1, with_given_bits(variant, 2));
      add(f16, hif8, with_given_bits(variant, 1));
      add(bf16, i8, with_given_bits(variant, 5));
    }
    add(f64, e3m4, with_given_bits(2, kMostRandomBits));
    add(f16, e5m2, Round::stochastic);
  }

  std::vector<Conversion> list() const { return {cells_.begin(), cells_.end()}; }

 private:
  // Any mode but `hybrid`, spread over the cells.
  Round next_mode() { return kStandardRounds[modes_.below(kStandardRounds.size() - 1)]; }

  void add_format(Format format) {
    const std::array<FormatPair, 5> pairs = {{{Format::f32, format},
                                              {Format::i8, format},
                                              {format, format},
                                              {format, Format::f16},
                                              {format, Format::i8}}};
    for (const auto& [from, to] : pairs) {
      cells_.insert({from, to, Round::rint, false, Profile::ieee});
      cells_.insert({from, to, next_mode(), true, Profile::ascend});
    }
  }

  std::set<Conversion> cells_;
  Random modes_{0};
};

}  // namespace

const std::vector<Conversion>& platform_cells() {
  static const std::vector<Conversion> cells = [] {
    PlatformCells all;
    all.add_profiles();
    all.add_formats();
    all.add_stochastic_modes();
    return all.list();
  }();
  return cells;
}

}  // namespace castcheck
