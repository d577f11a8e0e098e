#include "harness/scripts/mlir_tokens.h"

#include <algorithm>

namespace castcheck {
namespace {

constexpr std::string_view kCastName = "hivm.hir.vcast";
constexpr std::string_view kIrBlanks = " \t\f\v";

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '$';
}

// Of the token that `text` begins with.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("->") || text.starts_with(">=")) return 2;
  if (text[0] == '"') {
    for (std::size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
      if (text[i] == '"') return i + 1;
    }
    return 1;  // a log's stray quote must hide nothing
  }
  const bool has_sigil = std::string_view("%#!@^").find(text[0]) != std::string_view::npos;
  if (!has_sigil && !is_word_character(text[0])) return 1;
  const auto is_within = [&](char c) {
    return is_word_character(c) || (text[0] == '%' && (c == '#' || c == '-'));
  };
  return std::find_if_not(text.begin() + 1, text.end(), is_within) - text.begin();
}

}  // namespace

bool IrTokens::next_line() {
  rest_ = {};
  has_stray_quote_ = false;
  if (!lines_.next()) return false;
  rest_ = lines_.line();
  const auto refusal = [&](const char* cause) {
    return file_error(source_.name(), "line " + std::to_string(line()), cause);
  };
  if (rest_.find('\0') != std::string_view::npos || rest_.starts_with("ML\xEFR"))
    throw refusal("this is not text; if it is MLIR bytecode, print it with bishengir-opt first");
  if (rest_.find('\x1B') != std::string_view::npos &&
      rest_.find(kCastName) != std::string_view::npos)
    throw refusal("this line has terminal colour codes; remove them");
  return true;
}

std::string_view IrTokens::scan() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(kIrBlanks), rest_.size()));
  if (rest_.starts_with("//")) rest_ = {};
  if (rest_.empty()) return rest_;
  // After one quote with no end, looking for the end of each further one would be quadratic.
  token_ = rest_.substr(0, has_stray_quote_ && rest_[0] == '"' ? 1 : token_length(rest_));
  has_stray_quote_ = has_stray_quote_ || token_ == "\"";
  return token_;
}

char IrTokens::peek_behind() const {
  if (rest_.empty()) return 0;
  const std::size_t next = rest_.find_first_not_of(kIrBlanks, token_.size());
  return next == std::string_view::npos ? '\0' : rest_[next];
}

// The name also stands in the compiler's messages, in single quotes, and in locations.
bool IrTokens::is_cast(std::string_view token) const {
  if (token == kCastName) return peek_behind() != '\'';
  if (token.size() != kCastName.size() + 2 || !token.starts_with('"') ||
      token.substr(1, kCastName.size()) != kCastName)
    return false;
  const std::string_view behind = rest_.substr(token.size());
  const std::size_t operand = behind.find_first_not_of(" \t(");
  if (operand == std::string_view::npos) return true;
  return peek_behind() == '(' && behind[operand] != '"' &&
         !behind.substr(operand).starts_with("#loc") &&
         !behind.substr(operand).starts_with("unknown");
}

std::optional<std::string> IrTokens::next_cast() {
  do {
    if (rest_.find(kCastName) == std::string_view::npos) continue;
    while (!rest_.empty()) {
      const std::string_view token = scan();
      const bool found = is_cast(token);
      rest_.remove_prefix(token.size());
      if (!found) continue;
      taken_line_ = line();
      taken_bytes_ = 0;
      return std::string(token);
    }
  } while (next_line());
  return std::nullopt;
}

std::string_view IrTokens::peek() {
  do {
    if (const std::string_view token = scan(); !token.empty()) return is_cast(token) ? "" : token;
  } while (next_line());
  return "";
}

std::string IrTokens::take() {
  const std::string_view token = peek();
  if (token == "\"") throw std::invalid_argument("a string has no closing quote");
  taken_bytes_ += token.size();
  if (taken_bytes_ > kLongestIrCast)
    throw std::invalid_argument("it is over the limit of " + counted(kLongestIrCast, "byte"));
  rest_.remove_prefix(token.size());
  taken_line_ = line();
  return std::string(token);
}

}  // namespace castcheck
