#include "harness/text/toml_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/format.h"
#include "model/names.h"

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

// Bytes outside ASCII stay only if the whole is valid UTF-8, which the parser demands.
std::string toml_string(const std::string& text) {
  const auto quote = [&](bool keep_high_bytes) {
    std::string quoted = "\"";
    for (const char c : text) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !keep_high_bytes)) {
        quoted += fmt::format("\\u{:04X}", byte);
      } else {
        quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
      }
    }
    return quoted + '"';
  };
  try {
    static_cast<void>(toml::parse("text = " + quote(true)));
    return quote(true);
  } catch (const toml::parse_error&) {
    return quote(false);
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
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) continue;
    std::string what = "unknown key " + in_quotes(key) + "; choose from";
    for (const std::string_view valid : keys) what.append(" ").append(valid);
    throw error(key, what);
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

std::uint64_t parse_code(Format format, std::string_view text) {
  const auto code = parse_hex(text);
  if (code && *code <= code_mask(format)) return *code;
  throw std::invalid_argument(
      fmt::format("{} is not a code of {} in hex", in_quotes(text), name(format)));
}

std::string toml_line(std::string_view key, const std::string& text) {
  return fmt::format("{} = {}\n", key, toml_string(text));
}

std::string toml_line(std::string_view key, const std::vector<std::string>& items) {
  constexpr std::size_t kLineLength = 96;
  if (items.size() <= 1) return items.empty() ? "" : toml_line(key, items[0]);
  std::string text = fmt::format("{} = [", key);
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = toml_string(items[i]);
    const bool wraps = i > 0 && text.size() - line_start + item.size() > kLineLength;
    if (wraps) line_start = text.size();
    if (i > 0) text += wraps ? ",\n  " : ", ";
    text += item;
  }
  return text + "]\n";
}

}  // namespace castcheck
