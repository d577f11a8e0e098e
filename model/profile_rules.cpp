#include "model/profile_rules.h"

#include <algorithm>

#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 4> kFormatClasses = {"float", "int", "signed", "unsigned"};
constexpr std::array<std::string_view, 2> kTruths = {"false", "true"};

unsigned classes_of(Format format) {
  if (is_float(format)) return 0b0001;
  if (!is_integer(format)) return 0;
  return is_signed_integer(format) ? 0b0110 : 0b1010;
}

// `read` takes an item and returns its spelling.
template <class Read>
void read_items(std::string& list, Read read) {
  std::string respelt;
  for (const std::string_view item : words_of(list)) respelt.append(" ").append(read(item));
  if (respelt.empty()) throw std::invalid_argument("the list is empty");
  list = respelt.substr(1);
}

FormatSelector read_formats(std::string& list) {
  FormatSelector selector;
  read_items(list, [&](std::string_view item) {
    const auto* const found =
        std::find(kFormatClasses.begin(), kFormatClasses.end(), lowercase(item));
    if (found == kFormatClasses.end())
      return name(selector.formats.emplace_back(parse_format(item)));
    selector.classes |= 1U << (found - kFormatClasses.begin());
    return *found;
  });
  return selector;
}

std::size_t read_value(std::string& value, std::span<const std::string_view> choices) {
  const std::size_t number = parse_choice("value", value, choices);
  value = choices[number];
  return number;
}

void read_selector(std::string_view key, std::string& value, ProfileRule& rule) {
  if (key == "from") rule.from = read_formats(value);
  if (key == "to") rule.to = read_formats(value);
  if (key == "sat") rule.saturate = read_value(value, kTruths) == 1;
  if (key == "option") rule.option = value = plain_name("an option", value);
  if (key != "round") return;
  read_items(value, [&](std::string_view item) {
    return name(rule.rounds.emplace_back(parse_round(item)));
  });
}

}  // namespace

bool FormatSelector::selects(Format format) const {
  if (formats.empty() && classes == 0) return true;
  return (classes != 0 && (classes & classes_of(format)) != 0) ||
         std::find(formats.begin(), formats.end(), format) != formats.end();
}

bool ProfileRule::selects(const Conversion& cell) const {
  return saturate.value_or(cell.saturate) == cell.saturate && to.selects(cell.to) &&
         from.selects(cell.from) &&
         (rounds.empty() || std::find(rounds.begin(), rounds.end(), cell.round) != rounds.end());
}

std::size_t require_profile_key(std::string_view key, Selectors selectors) {
  std::vector<std::string_view> known;
  for (const RuleField& field : kRuleFields) known.push_back(field.name);
  if (selectors == Selectors::allowed)
    known.insert(known.end(), {"from", "to", "round", "sat", "option"});
  const auto found = std::find(known.begin(), known.end(), key);
  if (found != known.end()) return found - known.begin();
  if (selectors == Selectors::refused) known.insert(known.end(), {"base", "rules"});
  throw unknown_choice("key", key, known);
}

ProfileRule read_profile_rule(ProfileKeys& keys, Selectors selectors) {
  ProfileRule rule;
  for (auto& [key, value] : keys) {
    const std::size_t index = require_profile_key(key, selectors);
    try {
      if (index < kRuleFields.size()) {
        rule.settings.emplace_back(index, read_value(value, words_of(kRuleFields[index].values)));
      } else {
        read_selector(key, value, rule);
      }
    } catch (const std::invalid_argument& cause) {
      throw std::invalid_argument('`' + key + "`: " + cause.what());
    }
  }
  return rule;
}

std::string plain_name(std::string_view what, std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string lower = lowercase(text);
  if (lower.empty() || lower.size() > kLongest || lower[0] == '-' ||
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
    throw std::invalid_argument(in_quotes(text) + " cannot name " + std::string(what) +
                                ": use up to 40 letters, digits, _ and -, with no - in front");
  }
  return lower;
}

bool takes_list(std::string_view key) { return key == "from" || key == "to" || key == "round"; }

bool takes_truth(std::string_view key) {
  return key == "sat" || key == "flush_in" || key == "flags";
}

}  // namespace castcheck
