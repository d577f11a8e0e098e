#include "model/cells.h"

#include <algorithm>
#include <stdexcept>

#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr const char* kHybridDomain =
    "`hybrid` exists only from f32 or f16 to hif8, in the ascend profile";

template <class T>
bool allows(const std::vector<T>& list, T value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

std::vector<Conversion> enumerate_cells() {
  std::vector<Conversion> cells;
  for (const FormatInfo& from : kFormats) {
    for (const FormatInfo& to : kFormats) {
      for (std::size_t round = 0; round < kRoundCount; ++round) {
        for (const bool saturate : {false, true}) {
          for (const Profile profile : {Profile::ieee, Profile::ascend}) {
            const Conversion cell{from.format, to.format, static_cast<Round>(round), saturate,
                                  profile};
            if (exists(cell)) cells.push_back(cell);
          }
        }
      }
    }
  }
  return cells;
}

}  // namespace

bool exists(const Conversion& conversion) {
  if (conversion.round != Round::hybrid) return true;
  return (conversion.from == Format::f32 || conversion.from == Format::f16) &&
         conversion.to == Format::hif8 && conversion.profile == Profile::ascend;
}

std::size_t element_size(Format format) { return (info(format).bits + 7) / 8; }

const std::vector<Conversion>& all_cells() {
  static const std::vector<Conversion> cells = enumerate_cells();
  return cells;
}

void require_exists(const Conversion& cell) {
  if (!exists(cell)) {
    throw std::invalid_argument("there is no cell " + describe(cell) + ": " + kHybridDomain);
  }
}

bool CellFilter::matches(const Conversion& cell) const {
  return allows(from, cell.from) && allows(to, cell.to) && allows(round, cell.round) &&
         allows(saturate, cell.saturate) && allows(profile, cell.profile);
}

bool CellFilter::empty() const {
  return from.empty() && to.empty() && round.empty() && saturate.empty() && profile.empty();
}

std::vector<Conversion> select_cells(const CellFilter& filter) {
  std::vector<Conversion> cells;
  for (const Conversion& cell : all_cells()) {
    if (filter.matches(cell)) cells.push_back(cell);
  }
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
