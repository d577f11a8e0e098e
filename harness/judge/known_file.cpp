#include "harness/judge/known_file.h"

#include <algorithm>
#include <sstream>

#include "harness/judge/causes/descriptions.h"
#include "harness/judge/causes/device_explanations.h"
#include "harness/judge/known.h"
#include "harness/text/lines.h"
#include "harness/text/toml_lines.h"
#include "harness/text/toml_table.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "model/stochastic.h"
#include "reports/recorded.h"

namespace castcheck {
namespace {

// The second added exact entries, the third `bias_bits`, and the fourth the block suite. A file has
// the least that it needs.
constexpr int kDeviationsVersion = 4;
constexpr std::array<std::string_view, 2> kFileKeys = {"version", "deviation"};
constexpr const char* kDefaultPolicy = "default";

std::vector<std::string_view> deviation_keys(bool of_check, bool first_version) {
  std::vector<std::string_view> keys = {"reason", "fault", "cause"};
  if (of_check) keys.emplace_back("check");
  if (!of_check)
    keys.insert(keys.end(),
                {"from", "to", "round", "sat", "profile", "class", "inputs", "example"});
  if (!first_version) keys.insert(keys.end(), {"wide", "recorded", "policy", "digests"});
  if (!first_version && !of_check) keys.insert(keys.end(), {"answers", "bias_bits"});
  return keys;
}

Sample parse_listed_answer(Format from, Format to, const std::string& text) {
  std::istringstream words(text);
  std::array<std::string, 4> word;
  for (std::string& next : word) words >> next;
  if (word[1].empty() || !word[3].empty())
    throw std::invalid_argument(in_quotes(text) + " must be an input, a result and perhaps flags");
  // A wrong result may have bits outside its format.
  const auto got = parse_hex(word[1]);
  if (!got || *got > ~std::uint64_t{0} >> (64 - 8 * element_size(to)))
    throw std::invalid_argument(in_quotes(word[1]) + " is not a code of " + std::string(name(to)));
  Sample answer{parse_code(from, word[0]), *got};
  if (!word[2].empty()) answer.flags = parse_code(Format::u8, word[2]);
  return answer;
}

Interval parse_interval(Format format, std::string_view text) {
  const std::size_t dots = text.find("..");
  const Interval interval{
      parse_code(format, text.substr(0, dots)),
      parse_code(format, dots == std::string::npos ? text : text.substr(dots + 2))};
  if (interval.first > interval.last)
    throw std::invalid_argument(in_quotes(text) + " runs backwards");
  return interval;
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
  if (table.has("answers") && filter.from.size() + filter.to.size() > 2)
    throw table.error("answers", "`answers` needs `from` and `to` to be one format each");
  deviation.answers = table.list("answers", [&](const std::string& t) {
    return parse_listed_answer(source, filter.to[0], t);
  });
  std::sort(deviation.answers.begin(), deviation.answers.end());
  if (table.has("bias_bits") != (deviation.fault == Fault::bias))
    throw table.error("bias_bits", "`bias_bits` and fault = \"bias\" go together");
  if (table.has("bias_bits"))
    deviation.bias_bits = static_cast<int>(table.number("bias_bits", kMostRandomBits));
  if (!deviation.bias_bits && deviation.cause.empty() && deviation.classes.empty() &&
      deviation.inputs.empty() && deviation.answers.empty() && deviation.digests.empty()) {
    throw table.error("", "the scope is too wide; give `cause`, `class` or `inputs`");
  }
  try {
    select_cells(filter);
  } catch (const std::invalid_argument& cause) {
    throw table.error("round", cause.what());
  }
  // Whoever narrows the scope by hand need not find the digests too.
  const std::size_t digests = deviation.digests.size();
  std::erase_if(deviation.digests, [&](const auto& entry) {
    const std::vector<CaseClass>& classes = deviation.classes;
    return !filter.matches(entry.first.cell) ||
           (!classes.empty() &&
            std::count(classes.begin(), classes.end(), entry.first.case_class) == 0);
  });
  if (digests > 0 && deviation.digests.empty())
    throw table.error("digests", "none of the digests lies in this scope");
  if (is_id_without_prediction(deviation.cause)) {
    throw table.error("cause",
                      in_quotes(deviation.cause) +
                          " cannot stand in a deviation; --write-known records such answers");
  }
  if (!deviation.cause.empty() && explanations_named(deviation).empty()) {
    throw table.error("cause",
                      in_quotes(deviation.cause) + " is no cause that these cells can have");
  }
}

void read_check_scope(const TomlTable& table, const Deviation& deviation) {
  if (deviation.cause.empty() && deviation.check.starts_with('*')) {
    throw table.error("check", "the scope is too wide; name the operation, or give `cause`");
  }
  if (!deviation.cause.empty() && !is_check_cause(deviation.cause) && !has_block_cause(deviation)) {
    throw table.error("cause", in_quotes(deviation.cause) + " is no cause that a check can have");
  }
}

void read_record(const TomlTable& table, Deviation& deviation) {
  const auto lines = table.list(
      "digests", [&](const std::string& line) { return parse_digest_line(deviation, line); });
  if (lines.empty() || !deviation.exact) return;
  deviation.digests = {lines.begin(), lines.end()};
  deviation.recorded_run = table.text("recorded");
  if (table.text("policy") != kDefaultPolicy) deviation.recorded_policy = table.text("policy");
}

void require_exact(const TomlTable& table, const Deviation& deviation) {
  const bool lists_failures = !has_answer(deviation.fault) && !deviation.inputs.empty();
  if (lists_failures || deviation.bias_bits || !deviation.answers.empty() ||
      !deviation.digests.empty())
    return;
  if (has_answer(deviation.fault) && !deviation.cause.empty() && names_each_wrong_answer(deviation))
    return;
  throw table.error("",
                    "this would accept faults other than today's; let --write-known record them, "
                    "or say `wide = true`");
}

Deviation read_deviation(const toml::table& entry, bool first_version) {
  const bool of_check = entry.contains("check");
  const TomlTable table(entry, deviation_keys(of_check, first_version));
  Deviation deviation{.reason = table.text("reason"),
                      .exact = !first_version && !table.flag("wide")};
  if (table.has("fault")) deviation.fault = table.one("fault", parse_fault);
  if (table.has("cause")) deviation.cause = table.text("cause");
  if (of_check) deviation.check = table.text("check");
  read_record(table, deviation);
  if (of_check) {
    read_check_scope(table, deviation);
  } else {
    read_cell_scope(table, deviation);
  }
  if (deviation.exact) require_exact(table, deviation);
  if (!deviation.exact && !deviation.answers.empty())
    throw table.error("answers", "a wide entry takes `inputs`, not `answers`");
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
  text += list_line("answers", deviation.answers, [&](const Sample& answer) {
    return hex_code(source, answer.input) + ' ' + hex_code(cells.to.at(0), answer.got) +
           (answer.flags ? ' ' + hex_digits(*answer.flags, 2) : "");
  });
  return deviation.example ? text + toml_line("example", hex_code(source, *deviation.example))
                           : text;
}

std::string record_lines(const Deviation& deviation) {
  if (deviation.digests.empty()) return "";
  const std::string& policy = deviation.recorded_policy;
  return toml_line("recorded", deviation.recorded_run) +
         toml_line("policy", policy.empty() ? kDefaultPolicy : policy) +
         toml_line("digests", digest_lines(deviation));
}

}  // namespace

std::vector<Deviation> parse_deviations(std::string_view text) {
  const toml::table root = parse_toml(text, kDeviationsVersion);
  const TomlTable file(root, kFileKeys);
  std::vector<Deviation> deviations;
  for (const toml::table* entry : file.tables("deviation"))
    deviations.push_back(read_deviation(*entry, root["version"] == 1));
  return deviations;
}

std::vector<Deviation> read_deviations(const std::string& path) {
  return parse_file(path, kLargestDeviationFile, parse_deviations);
}

std::string deviations_to_toml(const std::vector<Deviation>& deviations) {
  // Without an exact entry it is the first release's text, of which journals have a digest.
  const bool first_version =
      std::none_of(deviations.begin(), deviations.end(),
                   [](const Deviation& one) { return one.exact || one.bias_bits; });
  const bool has_bias = std::any_of(deviations.begin(), deviations.end(),
                                    [](const Deviation& one) { return one.bias_bits.has_value(); });
  const bool has_blocks =
      std::any_of(deviations.begin(), deviations.end(), [](const Deviation& one) {
        return one.exact && one.check.find("quantize") != std::string::npos;
      });
  const int version = has_blocks ? kDeviationsVersion : has_bias ? 3 : first_version ? 1 : 2;
  std::string text =
      "# Known deviations for castcheck's --known.\nversion = " + std::to_string(version) + '\n';
  for (const Deviation& deviation : deviations) {
    const bool accepts_any = first_version && deviation.cause.empty() && deviation.inputs.empty();
    text += accepts_any ? "\n# Wide: this accepts any such fault in its scope.\n" : "\n";
    text += "[[deviation]]\n" + toml_line("reason", deviation.reason);
    text +=
        deviation.check.empty() ? cell_scope_lines(deviation) : toml_line("check", deviation.check);
    text += toml_line("fault", std::string(name(deviation.fault)));
    if (deviation.bias_bits) text += "bias_bits = " + std::to_string(*deviation.bias_bits) + '\n';
    if (!deviation.cause.empty()) text += toml_line("cause", deviation.cause);
    text += first_version || deviation.exact ? record_lines(deviation) : "wide = true\n";
  }
  return text;
}

}  // namespace castcheck
