#include "model/cells.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr const char* kHybridDomain =
    "`hybrid` exists only from f32 or f16 to hif8, in the ascend profile";

template <class T>
bool allows(const std::vector<T>& list, T value) {
  return list.empty() ? is_standard(value) : std::count(list.begin(), list.end(), value) > 0;
}

// A list's choices, ascending and distinct.
template <class T>
std::set<T> allowed(const std::vector<T>& list, std::size_t standard_count) {
  std::set<T> choices(list.begin(), list.end());
  for (std::size_t i = 0; list.empty() && i < standard_count; ++i)
    choices.insert(static_cast<T>(i));
  return choices;
}

}  // namespace

bool exists(const Conversion& conversion) {
  if (conversion.round != Round::hybrid) return true;
  return (conversion.from == Format::f32 || conversion.from == Format::f16) &&
         conversion.to == Format::hif8 && conversion.profile == Profile::ascend;
}

std::size_t element_size(Format format) { return (info(format).bits + 7) / 8; }

const std::vector<Conversion>& standard_cells() {
  static const std::vector<Conversion> cells = cells_of({});
  return cells;
}

void require_exists(const Conversion& cell) {
  if (!exists(cell)) {
    throw std::invalid_argument("there is no cell " + describe(cell) + ": " + kHybridDomain);
  }
}

bool CellFilter::matches(const Conversion& cell) const {
  return allows(from, cell.from) && allows(to, cell.to) && allows(round, cell.round) &&
         allows(profile, cell.profile) &&
         (saturate.empty() || std::count(saturate.begin(), saturate.end(), cell.saturate) > 0);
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
  return cells;
}

std::vector<Conversion> select_cells(const CellFilter& filter) {
  std::vector<Conversion> cells = cells_of(filter);
  if (cells.empty()) {
    throw std::invalid_argument(std::string("the filter matches no cell: ") + kHybridDomain);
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
