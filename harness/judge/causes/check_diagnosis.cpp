#include "harness/judge/causes/check_diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "harness/scripts/script.h"
#include "model/text.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

using Scenarios = std::vector<const SampledScenario*>;

DeviceExplanation overflows_giving(bool answer, const char* id, const char* noun,
                                   std::vector<OperandKind> kinds, std::size_t least_failures = 1) {
  return {fmt::format("constant:{:d}{}", answer, id),
          fmt::format("answers {:d}, for {}", answer, noun),
          [answer, kinds = std::move(kinds)](reference::Device& device, const Step& step) {
            Outcome outcome = device.execute(step);
            const auto* const op = std::get_if<Overflows>(&step.operation);
            if (op != nullptr && !outcome.refusal &&
                (kinds.empty() || std::count(kinds.begin(), kinds.end(), operand_kind(*op)) > 0))
              outcome.result.codes = {answer ? 1U : 0U};
            return outcome;
          },
          least_failures};
}

// The known mechanisms, and then what only says which answers `overflows` gives.
std::vector<DeviceExplanation> explanations_of(const Operation& operation) {
  using enum OperandKind;
  constexpr std::size_t kMany = 12;
  std::vector<DeviceExplanation> list = device_explanations();
  for (const bool answer : {false, true}) {
    if (!is_one_of<Overflows>(operation)) break;
    list.insert(
        list.end(),
        {overflows_giving(answer, "@nan", "NaN", {nan}),
         overflows_giving(answer, "@infinity", "infinity", {infinity}),
         overflows_giving(answer, "@special", "NaN and infinity", {nan, infinity}),
         overflows_giving(answer, "@zero", "zero", {zero}),
         overflows_giving(answer, "@limit", "the target's limits themselves", {limit}),
         overflows_giving(answer, "", "every value", {}, kMany),
         overflows_giving(answer, "@low", "all values below the target's range", {too_low}, kMany),
         overflows_giving(answer, "@high", "all values above the target's range", {too_high},
                          kMany)});
  }
  return list;
}

class CheckDiagnosis {
 public:
  CheckDiagnosis(Target& target, const CheckKey& check, std::span<const SampledScenario> failing,
                 std::span<const SampledScenario> passing, Finding& finding)
      : target_(target), check_(check), failing_(failing), passing_(passing), finding_(finding) {
    for (const SampledScenario& one : failing) left_.push_back(&one);
  }

  void run() {
    constexpr std::size_t kMostCauses = 3;
    // Every explanation would fit a fault that only --strict sees.
    if (!fails_only_when_strict(target_, failing_.front())) {
      const auto list = explanations_of(failing_.front().scenario.steps.back().operation);
      while (!left_.empty() && parts_.size() < kMostCauses && take_best_of(list)) {
      }
    }
    take_refusals();
    if (!left_.empty()) {
      const auto tried = static_cast<double>(left_.size() + passing_.size());
      Cause cause = unknown_check_cause(check_, left_, static_cast<double>(left_.size()) / tried);
      cause.mismatches = left_.size();
      add_part(std::move(cause), Scenarios(left_));
    }
    // What only the extra settings showed is no part of the finding.
    if (parts_.size() > 1)
      std::erase_if(parts_, [](const Finding& part) { return part.count == 0; });
    balance_parts(finding_.count, parts_);
    if (parts_.size() > 1) {
      for (Finding& part : parts_) part.cause.predicts_all = false;
    }
    set_parts(finding_, std::move(parts_));
  }

 private:
  bool take_best_of(const std::vector<DeviceExplanation>& list) {
    constexpr std::size_t kGlance = 4;
    const DeviceExplanation* best = nullptr;
    Scenarios claimed;
    for (const DeviceExplanation& explanation : list) {
      const auto fits = [&](const SampledScenario* one) {
        return accounts_for(explanation, target_, *one);
      };
      bool is_promising = false;
      for (std::size_t i = 0; i < left_.size() && !is_promising; i += left_.size() / kGlance + 1)
        is_promising = fits(left_[i]);
      if (!is_promising || claimed.size() == left_.size()) continue;
      Scenarios own;
      std::copy_if(left_.begin(), left_.end(), std::back_inserter(own), fits);
      if (own.size() <= claimed.size() || own.size() < explanation.least_failures ||
          !std::all_of(passing_.begin(), passing_.end(),
                       [&](const auto& one) { return fits(&one); }))
        continue;
      best = &explanation;
      claimed = std::move(own);
    }
    // A few of many may fit by chance.
    if (best == nullptr || (claimed.size() < left_.size() && 4 * claimed.size() < left_.size()))
      return false;
    add_part({.id = best->id,
              .text = best->text,
              .mismatches = claimed.size(),
              .mismatches_explained = claimed.size(),
              .matches = passing_.size(),
              .matches_explained = passing_.size(),
              .predicts_all = is_exact_check_cause(best->id),
              .story = best->id},
             claimed);
    return true;
  }

  // The rule that is broken is all the cause that these need.
  void take_refusals() {
    for (const auto& [start, id, text] :
         {std::tuple("accepted", "accepts", "accepts what it must refuse"),
          std::tuple("refused", "refuses", "refuses what it must accept")}) {
      std::map<std::string, Scenarios> by_reason;
      for (const SampledScenario* one : left_) {
        // Only the reference's reason is known to be worded alike each time.
        const bool is_ours = std::string_view(id) == "accepts";
        if (one->difference.starts_with(start))
          by_reason[is_ours ? rule_of(one->difference) : ""].push_back(one);
      }
      const std::string operation = check_.name.substr(0, check_.name.find(' '));
      for (const auto& [rule, own] : by_reason) {
        add_part({.id = id, .text = text, .story = fmt::format("{}:{}:{}", id, operation, rule)},
                 own);
      }
    }
  }

  // The words of a refusal, without those that name a type or a number.
  static std::string rule_of(const std::string& difference) {
    constexpr std::size_t kWords = 4;
    std::istringstream words(difference.substr(difference.find(':') + 1));
    std::string rule;
    std::size_t taken = 0;
    for (std::string word; taken < kWords && words >> word;) {
      if (word.find_first_of("0123456789") != std::string::npos) continue;
      rule += word + ' ';
      ++taken;
    }
    return rule;
  }

  void add_part(Cause cause, const Scenarios& own) {
    Finding& part = parts_.emplace_back();
    part.cause = std::move(cause);
    part.cause.examined = true;
    for (const SampledScenario* one : own) part.count += one->wrong;
    const SampledScenario& shown =
        **std::min_element(own.begin(), own.end(), [&](auto* a, auto* b) {
          return std::pair(a != failing_.data(), a->scenario.steps.size()) <
                 std::pair(b != failing_.data(), b->scenario.steps.size());
        });
    const std::vector<std::string> variants = target_.variants();
    part.witness = {.variant = finding_.witness.variant.empty() ? "" : variants.at(shown.variant),
                    .detail = shown.difference,
                    .script = write_script(shown.scenario)};
    std::erase_if(left_, [&](const SampledScenario* one) {
      return std::binary_search(own.begin(), own.end(), one);
    });
  }

  Target& target_;
  const CheckKey& check_;
  std::span<const SampledScenario> failing_;
  std::span<const SampledScenario> passing_;
  Finding& finding_;
  Scenarios left_;  // in the order of `failing_`
  std::vector<Finding> parts_;
};

}  // namespace

void diagnose_check(Target& target, const CheckKey& check, std::span<const SampledScenario> failing,
                    std::span<const SampledScenario> passing, Finding& finding) {
  CheckDiagnosis(target, check, failing, passing, finding).run();
}

}  // namespace castcheck
