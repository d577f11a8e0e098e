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

bool is_compiled_as_950(Product product) {
  return product == Product::ascend950 || product == Product::atlas_200i_500_a2;
}

std::vector<Path> united_vcast_paths(bool on_950) {
  std::vector<Path> paths = documented_vcast_paths();
  for (const VerifiedPath& row : verified_vcast_paths()) {
    if (row.only_on_950 && !on_950) continue;
    auto same = std::find_if(paths.begin(), paths.end(), [&](const Path& path) {
      return path.from == row.path.from && path.to == row.path.to;
    });
    if (same == paths.end()) same = paths.insert(same, {row.path.from, row.path.to});
    for (const DeviceRound mode : row.path.modes) {
      if (!same->has(mode)) same->modes.push_back(mode);
    }
  }
  return paths;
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

const std::vector<Path>& documented_vcast_paths() {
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

// AscendNPU IR at commit 52f96a130.
const std::vector<VerifiedPath>& verified_vcast_paths() {
  using enum Format;
  using Mode = DeviceRound;
  static const std::vector<VerifiedPath> paths = [] {
    const std::vector<Path> in_hardware = expand({
        {{f32}, {f16}, five({Mode::odd})},
        {{f32}, {f32, bf16, i16, i32, i64}, five()},
        {{f16}, {f32}, {Mode::rint, Mode::round, Mode::floor, Mode::trunc}},
        {{f16}, {i4, i8, u8, i16, i32}, five()},
        {{bf16}, {f32}, {Mode::rint, Mode::round}},
        {{bf16}, {i32}, five()},
        {{i4, u8}, {f16}, {Mode::rint}},
        {{i8}, {f16}, {Mode::rint, Mode::trunc}},
        {{i16}, {f32}, {Mode::rint, Mode::trunc}},
        {{i16}, {f16}, five()},
        {{i32, i64}, {f32}, five()},
        {{i32}, {i16, i64}, {Mode::rint}},
        {{i64}, {i32}, {Mode::rint}},
    });
    const std::vector<Path> in_software = expand({
        {{f32}, {i8}, five()},
        {{f16}, {f16}, {Mode::floor, Mode::ceil}},
        {{bf16}, {bf16}, {Mode::floor, Mode::ceil}},
        {{i4}, {i8}, {Mode::rint}},
        {{i8}, {i16, i32, boolean}, {Mode::rint}},
        {{i16}, {i32, boolean}, {Mode::rint}},
        {{i32}, {boolean}, {Mode::rint}},
        {{i16}, {i8}, {Mode::truncwithoverflow}},
        {{i32}, {i8, i16}, {Mode::truncwithoverflow}},
        {{i64}, {i32}, {Mode::truncwithoverflow}},
        {{boolean}, {f32, f16, bf16}, {Mode::rint, Mode::trunc}},
        {{boolean}, {i8, i16, u16, i32, u32}, {Mode::rint}},
    });
    const std::vector<Path> in_software_on_950 = expand({
        {{f32}, {e5m2, e4m3fn}, {Mode::rint}},
        {{f32}, {i16, i32}, {Mode::truncwithoverflow}},
        {{f32}, {boolean}, {Mode::rint, Mode::trunc}},
        {{f16, bf16, i64}, {boolean}, {Mode::rint}},
        {{e5m2, e4m3fn}, {f32}, {Mode::rint}},
        {{i8}, {f32}, {Mode::trunc}},
        {{i8}, {f16, i16}, {Mode::round}},
        {{i8}, {bf16}, {Mode::rint}},
        {{u8}, {u16, u32}, {Mode::rint}},
        {{i16}, {i8}, {Mode::trunc}},
        {{u16}, {u8}, {Mode::truncwithoverflow}},
        {{i32}, {i8, i16}, {Mode::trunc}},
        {{i32}, {i64}, {Mode::round}},
        {{u32}, {f32, bf16, u64}, {Mode::rint}},
        {{i64}, {f16}, {Mode::trunc}},
        {{i64}, {i8, i16}, {Mode::rint}},
        {{boolean}, {i64}, {Mode::rint}},
    });
    std::vector<VerifiedPath> all;
    for (const Path& path : in_hardware) all.push_back({path});
    for (const Path& path : in_software) all.push_back({path, true});
    for (const Path& path : in_software_on_950) all.push_back({path, true, true});
    return all;
  }();
  return paths;
}

bool is_documented_vcast(Format from, Format to, DeviceRound mode) {
  const Path* const path = find_path(documented_vcast_paths(), from, to);
  return path != nullptr && path->has(mode);
}

const VerifiedPath* find_verified_vcast(Product product, Format from, Format to, DeviceRound mode) {
  for (const VerifiedPath& row : verified_vcast_paths()) {
    if (row.path.from == from && row.path.to == to && row.path.has(mode))
      return !row.only_on_950 || is_compiled_as_950(product) ? &row : nullptr;
  }
  return nullptr;
}

const std::vector<Path>& vcast_paths(Product product) {
  static const std::vector<Path> on_950 = united_vcast_paths(true);
  static const std::vector<Path> elsewhere = united_vcast_paths(false);
  return is_compiled_as_950(product) ? on_950 : elsewhere;
}

// Each standard unsigned integer follows its signed twin.
Format signed_twin(Format format) {
  const bool is_unsigned = is_integer(format) && !is_signed_integer(format);
  return is_unsigned ? static_cast<Format>(static_cast<int>(format) - 1) : format;
}

Format unsigned_twin(Format format) {
  return is_signed_integer(format) ? static_cast<Format>(static_cast<int>(format) + 1) : format;
}

std::vector<std::pair<Format, Format>> vcast_readings(const Path& path) {
  std::vector<std::pair<Format, Format>> pairs;
  for (const Format from : std::set{signed_twin(path.from), unsigned_twin(path.from)}) {
    for (const Format to : std::set{signed_twin(path.to), unsigned_twin(path.to)})
      pairs.emplace_back(from, to);
  }
  return pairs;
}

bool has_instruction(Format from, Format to, std::optional<DeviceRound> mode) {
  const auto has_mode = [&](const Path& path) { return !mode || path.has(*mode); };
  const Path* const astype = find_path(astype_paths(), from, to);
  return (astype != nullptr && has_mode(*astype)) ||
         std::any_of(vcast_paths().begin(), vcast_paths().end(), [&](const Path& path) {
           return signed_twin(path.from) == signed_twin(from) &&
                  signed_twin(path.to) == signed_twin(to) && has_mode(path);
         });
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
