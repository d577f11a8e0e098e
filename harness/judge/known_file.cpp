#include "harness/judge/known_file.h"

#include "harness/judge/device_explanations.h"
#include "harness/judge/explanations.h"
#include "harness/text/lines.h"
#include "harness/text/toml_lines.h"
#include "harness/text/toml_table.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "reports/report.h"

namespace castcheck {
namespace {

constexpr int kDeviationsVersion = 1;
constexpr std::array<std::string_view, 2> kFileKeys = {"version", "deviation"};
constexpr std::array<std::string_view, 4> kCheckKeys = {"reason", "fault", "cause", "check"};
constexpr std::array<std::string_view, 11> kCellKeys = {"reason", "fault",  "cause",  "from",
                                                        "to",     "round",  "sat",    "profile",
                                                        "class",  "inputs", "example"};

Interval parse_interval(Format format, std::string_view text) {
  const std::size_t dots = text.find("..");
  const Interval interval{
      parse_code(format, text.substr(0, dots)),
      parse_code(format, dots == std::string::npos ? text : text.substr(dots + 2))};
  if (interval.first > interval.last)
    throw std::invalid_argument(in_quotes(text) + " runs backwards");
  return interval;
}

bool cause_can_apply(const Deviation& deviation, const std::vector<Conversion>& cells) {
  if (deviation.cause.starts_with("tininess:")) {
    return deviation.cause == "tininess:before" || deviation.cause == "tininess:after";
  }
  // The ids depend little on the cell, so a spread of the scope is enough.
  for (std::size_t i = 0; i < cells.size(); i += 1 + cells.size() / 256 * 2) {
    for (const Explanation& explanation : explanations_for(cells[i], {})) {
      if (explanation.id == deviation.cause) return true;
    }
  }
  return false;
}

void read_cell_scope(const TomlTable& table, Deviation& deviation) {
  CellFilter& filter = deviation.cells;
  filter = {table.list("from", parse_format), table.list("to", parse_format),
            table.list("round", parse_round), table.list("sat", parse_on_off),
            table.list("profile", parse_profile)};
  if (filter.from.empty() || filter.to.empty()) {
    throw table.error("", "a deviation needs `from` and `to`, or `check`");
  }
  if ((table.has("inputs") || table.has("example")) && filter.from.size() > 1) {
    throw table.error("from", "`inputs` and `example` need `from` to be one format");
  }
  const Format source = filter.from[0];
  deviation.classes = table.list("class", parse_case_class);
  deviation.inputs =
      table.list("inputs", [&](const std::string& t) { return parse_interval(source, t); });
  if (table.has("example")) {
    deviation.example =
        table.one("example", [&](const std::string& t) { return parse_code(source, t); });
  }
  if (deviation.cause.empty() && deviation.classes.empty() && deviation.inputs.empty()) {
    throw table.error("", "the scope is too wide; give `cause`, `class` or `inputs`");
  }
  std::vector<Conversion> cells;
  try {
    cells = select_cells(filter);
  } catch (const std::invalid_argument& cause) {
    throw table.error("round", cause.what());
  }
  if (!deviation.cause.empty() && !cause_can_apply(deviation, cells)) {
    throw table.error("cause",
                      in_quotes(deviation.cause) + " is no cause that these cells can have");
  }
}

Deviation read_deviation(const toml::table& entry) {
  const bool of_check = entry.contains("check");
  const TomlTable table = of_check ? TomlTable(entry, kCheckKeys) : TomlTable(entry, kCellKeys);
  Deviation deviation{.reason = table.text("reason")};
  if (table.has("fault")) deviation.fault = table.one("fault", parse_fault);
  if (table.has("cause")) deviation.cause = table.text("cause");
  if (!of_check) {
    read_cell_scope(table, deviation);
    return deviation;
  }
  deviation.check = table.text("check");
  if (deviation.cause.empty() && deviation.check.starts_with('*')) {
    throw table.error("check", "the scope is too wide; name the operation, or give `cause`");
  }
  if (!deviation.cause.empty() && !is_check_cause(deviation.cause)) {
    throw table.error("cause", in_quotes(deviation.cause) + " is no cause that a check can have");
  }
  return deviation;
}

template <class T, class Name>
std::string list_line(std::string_view key, const std::vector<T>& items, Name name_of) {
  std::vector<std::string> names;
  for (const T& item : items) names.emplace_back(name_of(item));
  return toml_line(key, names);
}

std::string cell_scope_lines(const Deviation& deviation) {
  const auto named = [](auto item) { return name(item); };
  const CellFilter& cells = deviation.cells;
  const Format source = cells.from.at(0);
  std::string text =
      list_line("from", cells.from, named) + list_line("to", cells.to, named) +
      list_line("round", cells.round, named) + list_line("sat", cells.saturate, on_off) +
      list_line("profile", cells.profile, named) + list_line("class", deviation.classes, named);
  text += list_line("inputs", deviation.inputs, [&](const Interval& i) {
    return hex_code(source, i.first) + (i.last == i.first ? "" : ".." + hex_code(source, i.last));
  });
  return deviation.example ? text + toml_line("example", hex_code(source, *deviation.example))
                           : text;
}

}  // namespace

std::vector<Deviation> parse_deviations(std::string_view text) {
  const toml::table root = parse_toml(text, kDeviationsVersion);
  const TomlTable file(root, kFileKeys);
  std::vector<Deviation> deviations;
  if (!file.has("deviation")) return deviations;
  if (!root["deviation"].is_array_of_tables()) {
    throw file.error("deviation", "each entry must begin with [[deviation]]");
  }
  for (const toml::node& entry : *root["deviation"].as_array()) {
    deviations.push_back(read_deviation(*entry.as_table()));
  }
  return deviations;
}

std::vector<Deviation> read_deviations(const std::string& path) {
  return parse_file(path, kLargestTomlFile, parse_deviations);
}

std::string deviations_to_toml(const std::vector<Deviation>& deviations) {
  std::string text = "# Known deviations for castcheck's --known.\nversion = " +
                     std::to_string(kDeviationsVersion) + '\n';
  for (const Deviation& deviation : deviations) {
    text += deviation.is_wide() ? "\n# Wide: this accepts any such fault in its scope.\n" : "\n";
    text += "[[deviation]]\n" + toml_line("reason", deviation.reason);
    text +=
        deviation.check.empty() ? cell_scope_lines(deviation) : toml_line("check", deviation.check);
    text += toml_line("fault", std::string(name(deviation.fault)));
    if (!deviation.cause.empty()) text += toml_line("cause", deviation.cause);
  }
  return text;
}

}  // namespace castcheck
