// What astype and vcast share.
#include <algorithm>

#include "model/device_names.h"
#include "reference/device/operations.h"

namespace castcheck::reference {

Outcome zeros(Format format, const std::vector<std::size_t>& shape, std::size_t count) {
  return {.result = {format, shape, std::vector<std::uint64_t>(count)},
          .open = std::vector<bool>(count)};
}

void store_result(Core& core, const Result& result, Outcome& outcome, std::size_t at) {
  outcome.result.codes[at] = result.bits;
  outcome.open[at] = result.open;
  if ((result.flags & kOverflow) != 0) {
    core.status = std::max(core.status, result.open ? Status::set_by_open_result : Status::set);
  }
}

std::string pair_text(const char* instruction, Format from, Format to) {
  return std::string(instruction) + ' ' + std::string(name(from)) + " -> " + std::string(name(to));
}

std::string missing_path_text(const char* instruction, std::span<const Path> paths, Format from,
                              Format to, DeviceRound round) {
  const std::string pair = pair_text(instruction, from, to);
  const Path* const path = find_path(paths, from, to);
  if (path == nullptr) return "there is no " + pair + "; " + describe_paths_from(paths, from);
  return pair + " has no mode " + std::string(name(round)) + "; it has " + describe_modes(*path);
}

std::optional<std::size_t> element_count(const std::vector<std::size_t>& shape) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) return 0;
  std::size_t count = 1;
  for (const std::size_t size : shape) {
    if (size > kLargestTensor || count * size > kLargestTensor) return std::nullopt;
    count *= size;
  }
  return count;
}

}  // namespace castcheck::reference
