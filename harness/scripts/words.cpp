#include "harness/scripts/words.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace castcheck {
namespace {

// Commas and parentheses count as spaces, so that a call can be pasted from a kernel.
constexpr std::string_view kSeparators = " \t,()";
constexpr std::string_view kWordEnds = " \t,()[]=";
constexpr std::size_t kMostWords = 32;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool skip_separators(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
  return !text.empty();
}

std::string_view take_word(std::string_view& text) {
  std::size_t end = std::min(text.find_first_of(kWordEnds), text.size());
  if (text.starts_with('[')) {
    end = text.find_first_of("[]", 1);
    if (end == std::string_view::npos) throw std::invalid_argument("a list has no closing ]");
    if (text[end++] == '[') {
      throw std::invalid_argument("lists do not nest; write one list and shape=[ROWS COLUMNS]");
    }
  }
  if (text.starts_with("@\"")) {
    end = text.find('"', 2);
    if (end++ == std::string_view::npos)
      throw std::invalid_argument("a file's name has no closing \"");
  }
  if (end == 0) throw std::invalid_argument("unexpected " + in_quotes(text));
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

}  // namespace

ScriptWords::ScriptWords(std::string_view text) {
  while (skip_separators(text)) {
    if (words_.size() + attributes_.size() == kMostWords) {
      throw std::invalid_argument("too many words; put a list of values in [brackets]");
    }
    const std::string_view word = take_word(text);
    if (!skip_separators(text) || !text.starts_with('=')) {
      words_.push_back(word);
      continue;
    }
    text.remove_prefix(1);
    if (!skip_separators(text)) throw std::invalid_argument(in_quotes(word) + " needs a value");
    std::string key = lowercase(word);
    for (const auto& given : attributes_) {
      if (given.first == key) throw std::invalid_argument(in_quotes(word) + " is given twice");
    }
    attributes_.emplace_back(std::move(key), take_word(text));
  }
}

std::string_view ScriptWords::next(std::string_view what) {
  if (taken_ == words_.size()) throw std::invalid_argument(fmt::format("{} is missing", what));
  return words_[taken_++];
}

std::optional<std::string_view> ScriptWords::next_if_any() {
  if (taken_ == words_.size()) return std::nullopt;
  return words_[taken_++];
}

std::optional<std::string_view> ScriptWords::peek() const {
  if (taken_ == words_.size()) return std::nullopt;
  return words_[taken_];
}

std::optional<std::string_view> ScriptWords::attribute(std::string_view key) {
  if (std::count(asked_.begin(), asked_.end(), key) == 0) asked_.push_back(key);
  for (const auto& given : attributes_) {
    if (given.first == key) return given.second;
  }
  return std::nullopt;
}

void ScriptWords::finish() const {
  if (taken_ < words_.size()) {
    throw std::invalid_argument(
        fmt::format("unexpected {}; a list is written [1 2 3], and an attribute key=value",
                    in_quotes(words_[taken_])));
  }
  for (const auto& given : attributes_) {
    if (asked_.empty()) throw std::invalid_argument("unexpected " + in_quotes(given.first + "="));
    parse_choice("attribute", given.first, asked_);
  }
}

void for_each_item(std::string_view list, const std::function<void(std::string_view)>& visit) {
  if (list.starts_with('[')) list = list.substr(1, list.size() - 2);
  bool has_tight_comma = false;
  bool has_plain_blank = false;
  skip_separators(list);
  while (!list.empty()) {
    const std::string_view item = take_word(list);
    const std::string_view rest = list;
    const bool has_more = skip_separators(list);
    const std::string_view gap = rest.substr(0, rest.size() - list.size());
    if (gap.starts_with('(')) {
      throw std::invalid_argument(in_quotes(item) + " is followed by (; a list holds plain values");
    }
    has_tight_comma =
        has_tight_comma || (has_more && gap == "," && is_digit(item.back()) && is_digit(list[0]));
    has_plain_blank =
        has_plain_blank || (has_more && gap.find_first_not_of(" \t") == std::string_view::npos);
    if (has_tight_comma && has_plain_blank) {
      throw std::invalid_argument(
          "a comma between digits, in a list divided by blanks, may be part of a number; write 1.5 "
          "or 1500, and divide a list in one way");
    }
    visit(item);
  }
}

}  // namespace castcheck
