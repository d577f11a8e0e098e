#include "harness/cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "harness/campaign/questions.h"
#include "harness/cases/platform_cells.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

constexpr std::string_view kPlatformSuite = "platform";
constexpr const char* kAlwaysWraps = "`truncwithoverflow` means trunc with saturation off";

template <class T>
std::vector<T> read_list(const Arguments& arguments, const char* option,
                         T (*parse)(std::string_view)) {
  std::vector<T> items;
  for (const std::string& item : arguments.list(option)) items.push_back(parse(item));
  return items;
}

std::vector<std::string_view> names_of(const std::vector<Suite>& suites) {
  std::vector<std::string_view> names;
  for (const Suite suite : suites) names.push_back(name(suite));
  return names;
}

std::set<std::string_view> read_suite_names(const Arguments& arguments,
                                            const std::vector<std::string_view>& offered) {
  const bool filtered = !read_filter(arguments).empty() || arguments.has("--input") ||
                        arguments.has("--device-paths");
  const std::string_view conversion = name(Suite::conversion);
  std::set<std::string_view> suites;
  for (const std::string& text : arguments.list("--suite"))
    suites.insert(offered[parse_choice("suite", text, offered)]);
  std::set only_blocks = {name(Suite::block)};
  if (arguments.has("--block") && !suites.empty() && suites != only_blocks)
    throw std::invalid_argument("--block applies only to --suite block");
  if (arguments.has("--block") || suites == only_blocks) return only_blocks;
  if (suites.empty())
    return filtered ? std::set{conversion} : std::set(offered.begin(), offered.end());
  if (filtered && (!suites.contains(conversion) || suites.contains(kPlatformSuite))) {
    throw std::invalid_argument("filters on cells apply only to --suite conversion");
  }
  return suites;
}

}  // namespace

Option profiles_option() { return {"--profiles", "FILE", "Your own profiles, in TOML"}; }

Options cell_options() {
  return {
      {"--from", "FORMAT", "The source format (see `castcheck list formats`)"},
      {"--to", "FORMAT", "The target format"},
      {"--round", "MODE",
       "rint (the default), round, floor, ceil, trunc, odd, hybrid, sr-a:N and others (see "
       "`castcheck list modes`)"},
      {"--sat", "on|off", "Saturation; off by default"},
      {"--profile", "NAME+OPTION...",
       "Whose rules settle NaN and overflow; ieee by default (see `castcheck list profiles`)"},
      profiles_option(),
      {"--ctrl", "CTRL",
       "Take profile and saturation from an Ascend device's CTRL: in hex, or reset, kernel or "
       "compiled, and then flags, as in kernel,CAST=off; --sat is then the instruction's own "
       "argument"},
  };
}

Conversion read_cell(const Arguments& arguments) {
  if (arguments.has("--ctrl")) return read_cell_under_ctrl(arguments);
  const std::string mode = arguments.text_or("--round", "rint");
  const Conversion cell{parse_format(arguments.text("--from")),
                        parse_format(arguments.text("--to")), parse_round(mode),
                        parse_on_off(arguments.text_or("--sat", "off")),
                        parse_profile(arguments.text_or("--profile", "ieee"))};
  if (is_trunc_with_overflow(mode) && cell.saturate) {
    throw std::invalid_argument(std::string(kAlwaysWraps) + ", so it cannot go with --sat on");
  }
  require_exists(cell);
  return cell;
}

Options filter_options() {
  return {
      {"--from", "FORMATS",
       "Source formats, separated by commas. A filter left out means all that are standard"},
      {"--to", "FORMATS", "Target formats"},
      {"--round", "MODES", "Round modes"},
      {"--sat", "on,off", "Saturation settings"},
      {"--profile", "PROFILES", "Profiles, each with its options, such as riscv or arm+fz"},
      profiles_option(),
  };
}

CellFilter read_filter(const Arguments& arguments) {
  CellFilter filter{
      read_list(arguments, "--from", parse_format), read_list(arguments, "--to", parse_format),
      read_list(arguments, "--round", parse_round), read_list(arguments, "--sat", parse_on_off),
      read_list(arguments, "--profile", parse_profile)};
  const std::vector<std::string> modes = arguments.list("--round");
  if (std::any_of(modes.begin(), modes.end(), is_trunc_with_overflow)) {
    if (modes.size() == 1 && filter.saturate.empty()) filter.saturate = {false};
    if (filter.saturate != std::vector<bool>{false}) {
      throw std::invalid_argument(std::string(kAlwaysWraps) + "; give it alone or with --sat off");
    }
  }
  return filter;
}

std::set<Suite> read_suites(const Arguments& arguments, const std::vector<Suite>& offered) {
  std::set<Suite> suites;
  for (const std::string_view suite : read_suite_names(arguments, names_of(offered)))
    suites.insert(parse_suite(suite));
  return suites;
}

Selection read_selection(const Arguments& arguments, const std::vector<Suite>& offered,
                         const TargetSpec& target) {
  if (target.design) {
    if (arguments.has("--block") ||
        lowercase(arguments.text_or("--suite", "conversion")) != name(Suite::conversion))
      throw std::invalid_argument("a Verilog module is checked by --suite conversion alone");
    const CellFilter filter = filter_for_module(*target.design, read_filter(arguments));
    return {{Suite::conversion}, select_cells(filter), filter};
  }
  std::vector<std::string_view> names = names_of(offered);
  names.push_back(kPlatformSuite);
  std::set<std::string_view> chosen = read_suite_names(arguments, names);
  const bool has_platform = chosen.erase(kPlatformSuite) > 0;
  Selection selection;
  for (const std::string_view suite : chosen) selection.suites.insert(parse_suite(suite));
  if (selection.suites.contains(Suite::conversion)) {
    selection.named_cells = read_filter(arguments);
    selection.cells = select_cells(*selection.named_cells);
  }
  if (selection.suites.contains(Suite::block))
    selection.blocks = selection.suites.size() == 1 && !has_platform ? read_block_filter(arguments)
                                                                     : BlockFilter{};
  if (has_platform && target.is_builtin()) {
    selection.suites.insert(Suite::conversion);
    selection.cells = united(selection.cells, platform_cells());
  } else if (has_platform && arguments.has("--suite")) {
    throw std::invalid_argument(
        "the platform suite is for the built-in implementation; name your target's platform with "
        "--profile");
  }
  return selection;
}

}  // namespace castcheck::cli
