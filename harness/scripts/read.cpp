#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "harness/scripts/operation_reader.h"
#include "harness/text/lines.h"
#include "model/device_names.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

// Not within a file's name in quotes.
std::size_t find_in_line(std::string_view line, std::string_view wanted) {
  std::size_t found = line.find(wanted);
  for (std::size_t quote = line.find("@\""); quote < found;) {
    const std::size_t end = line.find('"', quote + 2);
    if (end == std::string_view::npos) break;
    if (found < end) found = line.find(wanted, end);
    quote = line.find("@\"", end);
  }
  return found;
}

std::string_view without_comment(std::string_view line) {
  if (line.size() > kMostScriptLineBytes) {
    throw std::invalid_argument(
        fmt::format("a line holds at most {} MiB", kMostScriptLineBytes >> 20));
  }
  const std::size_t comment = std::min(find_in_line(line, "#"), find_in_line(line, "//"));
  if (find_in_line(line, "1.#") < comment) {
    throw std::invalid_argument(
        "1.#INF and the like are not read; write inf or nan, and a blank before a comment");
  }
  line = line.substr(0, comment);
  if (line.find('\x1B') != std::string_view::npos) {
    throw std::invalid_argument("this line has terminal colour codes; remove them");
  }
  if (line.find('\0') != std::string_view::npos) {
    throw std::invalid_argument("this is binary data, or UTF-16 without its byte order mark");
  }
  return line;
}

// The NAME of `NAME = ...`, or nothing. An attribute may come first too, as in `core=1 add ...`.
std::string_view take_name(std::string_view& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return "";
  std::string_view name = text.substr(0, equals);
  name.remove_prefix(std::min(name.find_first_not_of(" \t"), name.size()));
  name = name.substr(0, name.find_last_not_of(" \t") + 1);
  if (!is_identifier(name)) return "";
  ScriptWords rest(text.substr(equals + 1));
  if (!is_script_keyword(rest.next_if_any().value_or("")) &&
      is_script_keyword(rest.peek().value_or("")))
    return "";
  text.remove_prefix(equals + 1);
  return name;
}

Format source_format(const Operation& operation) {
  if (const auto* cast = std::get_if<Astype>(&operation)) return cast->from;
  if (const auto* cast = std::get_if<Vcast>(&operation)) return cast->source.format;
  return result_format(operation);
}

// What the device gave, as far as the line says, and otherwise the model's result.
NamedValue value_of_line(const ScriptLine& line, const Outcome& outcome, std::size_t open_line) {
  const Observed observed = line.observed.value_or(Observed{});
  const Format format = result_format(line.step.operation);
  if (outcome.refusal && observed.result) return {vector_of(format, *observed.result)};
  if (outcome.refusal || observed.refused) {
    return {.tensor = {format},
            .why_absent = fmt::format("line {} is refused{}", line.number,
                                      outcome.refusal ? ": " + *outcome.refusal : "")};
  }
  NamedValue value{.tensor = outcome.result, .open_line = open_line};
  const std::size_t given = observed.result ? observed.result->size() : 0;
  for (std::size_t i = 0; i < value.tensor.codes.size(); ++i) {
    if (i < given) value.tensor.codes[i] = (*observed.result)[i];
    if (i >= given && i < outcome.open.size() && outcome.open[i]) value.open_line = line.number;
  }
  return value;
}

class ScriptReader {
 public:
  explicit ScriptReader(const ScriptContext& context)
      : start_(context.start), operands_(context.read_list) {
    script_.setup.start = start_.value_or(Start::reset);
  }

