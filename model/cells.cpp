#include "model/cells.h"

#include <algorithm>
#include <bit>
#include <set>
#include <stdexcept>

#include "model/digest.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr const char* kHybridDomain =
    "`hybrid` exists only from f32 or f16 to hif8, in the ascend profile";
constexpr const char* kStochasticDomain =
    "stochastic rounding goes from f64, f32, f16 or bf16, to an integer or to a float that has a "
    "zero and fewer mantissa bits";
constexpr const char* kOnlyJudges =
    "`stochastic` only judges a converter that has its own generator; to compute results, use "
    "sr-a:N, sr-b:N or sr-c:N";

const char* domain_of(Round round) {
  return round == Round::hybrid ? kHybridDomain : kStochasticDomain;
}

bool can_round_stochastically(Format from, Format to) {
  if (from > Format::bf16) return false;
  if (!is_float(to)) return is_integer(to);
  return has_zero(to) && info(to).mantissa_bits < info(from).mantissa_bits;
}

template <class T>
bool lists(const std::vector<T>& list, T value) {
  return list.empty() || std::count(list.begin(), list.end(), value) > 0;
}

template <class T>
bool allows(const std::vector<T>& list, T value) {
  return list.empty() ? is_standard(value) : lists(list, value);
}

// A list's distinct choices.
template <class T>
std::set<T> allowed(const std::vector<T>& list, std::size_t standard_count) {
  std::set<T> choices(list.begin(), list.end());
  for (std::size_t i = 0; list.empty() && i < standard_count; ++i)
    choices.insert(static_cast<T>(i));
  return choices;
}

}  // namespace

bool exists(const Conversion& conversion) {
  if (is_stochastic(conversion.round))
    return can_round_stochastically(conversion.from, conversion.to);
  if (conversion.round != Round::hybrid) return true;
  return (conversion.from == Format::f32 || conversion.from == Format::f16) &&
         conversion.to == Format::hif8 && conversion.profile == Profile::ascend;
}

std::size_t element_size(Format format) {
  return std::bit_ceil(static_cast<std::size_t>(info(format).bits + 7) / 8);
}

std::uint64_t stable_key(Format format) {
  return is_standard(format) ? static_cast<std::uint64_t>(format) : digest(name(format));
}

std::uint64_t stable_key(Profile profile) {
  return is_standard(profile) ? static_cast<std::uint64_t>(profile) : digest(name(profile));
}

const std::vector<Conversion>& standard_cells() {
  static const std::vector<Conversion> cells = cells_of({});
  return cells;
}

void require_exists(const Conversion& cell) {
  if (!exists(cell)) {
    throw std::invalid_argument("there is no cell " + describe(cell) + ": " +
                                domain_of(cell.round));
  }
}

void require_no_random_bits(const Conversion& cell) {
  require_exists(cell);
  if (cell.round == Round::stochastic) throw std::invalid_argument(kOnlyJudges);
  if (takes_random_bits(cell.round)) {
    throw std::invalid_argument(std::string(name(cell.round)) +
                                " needs random bits with each input; use convert_stochastic");
  }
}

void require_given_bits(const Conversion& cell) {
  require_exists(cell);
  if (cell.round == Round::stochastic) throw std::invalid_argument(kOnlyJudges);
  if (!takes_random_bits(cell.round))
    throw std::invalid_argument(std::string(name(cell.round)) + " takes no random bits");
}

bool CellFilter::matches(const Conversion& cell) const {
  return allows(from, cell.from) && allows(to, cell.to) && allows(round, cell.round) &&
         allows(profile, cell.profile) && lists(saturate, cell.saturate);
}

bool CellFilter::admits(const Conversion& cell) const {
  return lists(from, cell.from) && lists(to, cell.to) && lists(round, cell.round) &&
         lists(profile, cell.profile) && lists(saturate, cell.saturate);
}

bool CellFilter::empty() const {
  return from.empty() && to.empty() && round.empty() && saturate.empty() && profile.empty();
}

std::vector<Conversion> cells_of(const CellFilter& filter) {
  const std::set<Format> targets = allowed(filter.to, kStandardFormats.size());
  const std::set<Round> rounds = allowed(filter.round, kStandardRounds.size());
  const std::set<bool> saturations = allowed(filter.saturate, 2);
  const std::set<Profile> profiles = allowed(filter.profile, kStandardProfiles.size());
  std::vector<Conversion> cells;
  for (const Format from : allowed(filter.from, kStandardFormats.size())) {
    for (const Format to : targets) {
      for (const Round round : rounds) {
        for (const bool saturate : saturations) {
          for (const Profile profile : profiles) {
            const Conversion cell{from, to, round, saturate, profile};
            if (exists(cell)) cells.push_back(cell);
          }
        }
      }
    }
  }
  std::sort(cells.begin(), cells.end());
  return cells;
}

std::vector<Conversion> select_cells(const CellFilter& filter) {
  std::vector<Conversion> cells = cells_of(filter);
  // Only a mode that was asked for can leave none.
  if (cells.empty()) {
    throw std::invalid_argument(std::string("the filter matches no cell: ") +
                                domain_of(filter.round.front()));
  }
  return cells;
}

std::string describe(const Conversion& cell) {
  std::string text(name(cell.from));
  text.append(" -> ").append(name(cell.to)).append("  ").append(name(cell.round));
  text.append("  sat=").append(on_off(cell.saturate)).append("  ").append(name(cell.profile));
  return text;
}

std::string command_line_flags(const Conversion& cell) {
  std::string text("--from ");
  text.append(name(cell.from)).append(" --to ").append(name(cell.to));
  text.append(" --round ").append(name(cell.round)).append(" --sat ").append(on_off(cell.saturate));
  text.append(" --profile ").append(name(cell.profile));
  return text;
}

}  // namespace castcheck
