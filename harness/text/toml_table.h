// Checked access to one table of a TOML file. Errors name the line.
#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace castcheck {

inline constexpr std::size_t kLargestTomlFile = 16 << 20;

// Requires `version` to be from 1 to `newest_version`.
toml::table parse_toml(std::string_view text, int newest_version);

class TomlTable {
 public:
  // Refuses any other key, since a misspelt one would silently widen or change the meaning.
  TomlTable(const toml::table& table, std::span<const std::string_view> keys);

  bool has(std::string_view key) const { return table_.contains(key); }
  std::string text(std::string_view key) const;                          // required
  std::uint64_t number(std::string_view key, std::uint64_t most) const;  // 0 if absent
  bool flag(std::string_view key) const;                                 // false if absent
  // Those of a [[key]]; none if absent.
  std::vector<const toml::table*> tables(std::string_view key) const;

  // One string or a list of them; none if absent.
  std::vector<std::string> texts(std::string_view key) const;

  // The same, each through `parse`.
  template <class Parse>
  auto list(std::string_view key, Parse parse) const {
    std::vector<decltype(parse(std::string()))> items;
    for (const std::string& item : texts(key)) {
      try {
        items.push_back(parse(item));
      } catch (const std::invalid_argument& cause) {
        throw error(key, cause.what());
      }
    }
    return items;
  }

  template <class Parse>
  auto one(std::string_view key, Parse parse) const -> decltype(parse(std::string())) {
    text(key);
    return list(key, parse).at(0);
  }

  // At the key's line, or the table's if it is absent.
  std::runtime_error error(std::string_view key, const std::string& what) const;

 private:
  const toml::table& table_;
};

}  // namespace castcheck