  void read_line(std::string_view line, std::size_t number) {
    line = without_comment(line);
    const std::size_t arrow = find_in_line(line, "=>");
    std::optional<std::string_view> after_arrow;
    if (arrow != std::string_view::npos) after_arrow = line.substr(arrow + 2);
    line = line.substr(0, arrow);
    const std::string_view name = take_name(line);
    ScriptWords words(line);
    if (words.empty() && !after_arrow && name.empty()) return;

    const std::string_view first = words.next("the operation's name");
    if (!name.empty() && first.find_first_of("[@") == 0)
      throw std::invalid_argument("a list needs its format before it, as in x = f32 [1 2]");
    const std::string keyword = lowercase(unqualified(first));
    const bool sets_up = keyword == "version" || keyword == "product";
    const bool defines = keyword == "create_mask" ||
                         (!name.empty() && !is_script_keyword(first) && is_script_format(first));
    if (!sets_up && !defines) return read_step(name, first, words, after_arrow, number);
    if (after_arrow || (sets_up && !name.empty()))
      throw std::invalid_argument(printable(keyword) + " has no result");
    if (sets_up) {
      keyword == "version" ? read_version(words) : read_product(words);
    } else if (name.empty()) {
      throw std::invalid_argument("a mask needs a name: preg = create_mask()");
    } else {
      operands_.define(name, keyword == "create_mask" ? read_mask(words) : read_list(first, words));
    }
    words.finish();
  }

  Script take() { return std::move(script_); }

 private:
  static void read_version(ScriptWords& words) {
    const std::uint64_t version = parse_count("the version", words.next("the version"));
    if (version != kScriptVersion) {
      throw std::invalid_argument(
          fmt::format("this script has version {}, and this castcheck reads version {}{}", version,
                      kScriptVersion, version > kScriptVersion ? "; use a newer castcheck" : ""));
    }
  }

  void read_product(ScriptWords& words) {
    if (std::exchange(has_product_, true) || !script_.lines.empty()) {
      throw std::invalid_argument("a script has one product line, before its first operation");
    }
    script_.setup.product = parse_product(words.next("the product's name"));
    if (const auto cores = words.attribute("cores")) {
      script_.setup.cores = parse_count("cores", *cores, kMostScriptCores);
      if (script_.setup.cores == 0) throw std::invalid_argument("a device needs at least 1 core");
    }
    if (const auto start = words.attribute("start"))
      script_.setup.start = start_.value_or(parse_start(*start));
  }

  static NamedValue read_mask(ScriptWords& words) {
    const auto argument = [&](std::string_view key, std::string_view otherwise) {
      const auto given = words.attribute(key);
      return given ? *given : words.next_if_any().value_or(otherwise);
    };
    const std::string_view pattern = argument("pattern", "ALL");
    return {.mask = mask_of_pattern(pattern, parse_script_format(argument("dtype", "f32")))};
  }

  NamedValue read_list(std::string_view format, ScriptWords& words) {
    NamedValue value{operands_.list(parse_script_format(format), words.next("the list of values"))};
    if (const auto shape = words.attribute("shape"))
      value.tensor.shape = operands_.values().sizes("shape", *shape);
    value.open_line = operands_.take_open_line();
    return value;
  }

  void read_step(std::string_view name, std::string_view operation, ScriptWords& words,
                 std::optional<std::string_view> after_arrow, std::size_t number) {
    if (script_.lines.size() == kMostScriptSteps) {
      throw std::invalid_argument(
          fmt::format("a script holds at most {} operations", with_commas(kMostScriptSteps)));
    }
    ScriptLine line{.number = number, .name = std::string(name)};
    line.step.operation = read_operation(operation, words, operands_, line.notes);
    if (const auto core = words.attribute("core")) {
      line.step.core = parse_count("core", *core, std::numeric_limits<std::uint32_t>::max());
    }
    words.finish();
    if (std::string note = operands_.values().take_note(); !note.empty())
      line.notes.push_back(std::move(note));
    if (after_arrow) line.observed = read_observed(ScriptWords(*after_arrow), line.step.operation);
    const std::size_t open_line = operands_.take_open_line();
    require_verifiable(line, open_line);
    script_.lines.push_back(std::move(line));
    if (!name.empty()) name_last_result(open_line);
  }

