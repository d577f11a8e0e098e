#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "castcheck/convert.h"
#include "harness/campaign/questions.h"
#include "harness/cli/command.h"
#include "harness/cli/options.h"
#include "harness/text/values.h"
#include "model/cells.h"
#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"
#include "model/paths.h"
#include "reference/encode.h"

namespace castcheck::cli {
namespace {

void list_formats() {
  constexpr const char* kRow = "{:<9} {:>4}  {:<24} {:<4} {:<17} {}\n";
  fmt::print(kRow, "format", "bits", "largest", "inf", "NaN", "also called");
  for (const FormatInfo& row : kFormats) {
    const Format format = row.format;
    fmt::print(kRow, row.name, row.bits, value_text(format, reference::largest_code(format, false)),
               has_infinity(format) ? "yes" : "-",
               has_nan(format) ? hex_code(format, reference::nan_code(format, false)) : "-",
               row.aliases);
  }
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
  constexpr const char* kRow = "{:<7} {:<43} {}\n";
  fmt::print(kRow, "mode", "of two neighbours, takes", "also called");
  for (std::size_t i = 0; i < kStandardRounds.size(); ++i) {
    const auto mode = static_cast<Round>(i);
    fmt::print(kRow, name(mode), kTakes[i], aliases(mode).empty() ? "-" : aliases(mode));
  }
}

void list_paths() {
  constexpr const char* kRow = "{:<12} {:<7} {:<7} {:<9} {}\n";
  const auto print_table = [&](std::string_view instruction, std::span<const Path> paths) {
    for (const Path& path : paths) {
      fmt::print(kRow, instruction, name(path.from), name(path.to),
                 path.takes_saturate ? "yes" : "-", describe_modes(path));
    }
  };
  fmt::print(kRow, "instruction", "from", "to", "saturate", "modes, the default first");
  print_table("astype", astype_paths());
  print_table("vcast", vcast_paths());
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
  constexpr std::array<std::string_view, 4> kTopics = {"formats", "modes", "paths", "targets"};
  constexpr std::array<void (*)(), 4> kListers = {list_formats, list_modes, list_paths,
                                                  list_targets};
  const std::size_t topic = parse_choice("topic", arguments.text("TOPIC"), kTopics);
  const TargetSpec target = read_target(arguments);
  if (target.is_builtin()) {
    kListers[topic]();
  } else if (kTopics[topic] == "targets") {
    list_offers(survey_target(target, standard_cells(), Probing::everything));
  } else {
    throw std::invalid_argument("a target can be named only with `list targets`");
  }
  return 0;
}

}  // namespace

Command list_command() {
  return {"list", "List the formats, the round modes, the device's casts, or what a target offers",
          "castcheck list formats",
          joined({{{"TOPIC", "", "formats, modes, paths or targets"}}, target_options()}), list};
}

}  // namespace castcheck::cli
