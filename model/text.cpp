#include "model/text.h"

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <charconv>

namespace castcheck {

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string printable(std::string_view text, std::size_t most) {
  std::string safe;
  for (auto next = text.begin(); next != text.end();) {
    const auto first = next;
    const std::size_t fitted = safe.size();
    // What is not UTF-8 decodes to more than any character.
    const std::uint32_t code = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    if (is_control || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF) {
      safe += "\\x" + hex_digits(static_cast<unsigned char>(*first), 2);
      next = first + 1;
    } else {
      safe.append(first, next);
    }
    if (safe.size() > most) return safe.substr(0, fitted) + "...";
  }
  return safe;
}

std::string in_quotes(std::string_view text) { return '\'' + printable(text, 120) + '\''; }

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    if (!word.empty()) words.push_back(word);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

std::string shell_quoted(const std::string& word) {
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::invalid_argument unknown_choice(std::string_view what, std::string_view text,
                                     std::span<const std::string_view> choices) {
  std::string message("unknown ");
  message.append(what).append(" ").append(in_quotes(text)).append("; choose from");
  for (const std::string_view choice : choices) message.append(" ").append(choice);
  return std::invalid_argument(message);
}

std::size_t parse_choice(std::string_view what, std::string_view text,
                         std::span<const std::string_view> choices) {
  const std::string lower = lowercase(text);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (lowercase(choices[i]) == lower) return i;
  }
  throw unknown_choice(what, text, choices);
}

std::string hex_digits(std::uint64_t value, int digits) {
  std::string text;
  for (; value != 0 || static_cast<int>(text.size()) < digits; value >>= 4) {
    text += "0123456789ABCDEF"[value & 15];
  }
  std::reverse(text.begin(), text.end());
  return text;
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  return whole_number<std::uint64_t>(text, 16);
}

std::string with_commas(std::uint64_t count) {
  const std::string digits = std::to_string(count);
  std::string text;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (i > 0 && (digits.size() - i) % 3 == 0) text += ',';
    text += digits[i];
  }
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return with_commas(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace castcheck
