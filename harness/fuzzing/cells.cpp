#include "harness/fuzzing/cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "harness/campaign/questions.h"
#include "harness/cases/platform_cells.h"
#include "harness/os/file.h"
#include "harness/text/profile_file.h"
#include "model/hash.h"
#include "model/profiles.h"

namespace castcheck {
namespace {

constexpr const char* kFuzzedCellsFile = "/cells.txt";
constexpr const char* kFuzzedBlocksFile = "/blocks.txt";
constexpr const char* kFuzzedProfilesFile = "/profiles.toml";

// Thousands of cells share a few names.
template <class Choice>
class ParsedOnce {
 public:
  explicit ParsedOnce(Choice (*parse)(std::string_view)) : parse_(parse) {}

  Choice operator()(const std::string& text) {
    if (!parsed_.contains(text)) parsed_[text] = parse_(text);
    return parsed_[text];
  }

 private:
  Choice (*parse_)(std::string_view);
  std::map<std::string, Choice> parsed_;
};

}  // namespace

std::uint32_t fuzz_key(const Conversion& cell) {
  Random identity{stable_key(cell.from), stable_key(cell.to),
                  static_cast<std::uint64_t>(cell.round), cell.saturate ? 1U : 0U,
                  stable_key(cell.profile)};
  return static_cast<std::uint32_t>(identity.next());
}

FuzzedCells::FuzzedCells(std::vector<Conversion> ascending, FuzzedBlockCells blocks)
    : all_(std::move(ascending)), blocks_(std::move(blocks)) {
  for (const Conversion& cell : all_) {
    if (is_standard(cell)) {
      standard_.push_back(cell);
    } else {
      others_.emplace(fuzz_key(cell), cell);
    }
  }
}

bool FuzzedCells::contains(const Conversion& cell) const {
  return std::binary_search(all_.begin(), all_.end(), cell);
}

std::size_t FuzzedCells::index_of(const Conversion& cell) const {
  return std::lower_bound(all_.begin(), all_.end(), cell) - all_.begin();
}

Conversion FuzzedCells::nearest(const Conversion& standard) const {
  const std::vector<Conversion>& cells = standard_.empty() ? all_ : standard_;
  const auto found = std::lower_bound(cells.begin(), cells.end(), standard);
  return found == cells.end() ? cells.front() : *found;
}

Conversion FuzzedCells::with_key(std::uint32_t key) const {
  if (others_.empty()) return all_.front();
  const auto found = others_.lower_bound(key);
  return (found == others_.end() ? others_.begin() : found)->second;
}

std::vector<Conversion> builtin_cells() { return united(standard_cells(), platform_cells()); }

void write_fuzzed_cells(const std::string& folder, const FuzzedCells& cells) {
  std::string lines;
  for (const Conversion& cell : cells.all()) {
    lines += fmt::format("{} {} {} {:d} {}\n", name(cell.from), name(cell.to), name(cell.round),
                         cell.saturate, name(cell.profile));
  }
  write_file(folder + kFuzzedCellsFile, lines);
  write_file(folder + kFuzzedBlocksFile, cells.blocks().text());
  // The target may declare a profile that no selected cell has.
  write_file(folder + kFuzzedProfilesFile,
             profiles_to_toml(definitions_of(defined_profiles()), "profiles."));
}

FuzzedCells read_fuzzed_cells(const std::string& folder) {
  constexpr std::size_t kLargest = 1 << 28;
  adopt_embedded_profiles(toml::parse(read_file(folder + kFuzzedProfilesFile, kLargest)));
  ParsedOnce formats(parse_format);
  ParsedOnce rounds(parse_round);
  ParsedOnce profiles(parse_profile);
  std::vector<Conversion> cells;
  std::istringstream words(read_file(folder + kFuzzedCellsFile, kLargest));
  std::array<std::string, 5> line;
  while (words >> line[0] >> line[1] >> line[2] >> line[3] >> line[4]) {
    cells.push_back(
        {formats(line[0]), formats(line[1]), rounds(line[2]), line[3] == "1", profiles(line[4])});
  }
  return FuzzedCells(std::move(cells),
                     FuzzedBlockCells::from_text(read_file(folder + kFuzzedBlocksFile, kLargest)));
}

}  // namespace castcheck
