#include "harness/cli/testfloat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "harness/cli/options.h"
#include "harness/cli/testfloat_names.h"
#include "harness/vectors/manifest.h"
#include "harness/vectors/rows.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

const Option* option_named(const Command& command, std::string_view name) {
  for (const Option& option : command.options) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

// The operands of `replay` are all cases, whatever they are called.
bool takes_testfloat_names(const Command& command) {
  return command.name != "replay" && option_named(command, "--from") != nullptr &&
         option_named(command, "--round") != nullptr;
}

bool is_on_disk(const std::string& path) {
  std::error_code missing;
  return std::filesystem::exists(path, missing);
}

// Whether the file's form is left to --form.
bool has_no_telling_extension(const std::string& path) {
  return form_of(path, Form::txt) != form_of(path, Form::bin);
}

class TestFloatRewrite {
 public:
  TestFloatRewrite(const Command& command, const std::vector<std::string>& words)
      : command_(command), words_(words) {
    while (next_ < words_.size()) read_word();
  }

  std::vector<std::string> rewritten() {
    // The parser says so, whereas an added word would become that value.
    if (lacks_last_value_) return words_;
    if (takes_testfloat_names(command_) && !given_.has("--block")) take_function();
    if (!function_ && !has_rewritten_) return words_;
    if (function_) refuse_unknown_flags();
    add_flags();
    add_bit_checks();
    if (function_) {
      add_cell();
      add_streams();
    }
    std::vector<std::string> words = {words_.front()};
    words.insert(words.end(), options_.begin(), options_.end());
    words.insert(words.end(), operands_.begin(), operands_.end());
    return words;
  }

 private:
  bool has(std::string_view option) const { return option_named(command_, option) != nullptr; }
  bool is(std::string_view command) const { return command_.name == command; }
  // Such a target says itself which saturation and profile it has.
  bool has_declaring_target() const { return given_.has("--plugin") || given_.has("--exec"); }
  bool has_round_port() const {
    const std::vector<std::string> ports = given_.list("--port");
    return std::any_of(ports.begin(), ports.end(), [](const std::string& port) {
      return lowercase(port).starts_with("round=");
    });
  }

  void add(const std::string& option, std::string_view value) {
    options_.push_back(fmt::format("{}={}", option, value));
    given_.given[option].emplace_back(value);
  }
  void add_default(const std::string& option, std::string_view value) {
    if (!given_.has(option)) add(option, value);
  }

  void read_word() {
    const std::string& word = words_[next_++];
    if (word == "--") {
      // The parser reads all that follows as operands, and so must get this too.
      operands_.insert(operands_.end(), words_.begin() + next_ - 1, words_.end());
      next_ = words_.size();
    } else if ((word == "--exact" || word == "--notexact") && has(word)) {
      exact_ = word == "--exact";
      has_rewritten_ = true;
    } else if (word.starts_with("--")) {
      read_own_option(word);
    } else if (word.starts_with('-') && !is_on_disk(word) && read_flag(word)) {
      has_rewritten_ = true;
    } else {
      operands_.push_back(word);
    }
  }

  void read_own_option(const std::string& word) {
    options_.push_back(word);
    const std::string name = word.substr(0, word.find('='));
    std::vector<std::string>& values = given_.given[name];
    if (name != word) return values.push_back(word.substr(name.size() + 1));
    const Option* const option = option_named(command_, name);
    if (option == nullptr || option->value.empty()) return;
    lacks_last_value_ = next_ == words_.size();
    if (lacks_last_value_) return;
    options_.push_back(words_[next_++]);
    values.push_back(options_.back());
    while (option->repeats() && next_ < words_.size() && !words_[next_].starts_with('-') &&
           (!looks_like_testfloat_function(words_[next_]) || is_on_disk(words_[next_]))) {
      options_.push_back(words_[next_++]);
    }
  }

  // False if it is none of TestFloat's. Of two that contradict each other, the last counts.
  bool read_flag(const std::string& word) {
    if (!takes_testfloat_names(command_) && !has("--notexact")) return false;
    const std::string flag = lowercase(word.substr(1));
    const auto round = flag.starts_with('r') ? testfloat_round(flag.substr(1)) : std::nullopt;
    if (round) {
      settings_["--round"] = {word, std::string(name(*round))};
    } else if (flag == "exact" || flag == "notexact") {
      exact_ = flag == "exact";
    } else if (flag == "tininessbefore" || flag == "tininessafter") {
      settings_["--tininess"] = {word, flag == "tininessbefore" ? "before" : "after"};
    } else if (flag == "level" || flag == "level1" || flag == "level2") {
      const std::uint64_t level = flag == "level" ? number_after(word) : flag.back() - '0';
      if (level != 1 && level != 2) throw std::invalid_argument(word + " takes 1 or 2");
      settings_["--level"] = {word, level == 1 ? "quick" : "standard"};
    } else if (flag == "seed" || flag == "n") {
      settings_[flag == "n" ? "--max" : "--seed"] = {word, std::to_string(number_after(word))};
    } else if (flag == "checknans" || flag == "checkinvints" || flag == "checkall") {
      if (flag != "checkinvints") nan_check_ = word;
      if (flag != "checknans") integer_check_ = word;
    } else if (flag == "errors") {
      // Findings are grouped, so there is no list of errors to cut short.
      number_after(word);
    } else if (flag == "help") {
      options_.emplace_back("--help");
    } else if (flag == "forever") {
      throw std::invalid_argument("-forever has no equivalent; use `castcheck fuzz --time N`");
    } else if (flag == "prefix") {
      throw std::invalid_argument("-prefix has no equivalent; print that line before the vectors");
    } else {
      // These change no verdict on our formats in TestFloat either.
      return flag == "errorstop" || flag == "precision32" || flag == "precision64" ||
             flag == "precision80";
    }
    return true;
  }

  std::uint64_t number_after(const std::string& flag) {
    const auto number =
        next_ < words_.size() ? whole_number<std::uint64_t>(words_[next_++]) : std::nullopt;
    if (!number) throw std::invalid_argument(flag + " needs a whole number after it");
    return *number;
  }

  void take_function() {
    const auto end = std::find(operands_.begin(), operands_.end(), "--");
    const auto found = std::find_if(operands_.begin(), end, looks_like_testfloat_function);
    if (found == end || names_a_file(*found, found == operands_.begin())) return;
    function_ = parse_testfloat_function(*found);
    operands_.erase(found);
  }

  // A command line that is whole without the name keeps it as a file.
  bool names_a_file(const std::string& word, bool is_first) const {
    if (!given_.has("--from") || !given_.has("--to"))
      return is("verify") && operands_.size() == 1 && is_on_disk(manifest_path(word));
    if (!is_first || is_on_disk(word)) return true;
    try {
      const TestFloatFunction function = parse_testfloat_function(word);
      // The file is yet to be written, so only a name of another pair is taken for a mistake.
      return is("gen") && !given_.has("--out") && agrees("--from", name(function.from)) &&
             agrees("--to", name(function.to));
    } catch (const std::invalid_argument&) {
      return has("--form");
    }
  }

  // Otherwise `gen` would write a file of that name.
  void refuse_unknown_flags() const {
    for (const std::string& word : operands_) {
      if (word == "--") break;
      const bool is_value = is("explain") && operands_.size() == 1;
      if (word.size() > 1 && word[0] == '-' &&
          std::isalpha(static_cast<unsigned char>(word[1])) != 0 && !is_value &&
          !is_on_disk(word)) {
        throw std::invalid_argument(
            in_quotes(word) +
            " is no flag of TestFloat's that castcheck takes; the modes are -rnear_even, "
            "-rnear_maxMag, -rminMag, -rmin, -rmax and -rodd");
      }
    }
  }

  bool agrees(const std::string& option, std::string_view value) const {
    const std::vector<std::string> texts = given_.list(option);
    return std::all_of(texts.begin(), texts.end(), [&](const std::string& text) {
      if (option == "--from" || option == "--to") return name(parse_format(text)) == value;
      return option == "--round" ? name(parse_round(text)) == value : lowercase(text) == value;
    });
  }

  // `word` is what the user wrote.
  void require(const std::string& word, const std::string& option, std::string_view value) {
    if (!has(option)) {
      throw std::invalid_argument(fmt::format("{} means {}, which `castcheck {}` does not take",
                                              word, option, command_.name));
    }
    if (!agrees(option, value)) {
      throw std::invalid_argument(fmt::format("{} means {} {}, so it cannot go with {} {}", word,
                                              option, value, option,
                                              printable(given_.given.at(option).back())));
    }
    add_default(option, value);
  }

  void add_flags() {
    // It tells the conventions from the answers.
    if (is("identify")) settings_.erase("--tininess");
    for (const auto& [option, setting] : settings_) require(setting.word, option, setting.value);
    if (exact_ && has("--exact")) options_.emplace_back(*exact_ ? "--exact" : "--notexact");
  }

  void add_cell() {
    const TestFloatFunction& function = *function_;
    require(function.name, "--from", name(function.from));
    require(function.name, "--to", name(function.to));
    if (function.round) require(function.name, "--round", name(*function.round));
    if (function.exact && exact_ == false)
      throw std::invalid_argument(function.name + " raises inexact, so it cannot be notexact");
    if (is("identify")) return;

    if (!has_round_port()) add_default("--round", name(Round::rint));
    if (!exact_ && !function.exact && rounds_to_an_integer({function.from, function.to}) &&
        has(kNotexactByName))
      add(kNotexactByName, function.name);
    if (given_.has("--ctrl")) return;
    // testfloat_ver wants a limit for an invalid integer. Who judges leaves it open which one.
    const bool names_a_platform = given_.has("--profile") && !agrees("--profile", "ieee");
    const bool wraps =
        given_.has("--round") && is_trunc_with_overflow(given_.list("--round").front());
    if (!is_integer(function.to) || !has_declaring_target()) {
      const bool writes = is("gen") || is("convert");
      add_default("--sat",
                  on_off(writes && is_integer(function.to) && !names_a_platform && !wraps));
    }
    if (!has_declaring_target()) add_default("--profile", name(Profile::ieee));
  }

  void add_streams() {
    if (!has("--form")) return;
    if (is("verify") && operands_.size() == 1 && is_on_disk(manifest_path(operands_[0]))) {
      throw std::invalid_argument(function_->name +
                                  " cannot go with a folder, whose manifest names the cells");
    }
    const bool writes_a_folder = is("gen") && given_.has("--out");
    const std::size_t needed = is("convert") ? 2 : 1;
    const bool has_target = has_declaring_target() || given_.has("--verilog");
    if (!writes_a_folder && !has_target && operands_.size() < needed)
      operands_.resize(needed, std::string(kStandardStream));
    const auto needs_a_form = [this](const std::string& word) {
      return word != "--" && has_no_telling_extension(word) &&
             !(is("gen") && names_a_circuit(word));
    };
    if (writes_a_folder || std::any_of(operands_.begin(), operands_.end(), needs_a_form))
      add_default("--form", name(Form::txt));
  }

  // TestFloat takes those bits from the SoftFloat that it was built with, and we from a profile.
  void add_bit_checks() {
    if (function_ && (!is_float(function_->from) || !is_float(function_->to))) nan_check_.clear();
    if (function_ && !is_integer(function_->to)) integer_check_.clear();
    const std::string& word = nan_check_.empty() ? integer_check_ : nan_check_;
    if (word.empty()) return;
    if (!has("--strict"))
      throw std::invalid_argument(word + " goes with a command that judges, such as verify");
    if (!given_.has("--profile") && !given_.has("--ctrl")) {
      throw std::invalid_argument(
          word + " compares bits that depend on the platform; add --profile x86, arm or riscv");
    }
    if (!given_.has("--strict")) options_.emplace_back("--strict");
  }

  struct FlagSetting {
    std::string word;
    std::string value;
  };

  const Command& command_;
  const std::vector<std::string>& words_;
  std::size_t next_ = 1;
  std::vector<std::string> options_;  // ours, as the parser will get them
  Arguments given_;                   // the same, by name
  std::vector<std::string> operands_;
  bool has_rewritten_ = false;
  bool lacks_last_value_ = false;
  std::optional<TestFloatFunction> function_;
  std::map<std::string, FlagSetting> settings_;  // by our option
  std::optional<bool> exact_;
  std::string nan_check_;  // the flag that asks for it
  std::string integer_check_;
};

}  // namespace

std::vector<std::string> without_testfloat_words(const Command& command,
                                                 const std::vector<std::string>& words) {
  const auto asks_for_help = [](const std::string& word) {
    return word == "--help" || word == "-h";
  };
  if (std::any_of(words.begin(), words.end(), asks_for_help)) return words;
  return TestFloatRewrite(command, words).rewritten();
}

std::string testfloat_help(const Command& command) {
  if (!takes_testfloat_names(command)) return "";
  return "\n\nTestFloat's names and flags can stand for the cell, as in f32_to_i32 -rminMag -exact:"
         "\nsee docs/testfloat.md.";
}

}  // namespace castcheck::cli
