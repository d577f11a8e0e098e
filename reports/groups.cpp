#include "reports/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>

#include "model/names.h"

namespace castcheck {
namespace {

std::vector<FindingEntry> entries_of(const Results& results) {
  std::vector<FindingEntry> entries;
  for (const auto& [key, finding] : results.findings) {
    if (finding.parts.empty()) entries.push_back({key, &finding});
    FindingKey of_part = key;
    for (const Finding& part : finding.parts) {
      ++of_part.part;
      entries.push_back({of_part, &part});
    }
  }
  return entries;
}

// Gives each entry the story, of those that would do for it, that does for the most entries.
class Stories {
 public:
  explicit Stories(const std::vector<FindingEntry>& entries) {
    for (const FindingEntry& entry : entries) ++takers_[entry.finding->cause.story];
    for (const FindingEntry& entry : entries) {
      for (const std::string& other : entry.finding->cause.alike) {
        if (const auto known = takers_.find(other); known != takers_.end()) ++known->second;
      }
    }
  }

  const std::string& of(const Cause& cause) const {
    auto best = takers_.find(cause.story);
    for (const std::string& other : cause.alike) {
      const auto known = takers_.find(other);
      if (known != takers_.end() &&
          std::tie(known->second, best->first) > std::tie(best->second, known->first))
        best = known;
    }
    return best->first;
  }

 private:
  std::map<std::string, std::size_t> takers_;  // of the stories that are some entry's own
};

// Addresses, sizes and the like differ between two failures of one bug.
std::string without_numbers(std::string_view text) {
  std::string words;
  bool in_number = false;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    in_number = std::isdigit(byte) != 0 || (in_number && (std::isalnum(byte) != 0 || c == '.'));
    if (!in_number) words += c;
  }
  return words;
}

// Entries that share a link are one bug.
class Links {
 public:
  explicit Links(const std::vector<FindingEntry>& entries) : stories_(entries) {
    for (const FindingEntry& entry : entries) {
      if (!has_answer(entry.key.fault)) ++failing_classes_[failure_in_cell(entry)];
    }
  }

  std::vector<std::string> of(const FindingEntry& entry) const {
    const FindingKey& key = entry.key;
    const Cause& cause = entry.finding->cause;
    if (!has_answer(key.fault)) return of_failure(entry);
    // The first release had no stories.
    if (cause.story.empty()) {
      return {cause.fits()
                  ? cause.id
                  : fmt::format("{} {} {}", family_of(key), name(key.fault), name(key.case_class))};
    }
    const std::string& story = stories_.of(cause);
    if (!story.ends_with(kToldApartByMarks)) return {story};
    std::vector<std::string> links;
    for (const std::uint32_t mark : cause.marks) links.push_back(story + std::to_string(mark));
    return links;
  }

 private:
  static std::string failure_text(const FindingEntry& entry) {
    return fmt::format("{} {}", name(entry.key.fault),
                       without_numbers(entry.finding->witness.detail));
  }

  static std::string failure_in_cell(const FindingEntry& entry) {
    return failure_text(entry) + " in " + subject_of(entry.key);
  }

  // By what happened, and to which kind of input. In many classes of a cell, the class is no clue.
  std::vector<std::string> of_failure(const FindingEntry& entry) const {
    constexpr std::size_t kManyClasses = 3;
    const FindingKey& key = entry.key;
    const std::string failure = failure_text(entry);
    if (key.suite == Suite::block) return {failure + " in blocks"};
    if (key.suite != Suite::conversion) return {failure + " in " + family_of(key)};
    if (is_failure_of_a_shape(key.fault, entry.finding->witness)) return {failure + " by shape"};
    if (failing_classes_.at(failure_in_cell(entry)) >= kManyClasses) return {failure + " anywhere"};
    // Whatever cannot take a large number cannot take infinity either.
    const CaseClass kind =
        key.case_class == CaseClass::infinity ? CaseClass::overflow : key.case_class;
    return {fmt::format("{} on {}", failure, name(kind))};
  }

  Stories stories_;
  std::map<std::string, std::size_t> failing_classes_;
};

// A wrong value of ordinary size is easier to read than a wrong flag or an extreme, and the
// group's own story, told without doubt, than a stand-in for it.
void put_clearest_first(FindingGroup& group) {
  std::map<std::string_view, std::ptrdiff_t> tellers;
  for (const FindingEntry& entry : group) {
    // One that could as well be told otherwise has come for another's story.
    const Cause& cause = entry.finding->cause;
    ++tellers[cause.story];
    for (const std::string& other : cause.alike) ++tellers[other];
  }
  const auto rank = [&](const FindingEntry& entry) {
    const Cause& cause = entry.finding->cause;
    return std::tuple(cause.joint, -tellers[cause.story], !cause.rivals.empty(), entry.key.fault,
                      entry.key.case_class < CaseClass::tie, entry.finding->witness.script.size());
  };
  std::stable_sort(group.begin(), group.end(),
                   [&](const FindingEntry& a, const FindingEntry& b) { return rank(a) < rank(b); });
}

}  // namespace

std::vector<FindingGroup> group_findings(const Results& results) {
  const std::vector<FindingEntry> entries = entries_of(results);
  std::vector<std::size_t> parents(entries.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](std::size_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  const Links links(entries);
  std::map<std::string, std::size_t> first_with;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const std::string& link : links.of(entries[i])) {
      const std::size_t theirs = root(first_with.try_emplace(link, i).first->second);
      const std::size_t ours = root(i);
      parents[std::max(ours, theirs)] = std::min(ours, theirs);
    }
  }
  std::map<std::size_t, FindingGroup> by_root;
  for (std::size_t i = 0; i < entries.size(); ++i) by_root[root(i)].push_back(entries[i]);

  using Width = std::pair<std::size_t, std::uint64_t>;
  std::multimap<Width, FindingGroup, std::greater<>> by_width;
  for (auto& rooted : by_root) {
    FindingGroup& group = rooted.second;
    put_clearest_first(group);
    Width width(group.size(), 0);
    for (const FindingEntry& entry : group) width.second += entry.finding->count;
    by_width.emplace(width, std::move(group));
  }
  std::vector<FindingGroup> groups;
  for (auto& entry : by_width) groups.push_back(std::move(entry.second));
  return groups;
}

std::string pair_of(const Conversion& cell) {
  return fmt::format("{} -> {}", name(cell.from), name(cell.to));
}

std::string subject_of(const FindingKey& key) {
  return key.suite == Suite::conversion ? describe(key.cell) : key.check;
}

std::string family_of(const FindingKey& key) {
  if (key.suite == Suite::block) return key.check;
  if (key.suite != Suite::conversion) return key.check.substr(0, key.check.find(' '));
  return pair_of(key.cell);
}

std::string signature(const FindingKey& key) {
  std::string words = subject_of(key) + ' ';
  if (key.suite == Suite::conversion) words.append(name(key.case_class)) += ' ';
  words += name(key.fault);
  if (key.part > 1) words += fmt::format(" {}", key.part);
  std::string text;
  for (const char c : words) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      text += c;
    } else if (!text.ends_with('-')) {
      text += '-';
    }
  }
  return text;
}

}  // namespace castcheck
