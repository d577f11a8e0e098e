#include "harness/cli/command.h"

#include <fmt/format.h>

#include <charconv>
#include <stdexcept>

#include "model/names.h"

namespace castcheck::cli {

const std::string& Arguments::text(const std::string& name) const {
  if (!has(name)) throw std::invalid_argument(name + " is required");
  if (given.at(name).size() > 1) throw std::invalid_argument(name + " is given more than once");
  return given.at(name).at(0);
}

std::string Arguments::text_or(const std::string& name, const std::string& otherwise) const {
  return has(name) ? text(name) : otherwise;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> items;
  if (!has(name)) return items;
  for (const std::string& value : given.at(name)) {
    items.emplace_back();
    for (const char c : value) {
      if (c == ',') {
        items.emplace_back();
      } else if (c != ' ') {
        items.back() += c;
      }
    }
  }
  return items;
}

std::optional<std::uint64_t> Arguments::number(const std::string& name, std::uint64_t least,
                                               std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const std::string& digits = text(name);
  std::uint64_t value = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (parsed.ec != std::errc() || parsed.ptr != digits.data() + digits.size() || value < least ||
      value > most) {
    throw std::invalid_argument(fmt::format("{} takes a whole number from {} to {}, not {}", name,
                                            least, most, in_quotes(digits)));
  }
  return value;
}

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::string shell_quoted(const std::string& word) {
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace castcheck::cli
