#include "reports/group_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "model/names.h"
#include "model/text.h"

namespace castcheck {
namespace {

struct GroupCount {
  std::uint64_t wrong = 0;
  Bound bound = Bound::exact;

  std::string wrong_text() const {
    constexpr std::array<const char*, 4> kWords = {"", "at least ", "up to ", "about "};
    return kWords[static_cast<std::size_t>(bound)] + with_commas(wrong);
  }
};

// An input that is wrong both by itself and by position may be in two findings.
template <class CountOf>
std::uint64_t distinct_sum(const Results& results, const FindingGroup& group, CountOf count_of) {
  std::uint64_t sum = 0;
  std::map<std::pair<Conversion, CaseClass>, std::vector<std::uint64_t>> by_class;
  for (const FindingEntry& entry : group) {
    const FindingKey& key = entry.key;
    if (key.suite == Suite::conversion && results.cells.contains(key.cell)) {
      by_class[{key.cell, key.case_class}].push_back(count_of(entry));
    } else {
      sum += count_of(entry);
    }
  }
  for (const auto& [place, counts] : by_class) {
    const ClassResult& all =
        results.cells.at(place.first).classes[static_cast<std::size_t>(place.second)];
    sum +=
        std::min(std::reduce(counts.begin(), counts.end()),
                 std::max(all.counts.mismatched, *std::max_element(counts.begin(), counts.end())));
  }
  return sum;
}

std::size_t subjects_in(const FindingGroup& group) {
  std::set<std::string> subjects;
  for (const FindingEntry& entry : group) subjects.insert(subject_of(entry.key));
  return subjects.size();
}

GroupCount count_of_group(const Results& results, const FindingGroup& group) {
  GroupCount count{
      distinct_sum(results, group, [](const FindingEntry& e) { return e.finding->count; })};
  for (const FindingEntry& entry : group) count.bound = count.bound | entry.finding->bound;
  return count;
}

const char* how_wrong(const FindingGroup& group) {
  const Fault fault = group.front().key.fault;
  const auto is_another = [&](const FindingEntry& entry) { return entry.key.fault != fault; };
  const auto has_right_value = [](const FindingEntry& entry) {
    return entry.key.fault != Fault::value &&
           !has_wrong_value(entry.key.fault, entry.finding->witness);
  };
  if (std::any_of(group.begin(), group.end(), is_another))
    return std::all_of(group.begin(), group.end(), has_right_value) ? "with wrong flags" : "wrong";
  if (fault == Fault::value) return "wrong";
  if (fault == Fault::position) return "wrong in some calls";
  return fault == Fault::flags ? "with wrong flags" : "with wrong accumulated flags";
}

const char* wrong_noun(const FindingGroup& group) {
  const auto noun_of = [](const FindingEntry& entry) {
    if (entry.key.suite != Suite::block) return "result";
    if (entry.key.fault == Fault::scale) return "scale";
    return entry.key.check.starts_with("quantize") ? "element" : "value";
  };
  const std::string_view first = noun_of(group.front());
  const auto has_it = [&](const FindingEntry& entry) { return noun_of(entry) == first; };
  return std::all_of(group.begin(), group.end(), has_it) ? noun_of(group.front()) : "result";
}

std::string conversion_headline(const Results& results, const FindingGroup& group) {
  const GroupCount count = count_of_group(results, group);
  std::set<Conversion> cells;
  std::set<CaseClass> classes;
  for (const FindingEntry& entry : group) {
    cells.insert(entry.key.cell);
    classes.insert(entry.key.case_class);
  }
  Counts counts;
  for (const Conversion& cell : cells) {
    if (results.cells.contains(cell)) counts += results.cells.at(cell).counts();
  }
  std::string text = fmt::format("{} of {} {}", count.wrong_text(),
                                 counted(counts.answered(), "input"), how_wrong(group));
  if (cells.size() > 1) text += ", summed over " + counted(cells.size(), "cell");
  if (classes.size() == 1 && count.wrong == counts.mismatched)
    return fmt::format("{}, all `{}`", text, name(*classes.begin()));
  for (const CaseClass case_class : classes) text += fmt::format(", `{}`", name(case_class));
  return text;
}

// One bug may show otherwise in another place or from another source. The first finding's words
// are claimed only where they hold.
bool is_told_by(const Cause& first, const Cause& other) {
  if (other.text == first.text || other.joint || !first.fits()) return true;
  return other.story != first.story && !first.story.ends_with(kToldApartByMarks) &&
         std::count(other.alike.begin(), other.alike.end(), first.story) > 0;
}

std::string unknown_text(const Cause& cause, std::uint64_t tested, const char* unit) {
  if (cause.nearly_fits()) {
    return fmt::format(
        "unknown: the best try, \"{}\", explains {} of {} wrong and {} of {} right {} sampled",
        cause.text, cause.mismatches_explained, cause.mismatches,
        with_commas(cause.matches_explained), with_commas(cause.matches), unit);
  }
  return fmt::format("unknown: no explanation fits the {} that {} tested{}", with_commas(tested),
                     tested == 1 ? "was" : "were",
                     cause.id.empty() && !cause.text.empty() ? "; " + cause.text : "");
}

}  // namespace

std::string bias_text(const Bias& bias) {
  return fmt::format("the larger magnitude in {:.2f}% of {}, where {:.2f}% is due, {}",
                     100 * bias.share, counted(bias.draws, "draw"), 100 * bias.due, bias.where);
}

std::string headline(const Results& results, const FindingGroup& group) {
  const auto& [key, finding] = group.front();
  const GroupCount count = count_of_group(results, group);
  const bool of_cells = key.suite == Suite::conversion;
  const std::string subjects = counted(subjects_in(group), of_cells ? "cell" : "check");
  if (!has_answer(key.fault)) {
    return fmt::format("{}: {}{}", name(key.fault), finding->witness.detail,
                       group.size() == 1
                           ? ""
                           : fmt::format("; {} in {}", counted(count.wrong, "failure"), subjects));
  }
  if (key.fault == Fault::bias) {
    return fmt::format("bias of {:+.4f} {}{}", finding->witness.biases.front().amount(),
                       finding->witness.biases.front().where,
                       group.size() == 1 ? "" : "; in " + subjects);
  }
  if (of_cells) return conversion_headline(results, group);
  return fmt::format("{} wrong {}{}{}", count.wrong_text(), wrong_noun(group),
                     count.wrong == 1 ? "" : "s",
                     subjects_in(group) > 1 ? ", summed over " + subjects : "");
}

std::string cause_text(const Results& results, const FindingGroup& group) {
  const Cause& cause = group.front().finding->cause;
  if (cause.mismatches == 0) return cause.text;
  const Suite suite = group.front().key.suite;
  const bool of_answers = suite == Suite::conversion || suite == Suite::block;
  FindingGroup told = group;
  std::erase_if(
      told, [&](const FindingEntry& entry) { return !is_told_by(cause, entry.finding->cause); });
  const std::uint64_t wrong = distinct_sum(
      results, told, [](const FindingEntry& e) { return e.finding->cause.mismatches; });
  std::uint64_t jointly = 0;
  std::map<std::string, std::uint64_t> matches;
  for (const auto& [key, finding] : told) {
    if (finding->cause.joint && !cause.joint) jointly += finding->cause.mismatches;
    std::uint64_t& of_subject = matches[subject_of(key)];
    of_subject = std::max(of_subject, finding->cause.matches);
  }
  const char* const unit = of_answers ? "answers" : "scenarios";
  if (!cause.fits()) return unknown_text(cause, wrong, unit);
  std::uint64_t right = 0;
  for (const auto& entry : matches) right += entry.second;
  const bool is_sample = !of_answers || wrong < count_of_group(results, told).wrong;
  return fmt::format(
      "{} (explains {} {} wrong and {} right {}{}{})", cause.text, wrong == 1 ? "the" : "all",
      with_commas(wrong), with_commas(right), unit, is_sample ? " sampled" : "",
      jointly > 0 ? fmt::format("; {} together with another fault", with_commas(jointly)) : "");
}

std::string variants_text(const FindingGroup& group) {
  constexpr std::size_t kShown = 2;
  std::vector<const FindingEntry*> firsts;
  std::map<std::string, std::uint64_t> counts;
  for (const FindingEntry& entry : group) {
    const Cause& cause = entry.finding->cause;
    if (is_told_by(group.front().finding->cause, cause)) continue;
    if (!counts.contains(cause.text)) firsts.push_back(&entry);
    counts[cause.text] += entry.finding->count;
  }
  std::vector<std::string> texts;
  for (const FindingEntry* entry : std::span(firsts).first(std::min(kShown, firsts.size()))) {
    const std::string& text = entry->finding->cause.text;
    texts.push_back(fmt::format("for {}, as in {}: {}", with_commas(counts[text]),
                                family_of(entry->key), text));
  }
  if (firsts.size() > kShown) texts.push_back(counted(firsts.size() - kShown, "more such form"));
  return fmt::format("{}", fmt::join(texts, "; "));
}

std::string rivals_text(const FindingGroup& group) {
  constexpr std::size_t kShown = 3;
  const std::vector<std::string>& rivals = group.front().finding->cause.rivals;
  if (rivals.empty()) return "";
  const std::span shown = std::span(rivals).first(std::min(kShown, rivals.size()));
  return fmt::format(
      "{}{}; the answers cannot tell", fmt::join(shown, "; or "),
      rivals.size() > kShown ? fmt::format("; or {} more", rivals.size() - kShown) : "");
}

std::string title_of(const Results& results, const FindingGroup& group) {
  const auto& [key, finding] = group.front();
  if (!finding->cause.fits())
    return (has_answer(key.fault) ? "cause unknown: " : "") + headline(results, group);
  const std::size_t rivals = finding->cause.rivals.size();
  return finding->cause.text +
         (rivals == 0
              ? ""
              : fmt::format(" (or {} as well)", counted(rivals, "other cause") +
                                                    (rivals == 1 ? " that fits" : " that fit")));
}

std::string rest_of_group_text(const FindingGroup& group) {
  constexpr std::size_t kFamiliesShown = 6;
  if (group.size() < 2) return "";
  std::vector<std::string> families;
  for (const FindingEntry& entry : group) {
    const std::string family = family_of(entry.key);
    if (std::find(families.begin(), families.end(), family) == families.end())
      families.push_back(family);
  }
  const std::size_t subjects = subjects_in(group);
  const char* const unit = group.front().key.suite == Suite::conversion ? "cell" : "check";
  std::string text = counted(group.size() - 1, "more finding");
  if (subjects == 1) return fmt::format("{} in this {}", text, unit);
  text += fmt::format("; {} affected: ", counted(subjects, unit));
  for (std::size_t i = 0; i < std::min(families.size(), kFamiliesShown); ++i) {
    text += (i > 0 ? ", " : "") + families[i];
  }
  if (families.size() > kFamiliesShown)
    text += fmt::format(" and {} more", families.size() - kFamiliesShown);
  return text;
}

}  // namespace castcheck
