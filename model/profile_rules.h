// A profile's table, read: which cells each of its rules selects, and what it sets there.
#pragma once

#include <optional>

#include "castcheck/profiles.h"
#include "model/rules.h"

namespace castcheck {

struct FormatSelector {
  std::vector<Format> formats;
  unsigned classes = 0;  // a bit for each of float, int, signed and unsigned

  bool selects(Format format) const;  // any, if it names nothing
};

struct ProfileRule {
  FormatSelector from;
  FormatSelector to;
  std::vector<Round> rounds;
  std::optional<bool> saturate;
  std::string option;
  std::vector<std::pair<std::uint8_t, std::uint8_t>> settings;  // a field and its value, by number

  bool selects(const Conversion& cell) const;  // whatever the option
};

enum class Selectors : std::uint8_t { refused, allowed };

// The key's place among the fields and then the selectors. Throws std::invalid_argument.
std::size_t require_profile_key(std::string_view key, Selectors selectors);

// Respells the values in `keys` in the one way that stored definitions have. Throws
// std::invalid_argument.
ProfileRule read_profile_rule(ProfileKeys& keys, Selectors selectors);

// A profile's or an option's name, in lower case. Throws std::invalid_argument.
std::string plain_name(std::string_view what, std::string_view text);

// Whether a file gives the key a list, or true or false. The others take one string.
bool takes_list(std::string_view key);
bool takes_truth(std::string_view key);

}  // namespace castcheck
