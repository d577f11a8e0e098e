#include "harness/scripts/operands.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

bool is_value_word(std::string_view word) {
  constexpr std::array<std::string_view, 11> kWords = {
      "inf", "infinity", "nan", "on", "off", "true", "false", "ok", "refused", "all", "none"};
  return std::count(kWords.begin(), kWords.end(), lowercase(word)) > 0;
}

}  // namespace

bool is_identifier(std::string_view word) {
  const auto is_letter = [](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !word.empty() && is_letter(word[0]) && std::all_of(word.begin(), word.end(), [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9');
  });
}

void Operands::define(std::string_view name, NamedValue value) {
  if (is_value_word(name) || is_script_format(name) || is_script_keyword(name))
    throw std::invalid_argument(in_quotes(name) + " has a meaning already; choose another name");
  if (name.size() > kLongestScriptName)
    throw std::invalid_argument(fmt::format("a name has at most {} letters", kLongestScriptName));
  if (names_.size() == kMostScriptSteps && !names_.contains(name)) {
    throw std::invalid_argument(
        fmt::format("a script holds at most {} names", with_commas(kMostScriptSteps)));
  }
  values_.spend(value.tensor.codes.size());
  names_[std::string(name)] = std::move(value);
}

const NamedValue* Operands::find(std::string_view word) const {
  const auto found = names_.find(word);
  return found == names_.end() ? nullptr : &found->second;
}

const Tensor& Operands::use(std::string_view word, const NamedValue& named) {
  if (named.mask) throw std::invalid_argument(in_quotes(word) + " is a mask, and holds no values");
  if (!named.why_absent.empty())
    throw std::invalid_argument(in_quotes(word) + " has no value: " + named.why_absent);
  if (named.open_line != 0) open_line_ = named.open_line;
  return named.tensor;
}

Tensor Operands::from_file(Format from, Format to, Column column, std::string_view word) {
  const bool is_quoted = word.starts_with("@\"");
  const std::string path(is_quoted ? word.substr(2, word.size() - 3) : word.substr(1));
  if (path.empty()) throw std::invalid_argument("@ needs a file's name right after it");
  if (!read_list_) throw std::invalid_argument("this script cannot take a list from a file");
  Tensor tensor = read_list_({path, from, to, column, kLargestTensor});
  values_.spend(tensor.codes.size());
  return tensor;
}

Tensor Operands::list(Format from, Format to, Column column, std::string_view word) {
  const Format format = column == Column::inputs ? from : to;
  if (word.starts_with('@')) return from_file(from, to, column, word);
  const NamedValue* const named = find(word);
  if (named == nullptr) {
    if (!is_identifier(word) || is_value_word(word))
      return vector_of(format, values_.list(format, word));
    return vector_of(format, {element(format, word)});
  }
  const Tensor& tensor = use(word, *named);
  if (tensor.format != format) {
    throw std::invalid_argument(fmt::format("{} holds {}, and {} is needed here", in_quotes(word),
                                            name(tensor.format), name(format)));
  }
  values_.spend(tensor.codes.size());
  return tensor;
}

std::uint64_t Operands::element(Format format, std::string_view word) {
  if (find(word) == nullptr && !word.starts_with('@')) {
    if (!is_identifier(word) || is_value_word(word)) return values_.element(format, word);
    throw std::invalid_argument(
        fmt::format("{} is not a value of {}, nor a name that an earlier line defines",
                    in_quotes(word), name(format)));
  }
  const Tensor tensor = list(format, word);
  if (tensor.codes.size() == 1) return tensor.codes[0];
  throw std::invalid_argument(fmt::format("{} holds {}, and one is needed here", in_quotes(word),
                                          counted(tensor.codes.size(), "value")));
}

std::optional<std::uint64_t> Operands::named_number(std::string_view word) {
  const NamedValue* const named = find(word);
  if (named == nullptr) return std::nullopt;
  const Tensor& tensor = use(word, *named);
  if (tensor.codes.size() == 1 && !is_float(tensor.format) && !is_signed_integer(tensor.format))
    return tensor.codes[0];
  throw std::invalid_argument(in_quotes(word) + " is not one truth value or unsigned integer");
}

std::size_t Operands::take_open_line() { return std::exchange(open_line_, 0); }

}  // namespace castcheck
