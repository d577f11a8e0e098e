#include "harness/text/toml_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace castcheck {
namespace {

// The parser recurses on dotted keys without a limit of its own.
void refuse_long_key_chains(std::string_view text) {
  constexpr std::size_t kMostDots = 256;
  std::size_t dots = 0;
  std::size_t line = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') {
      dots = 0;
      ++line;
    }
    const bool lone_dot =
        text[i] == '.' && i > 0 && text[i - 1] != '.' && !text.substr(i).starts_with("..");
    if (lone_dot && ++dots > kMostDots) {
      throw std::runtime_error(fmt::format("line {}: more than {} dots", line, kMostDots));
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view text, int newest_version) {
  refuse_long_key_chains(text);
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(
        fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
  const auto version = table["version"].value_exact<std::int64_t>();
  if (!version || *version < 1) throw std::runtime_error("it must begin with `version = 1`");
  if (*version > newest_version) {
    throw std::runtime_error(
        fmt::format("its version, {}, is newer than this castcheck reads", *version));
  }
  return table;
}

TomlTable::TomlTable(const toml::table& table, std::span<const std::string_view> keys)
    : table_(table) {
  for (const auto& entry : table) {
    const std::string_view key = entry.first.str();
    if (std::find(keys.begin(), keys.end(), key) == keys.end())
      throw error(key, unknown_choice("key", key, keys).what());
  }
}

std::runtime_error TomlTable::error(std::string_view key, const std::string& what) const {
  const toml::node& node = has(key) ? *table_.get(key) : table_;
  return std::runtime_error(fmt::format("line {}: {}", node.source().begin.line, what));
}

std::string TomlTable::text(std::string_view key) const {
  const auto value = table_[key].value_exact<std::string>();
  if (!value || value->empty())
    throw error(key, fmt::format("`{}` must be given, as a string", key));
  return *value;
}

std::uint64_t TomlTable::number(std::string_view key, std::uint64_t most) const {
  const auto value = has(key) ? table_[key].value_exact<std::int64_t>() : 0;
  if (!value || *value < 0 || static_cast<std::uint64_t>(*value) > most) {
    throw error(key, fmt::format("`{}` must be a whole number from 0 to {}", key, most));
  }
  return *value;
}

bool TomlTable::flag(std::string_view key) const {
  const auto value = has(key) ? table_[key].value_exact<bool>() : false;
  if (!value) throw error(key, fmt::format("`{}` must be true or false", key));
  return *value;
}

std::vector<const toml::table*> TomlTable::tables(std::string_view key) const {
  if (!has(key)) return {};
  if (!table_[key].is_array_of_tables())
    throw error(key, fmt::format("each entry must begin with [[{}]]", key));
  std::vector<const toml::table*> entries;
  for (const toml::node& entry : *table_[key].as_array()) entries.push_back(entry.as_table());
  return entries;
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  if (!has(key)) return {};
  const toml::array* const array = table_[key].as_array();
  if (array == nullptr) return {text(key)};
  if (!array->is_homogeneous(toml::node_type::string)) {
    throw error(key, fmt::format("`{}` must be a string, or a list of at least one", key));
  }
  std::vector<std::string> items;
  for (const toml::node& item : *array) items.push_back(item.as_string()->get());
  return items;
}

}  // namespace castcheck