  // A device may have computed with other values than the model, and so have another status too.
  void require_verifiable(const ScriptLine& line, std::size_t open_line) {
    const Operation& operation = line.step.operation;
    const bool may_overflow =
        is_one_of<Astype, Vcast, Arithmetic>(operation) && is_float(result_format(operation));
    if (open_line != 0 && may_overflow) status_open_line_ = open_line;
    if (is_one_of<ClearFloatStatus>(operation)) status_open_line_ = 0;
    if (!line.observed) return;
    const bool verifies_status =
        line.observed->addr || (is_one_of<PeekStatus>(operation) && line.observed->result);
    const std::size_t doubt = verifies_status         ? status_open_line_
                              : line.observed->result ? open_line
                                                      : 0;
    if (doubt == 0) return;
    throw std::invalid_argument(fmt::format(
        "this rests on the result of line {}, which is open, so it cannot be verified; give what "
        "the device answered there, after =>",
        doubt));
  }

  // Only a name makes the reader run the model, and only as far as that.
  void name_last_result(std::size_t open_line) {
    const ScriptLine& line = script_.lines.back();
    if (gives_nothing(line.step.operation))
      throw std::invalid_argument("a write has no result to name");
    if (!model_) model_.emplace(script_.setup);
    Outcome outcome;
    while (followed_ < script_.lines.size())
      outcome = follow_line(*model_, script_.lines[followed_++]);
    operands_.define(line.name, value_of_line(line, outcome, open_line));
  }

  Observed read_observed(ScriptWords words, const Operation& operation) {
    if (words.empty()) throw std::invalid_argument("=> needs a result, ok or refused");
    const auto result = words.next_if_any();
    const std::string keyword = lowercase(result.value_or(""));
    Observed observed{.refused = keyword == "refused"};
    if (result && !observed.refused && keyword != "ok") {
      if (gives_nothing(operation))
        throw std::invalid_argument("a write has no result; say ok or refused");
      Tensor given = operands_.list(source_format(operation), result_format(operation),
                                    Column::results, *result);
      const auto* const cast = std::get_if<Vcast>(&operation);
      if (cast != nullptr && given.shape.size() > 1 && given.shape.size() == cast->shape.size() &&
          given.shape != cast->shape) {
        throw std::invalid_argument(fmt::format("{} has shape [{}], and the result [{}]",
                                                in_quotes(*result), fmt::join(given.shape, " "),
                                                fmt::join(cast->shape, " ")));
      }
      observed.result = std::move(given.codes);
    }
    const bool has_addr = is_one_of<ClearFloatStatus, GetFloatStatus>(operation);
    if (const auto addr = has_addr && !observed.refused ? words.attribute("addr") : std::nullopt) {
      observed.addr = operands_.list(Format::f32, *addr).codes;
    }
    words.finish();
    // Logs print few digits, so the nearest value is what they mean.
    operands_.values().take_note();
    return observed;
  }

  std::optional<Start> start_;
  Operands operands_;
  Script script_;
  bool has_product_ = false;
  std::optional<reference::Device> model_;
  std::size_t followed_ = 0;  // lines that it has run
  std::size_t status_open_line_ = 0;
};

}  // namespace

bool is_script_keyword(std::string_view word) {
  const std::string bare = lowercase(unqualified(word.substr(0, kLongestScriptName)));
  return bare == "version" || bare == "product" || bare == "create_mask" ||
         std::count(operation_names().begin(), operation_names().end(), bare) > 0;
}

Script parse_script(std::string_view text, const ScriptContext& context) {
  if (text.size() > kMostScriptBytes) {
    throw std::invalid_argument(
        fmt::format("a script holds at most {} MiB", kMostScriptBytes >> 20));
  }
  const Source source = memory_source("script", std::string(text));
  ScriptReader reader(context);
  for (LineReader lines(*source); lines.next();) {
    try {
      reader.read_line(lines.line(), lines.number());
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("line {}: {}", lines.number(), error.what()));
    }
  }
  return reader.take();
}

Scenario scenario_of(const Script& script) {
  Scenario scenario{script.setup};
  for (const ScriptLine& line : script.lines) scenario.steps.push_back(line.step);
  return scenario;
}

Outcome follow_line(reference::Device& device, const ScriptLine& line) {
  device.refuse_disputed(line.observed && line.observed->refused);
  return device.execute(line.step);
}

}  // namespace castcheck
