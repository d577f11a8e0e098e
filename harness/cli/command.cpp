#include "harness/cli/command.h"

#include <fmt/format.h>

#include <stdexcept>

#include "model/text.h"

namespace castcheck::cli {

const std::string& Arguments::text(const std::string& name) const {
  if (!has(name)) throw std::invalid_argument(name + " is required");
  if (given.at(name).size() > 1) throw std::invalid_argument(name + " is given more than once");
  return given.at(name).at(0);
}

std::optional<std::string> Arguments::text_if_any(const std::string& name) const {
  return has(name) ? std::optional(text(name)) : std::nullopt;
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
  const auto value = whole_number<std::uint64_t>(text(name));
  if (value && least <= *value && *value <= most) return value;
  throw std::invalid_argument(fmt::format("{} takes a whole number from {} to {}, not {}", name,
                                          least, most, in_quotes(text(name))));
}

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

}  // namespace castcheck::cli
