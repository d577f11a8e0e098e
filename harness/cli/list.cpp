#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "castcheck/convert.h"
#include "harness/campaign/questions.h"
#include "harness/cli/command.h"
#include "harness/cli/options.h"
#include "harness/text/format_sheet.h"
#include "harness/text/profile_file.h"
#include "harness/text/values.h"
#include "model/cells.h"
#include "model/descriptor.h"
#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"
#include "model/paths.h"
#include "model/profiles.h"
#include "reference/encode.h"

namespace castcheck::cli {
namespace {

void list_formats() {
  constexpr const char* kRow = "{:<11} {:>4}  {:<24} {:<4} {:<17} {}\n";
  fmt::print(kRow, "format", "bits", "largest", "inf", "NaN", "also called");
  for (const FormatInfo& row : kFormats) {
    const Format format = row.format;
    std::string others(row.aliases);
    if (!is_standard(format)) others.append(others.empty() ? "" : " ").append(descriptor_of(row));
    fmt::print(kRow, row.name, row.bits, value_text(format, reference::largest_code(format, false)),
               has_infinity(format) ? "yes" : "-",
               has_nan(format) ? hex_code(format, reference::nan_code(format, false)) : "-",
               others);
  }
}

void list_profiles() {
  constexpr const char* kRow = "{:<12} {:<12} {}\n";
  fmt::print(kRow, "profile", "options", "rests on");
  for (const Profile profile : defined_profiles()) {
    std::string names(name(profile));
    std::string_view rests_on = "your file";
    if (is_shipped(profile)) {
      const ShippedProfile& shipped = shipped_profiles()[static_cast<std::size_t>(profile)];
      if (!shipped.aliases.empty()) names.append(", ").append(shipped.aliases);
      rests_on = shipped.rests_on;
    }
    const std::vector<std::string> options = options_of(profile);
    fmt::print(kRow, names, options.empty() ? "-" : fmt::to_string(fmt::join(options, " ")),
               rests_on);
  }
}

// With its bases, as a profile file has them.
void show_profile(Profile profile) {
  std::vector<ProfileDefinition> definitions = definitions_of(std::array{profile});
  if (is_standard(profile))
    definitions = {shipped_profiles()[static_cast<std::size_t>(profile)].definition};
  fmt::print("version = 1\n{}", profiles_to_toml(definitions));
}

void list_modes() {
  constexpr std::array<std::string_view, kStandardRounds.size()> kTakes = {
      "the nearer; on a tie the even one",
      "the nearer; on a tie the larger magnitude",
      "the one toward -infinity",
      "the one toward +infinity",
      "the smaller magnitude",
      "the odd one",
      "by the input's low bits; to hif8 in ascend"};
  constexpr const char* kRow = "{:<10} {:<43} {}\n";
  fmt::print(kRow, "mode", "of two neighbours, takes", "also called");
  for (std::size_t i = 0; i < kStandardRounds.size(); ++i) {
    const auto mode = static_cast<Round>(i);
    fmt::print(kRow, name(mode), kTakes[i], aliases(mode).empty() ? "-" : aliases(mode));
  }
  fmt::print(kRow, "sr-a:N", "by N given random bits; fraction truncated", "-");
  fmt::print(kRow, "sr-b:N", "the same; fraction rounded, a tie upward", "-");
  fmt::print(kRow, "sr-c:N", "the same; fraction rounded, a tie to even", "-");
  fmt::print(kRow, name(Round::stochastic), "either, by the target's own generator", "-");
}

std::string vcast_source(const Path& path, DeviceRound mode) {
  const VerifiedPath* const row = find_verified_vcast(Product::ascend950, path.from, path.to, mode);
  if (row == nullptr) return "documents only: disputed";
  const bool documented = is_documented_vcast(path.from, path.to, mode);
  return fmt::format("{} ({}{}){}", documented ? "documents, verifier" : "verifier only",
                     row->in_software ? "software" : "hardware",
                     row->only_on_950 ? "; ascend950, atlas-200i-500-a2" : "",
                     !documented        ? ": disputed"
                     : row->only_on_950 ? ": disputed elsewhere"
                                        : "");
}

void list_paths() {
  constexpr const char* kRow = "{:<12} {:<7} {:<7} {:<9} {:<32} {}\n";
  fmt::print(kRow, "instruction", "from", "to", "saturate", "modes", "comes from");
  for (const Path& path : astype_paths()) {
    fmt::print(kRow, "astype", name(path.from), name(path.to), path.takes_saturate ? "yes" : "-",
               describe_modes(path), "documents (ascend950)");
  }
  std::vector<Path> paths = vcast_paths();
  std::stable_sort(paths.begin(), paths.end(),
                   [](const Path& a, const Path& b) { return a.from < b.from; });
  for (const Path& path : paths) {
    // A row for each source that the pair's modes have.
    std::map<std::string, Path> rows;
    for (const DeviceRound mode : path.modes) rows[vcast_source(path, mode)].modes.push_back(mode);
    for (const auto& [source, row] : rows)
      fmt::print(kRow, "vcast", name(path.from), name(path.to), "disputed", describe_modes(row),
                 source);
  }
}

void list_targets() {
  for (const InstructionSet set : supported_instruction_sets()) {
    fmt::print("built-in  {}{}\n", name(set), set == best_instruction_set() ? "  (the best)" : "");
  }
}

std::string_view flags_offered(const Support& support) {
  if (support.element_flags) return support.accumulated_flags ? "both" : "element";
  return support.accumulated_flags ? "accumulated" : "-";
}

void list_offers(const Survey& survey) {
  const auto print_names = [](std::string_view label, const auto& names) {
    fmt::print("{:<9} {}{}\n", label, fmt::join(names, " "), names.empty() ? "none" : "");
  };
  std::vector<std::string_view> products;
  for (const Product product : survey.products) products.push_back(name(product));
  fmt::print("target    {}\ncells     {}\n", printable(survey.description.name),
             with_commas(survey.cells.size()));
  print_names("products", products);
  print_names("device", survey.operations);
  print_names("scalar", survey.scalar_helpers);
  for (std::size_t i = 0; i < survey.block_cells.size(); ++i)
    fmt::print("{:<9} {}\n", i == 0 ? "blocks" : "", name(survey.block_cells[i]));

  // Cells that differ only in their mode share a row.
  std::map<std::pair<Conversion, std::string_view>, std::string> rows;
  for (std::size_t i = 0; i < survey.cells.size(); ++i) {
    Conversion any_mode = survey.cells[i];
    const Round mode = std::exchange(any_mode.round, Round::rint);
    rows[{any_mode, flags_offered(survey.support[i])}] += fmt::format(" {}", name(mode));
  }
  constexpr const char* kRow = "{:<9} {:<9} {:<4} {:<8} {:<12}{}\n";
  if (!rows.empty())
    fmt::print("\n{}", fmt::format(kRow, "from", "to", "sat", "profile", "flags", " modes"));
  for (const auto& [key, modes] : rows) {
    const Conversion& cell = key.first;
    fmt::print(kRow, name(cell.from), name(cell.to), on_off(cell.saturate), name(cell.profile),
               key.second, modes);
  }
}

int list(const Arguments& arguments) {
  constexpr std::array<std::string_view, 5> kTopics = {"formats", "modes", "paths", "targets",
                                                       "profiles"};
  constexpr std::array<void (*)(), 5> kListers = {list_formats, list_modes, list_paths,
                                                  list_targets, list_profiles};
  const std::size_t topic = parse_choice("topic", arguments.text("TOPIC"), kTopics);
  const TargetSpec target = read_target(arguments);
  if (!target.is_builtin() && kTopics[topic] != "targets")
    throw std::invalid_argument("a target can be named only with `list targets`");
  if (const std::optional<std::string> item = arguments.text_if_any("NAME")) {
    if (kTopics[topic] == "formats") {
      fmt::print("{}", format_sheet(parse_format(*item)));
    } else if (kTopics[topic] == "profiles") {
      show_profile(parse_profile(*item));
    } else {
      throw std::invalid_argument("only `list formats` and `list profiles` take a name");
    }
  } else if (target.is_builtin()) {
    kListers[topic]();
  } else {
    list_offers(survey_target(target, standard_cells(), Probing::everything, CellFilter{}));
  }
  return 0;
}

}  // namespace

Command list_command() {
  const Options own = {
      {"TOPIC", "", "formats, modes, profiles, paths or targets"},
      {"[NAME]", "",
       "A format or descriptor, for its limits and codes; or a profile, for its rules"},
      profiles_option(),
  };
  return {"list", "List the formats, modes, profiles, the device's casts, or what a target offers",
          "castcheck list formats e5m6:nan=ieee", joined({own, target_options()}), list};
}

}  // namespace castcheck::cli
