#include "harness/cases/device_cells.h"

#include "model/paths.h"
#include "reference/device/ctrl.h"
#include "reports/results.h"

namespace castcheck {
namespace {

// Each unsigned format follows its signed one.
Format read_unsigned(Format format) {
  return is_signed_integer(format) ? static_cast<Format>(static_cast<int>(format) + 1) : format;
}

// An argument gives nothing that some setting does not give without one.
void add_cells(std::set<Conversion>& cells, Format from, Format to, const Path& path) {
  for (std::size_t setting = 0; setting < kSettingCount; ++setting) {
    reference::Ctrl ctrl;
    for (std::size_t i = 0; i < kSettingBits.size(); ++i)
      ctrl.set_bit(kSettingBits[i], ((setting >> i) & 1) != 0);
    for (const DeviceRound mode : path.modes) {
      cells.insert(reference::choose_saturation(ctrl, from, to, mode, std::nullopt).conversion);
    }
  }
}

}  // namespace

std::set<Conversion> device_cells() {
  std::set<Conversion> cells;
  for (const Path& path : astype_paths()) add_cells(cells, path.from, path.to, path);
  for (const Path& path : vcast_paths()) {
    for (const Format from : {path.from, read_unsigned(path.from)}) {
      for (const Format to : {path.to, read_unsigned(path.to)}) add_cells(cells, from, to, path);
    }
  }
  return cells;
}

}  // namespace castcheck
