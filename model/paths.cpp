#include "model/paths.h"

#include <set>

#include "model/device_names.h"

namespace castcheck {
namespace {

struct PathRows {
  std::vector<Format> from;
  std::vector<Format> to;
  std::vector<DeviceRound> modes;
  bool takes_saturate = false;
};

constexpr bool kTakesSaturate = true;

std::vector<Path> expand(std::initializer_list<PathRows> table) {
  std::vector<Path> paths;
  for (const PathRows& rows : table) {
    for (const Format from : rows.from) {
      for (const Format to : rows.to) paths.push_back({from, to, rows.modes, rows.takes_saturate});
    }
  }
  return paths;
}

std::vector<DeviceRound> five(std::initializer_list<DeviceRound> more = {}) {
  std::vector<DeviceRound> modes = {DeviceRound::rint, DeviceRound::round, DeviceRound::floor,
                                    DeviceRound::ceil, DeviceRound::trunc};
  for (const DeviceRound mode : more) modes.push_back(mode);
  return modes;
}

}  // namespace

const std::vector<Path>& astype_paths() {
  using enum Format;
  using Mode = DeviceRound;
  static const std::vector<Path> paths = expand({
      {{f32}, {f16}, five({Mode::odd}), kTakesSaturate},
      {{f32}, {bf16, i16, i32, i64}, five(), kTakesSaturate},
      {{f32}, {e5m2, e4m3fn}, {Mode::rint}, kTakesSaturate},
      {{f32, f16}, {hif8}, {Mode::round, Mode::hybrid}, kTakesSaturate},
      {{f16}, {i4, i8, u8, i16}, five(), kTakesSaturate},
      {{f16}, {i32, bf16}, five()},
      {{bf16}, {f16, i32}, five(), kTakesSaturate},
      {{bf16}, {e2m1, e1m2}, five()},
      {{bf16}, {e8m0}, {Mode::trunc}},
      {{i16}, {f16}, five()},
      {{i32, i64}, {f32}, five()},
      {{f16, bf16, hif8, e5m2, e4m3fn, i16}, {f32}, {Mode::rint}},
      {{hif8, i4, i8, u8}, {f16}, {Mode::rint}},
      {{e8m0, e2m1, e1m2, i4}, {bf16}, {Mode::rint}},
      {{i4}, {i16}, {Mode::rint}},
      {{i8}, {i16, i32}, {Mode::rint}},
      {{u8}, {u16, u32}, {Mode::rint}},
      {{i16}, {i4, u8}, {Mode::rint}, kTakesSaturate},
      {{i16}, {i32, u32}, {Mode::rint}},
      {{u16}, {u8}, {Mode::rint}, kTakesSaturate},
      {{u16}, {u32}, {Mode::rint}},
      {{i32, u32}, {u8, i16, u16}, {Mode::rint}, kTakesSaturate},
      {{i32}, {i64}, {Mode::rint}},
      {{i64}, {i32}, {Mode::rint}, kTakesSaturate},
  });
  return paths;
}

const std::vector<Path>& vcast_paths() {
  using enum Format;
  using Mode = DeviceRound;
  static const std::vector<Path> paths = expand({
      {{f32}, {f16}, five({Mode::odd})},
      {{f32}, {f32, bf16, i64}, five()},
      {{f32}, {i16, i32}, five({Mode::truncwithoverflow})},
      {{f16}, {i4, i8, u8, i16, i32}, five()},
      {{bf16}, {i32}, five()},
      {{i16}, {f16}, five()},
      {{i32, i64}, {f32}, five()},
      {{f16, bf16, i16, boolean}, {f32}, {Mode::rint}},
      {{i4, i8, u8, boolean}, {f16}, {Mode::rint}},
      {{i8}, {boolean}, {Mode::rint}},
      {{i32}, {i64}, {Mode::rint}},
      {{i32}, {i16}, {Mode::rint, Mode::truncwithoverflow}},
      {{i64}, {i32}, {Mode::rint, Mode::truncwithoverflow}},
  });
  return paths;
}

const Path* find_path(std::span<const Path> paths, Format from, Format to) {
  for (const Path& path : paths) {
    if (path.from == from && path.to == to) return &path;
  }
  return nullptr;
}

std::string describe_paths_from(std::span<const Path> paths, Format from) {
  std::set<Format> sources;
  std::set<Format> targets;
  for (const Path& path : paths) {
    sources.insert(path.from);
    if (path.from == from) targets.insert(path.to);
  }
  std::string text =
      targets.empty() ? "its sources are" : "from " + std::string(name(from)) + " it goes to";
  for (const Format format : targets.empty() ? sources : targets) {
    text.append(" ").append(name(format));
  }
  return text;
}

std::string describe_modes(const Path& path) {
  std::string text;
  for (const DeviceRound mode : path.modes) text.append(text.empty() ? "" : " ").append(name(mode));
  return text;
}

}  // namespace castcheck
