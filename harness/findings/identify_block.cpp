#include "harness/findings/identify_block.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/cases/approximate.h"
#include "harness/cases/blocks/boundaries.h"
#include "harness/judge/blocks/shown.h"
#include "harness/judge/blocks/tensor.h"
#include "harness/judge/causes/blocks/explanations.h"
#include "reference/blocks/rules.h"
#include "reports/cause_ids.h"

namespace castcheck {
namespace {

// A convention, by the id of the cause that following it would be.
struct Choice {
  std::string id;
  std::string text;
};

std::vector<Choice> scale_rule_choices() {
  std::vector<Choice> choices;
  for (const ScaleRule rule :
       {ScaleRule::floor, ScaleRule::even, ScaleRule::rceil, ScaleRule::ceil})
    choices.push_back({fmt::format("rule:{}", name(rule)), std::string(name(rule))});
  return choices;
}

std::vector<Choice> tie_choices() {
  return {{"round:rint", "to even (rint)"},
          {"round:round", "away from zero (round)"},
          {"ties-toward-zero", "toward zero"},
          {"ties-up", "toward +infinity"},
          {"ties-down", "toward -infinity"},
          {"ties-to-odd", "to odd"},
          {"round:trunc", "none: it rounds by trunc"},
          {"round:floor", "none: it rounds by floor"},
          {"round:ceil", "none: it rounds by ceil"},
          {"round:odd", "none: it rounds by odd"}};
}

class QuantizerIdentity {
 public:
  explicit QuantizerIdentity(const BlockSubject& subject)
      : subject_(subject),
        report_(subject.judge({})),
        declared_(parse_block_cell(report_.results.checks.begin()->first.name)) {
    if (!declared_.has_inputs())
      throw std::invalid_argument(
          "a dequantizer has no conventions to tell; `castcheck run` checks it");
    identity_.cell = declared_;
    for (auto& [key, finding] : report_.results.findings) take(key, finding);
    identity_.departures.checks = report_.results.checks;
    find_what_is_refuted();
  }

  BlockIdentity finish() {
    const BlockFormat& format = identity_.cell.format;
    if (format.family == BlockFamily::mx) {
      std::string text =
          chosen(scale_rule_choices(), fmt::format("rule:{}", name(format.rule)), Fault::scale);
      if (format.limit > 0) text += ", with the limit " + option_text(format.limit);
      identity_.conventions.push_back({"scale rule", text});
    }
    if (format.family == BlockFamily::hif4)
      identity_.conventions.push_back({"recipe", std::string(name(format.recipe))});
    identity_.conventions.push_back(
        {"ties",
         chosen(tie_choices(), fmt::format("round:{}", name(reference::element_round(format))),
                Fault::value)});
    if (format.family != BlockFamily::hif4 && !has_given_scale(format))
      identity_.conventions.push_back({"least scale", least_scale_text()});
    if (format.zero_point != 0)
      identity_.conventions.push_back(
          {"zero point", format.zero_first ? "added before rounding" : "added after rounding"});
    return std::move(identity_);
  }

 private:
  // What another format explains is no departure.
  void take(const FindingKey& key, Finding finding) {
    std::vector<Finding> parts = take_parts(finding);
    std::erase_if(parts, [&](const Finding& part) {
      const Cause& cause = part.cause;
      if (!cause.fits()) {
        unexplained_.insert(declared_.has_values() ? Fault::scale : key.fault);
        unexplained_.insert(key.fault);
        return false;
      }
      for (const std::string& id : single_ids(cause.id)) {
        if (cause.scope.empty()) found_.insert(id);
      }
      if (!cause.scope.empty()) unexplained_.insert(key.fault);
      rivals_.insert(cause.rivals.begin(), cause.rivals.end());
      return apply_settings(declared_, cause, identity_.cell.format);
    });
    if (parts.empty()) return;
    finding.count = 0;
    for (const Finding& part : parts) finding.count += part.count;
    finding.witness = parts.front().witness;
    finding.replay = parts.front().replay;
    set_parts(finding, std::move(parts));
    identity_.departures.findings.emplace(key, std::move(finding));
  }

  // A deviation is exercised by the answers that would show its cause.
  void find_what_is_refuted() {
    Policy policy;
    for (const auto& choices : {scale_rule_choices(), tie_choices()}) {
      for (const Choice& choice : choices) {
        const bool of_scales = choice.id.starts_with("rule:") && !declared_.has_values();
        policy.known.push_back({.fault = of_scales ? Fault::scale : Fault::value,
                                .cause = choice.id,
                                .check = "*",
                                .exact = true});
      }
    }
    const Report again = subject_.judge(policy);
    for (std::size_t i = 0; i < policy.known.size(); ++i) {
      const std::string& id = policy.known[i].cause;
      const auto use = again.results.deviations.find(i);
      if ((use != again.results.deviations.end() && use->second.exercised) ||
          block_explanations_named(declared_, id).empty())
        refuted_.insert(id);
    }
  }

  // The one that a cause names, or else the format's own; and those that no answer tells from it.
  std::string chosen(const std::vector<Choice>& choices, const std::string& own,
                     Fault fault) const {
    const auto is_found = [&](const Choice& choice) { return found_.contains(choice.id); };
    auto best = std::find_if(choices.begin(), choices.end(), is_found);
    const bool is_named = best != choices.end();
    if (!is_named && unexplained_.contains(fault)) return "unknown";
    if (!is_named)
      best = std::find_if(choices.begin(), choices.end(),
                          [&](const Choice& choice) { return choice.id == own; });
    std::string text = best->text;
    for (const Choice& choice : choices) {
      const BlockExplanations named = block_explanations_named(declared_, choice.id);
      const bool is_rival = !named.empty() && rivals_.contains(named.front().text);
      if (choice.id != best->id && (is_named ? is_rival : !refuted_.contains(choice.id)))
        text += " or " + choice.text;
    }
    return text == best->text ? text : text + "; no answer tells";
  }

  // The rules accept any scale of nvfp4 where 0 would do, so only asking shows which it gives.
  std::optional<std::uint32_t> scale_of_a_tiny_block() const {
    const BlockFormat& format = declared_.format;
    const reference::Ratio t = reference::tensor_scale(format);
    const bool derives = derives_tensor_scale(format);
    const double unit = derives ? 1 : approximately(t.over) / approximately(t.under);
    BlockCodes question{{2 * std::size_t{format.columns}},
                        std::vector<std::uint32_t>(2 * std::size_t{format.columns})};
    question.inputs.front() = code_at_or_below(declared_.from, std::ldexp(4 * unit, -10));
    question.inputs.back() = code_at_or_below(declared_.from, 2688 * unit);
    const std::optional<BlockCodes> answers = subject_.ask && question.inputs.front() != 0
                                                  ? subject_.ask(declared_, question)
                                                  : std::nullopt;
    if (!answers) return std::nullopt;
    Block block;
    TensorBlocks(declared_, *answers).read(0, block);
    return BlockJudge(declared_, Rigour::usual, 8).footing(block).scale;
  }

  std::string least_scale_text() {
    BlockFormat& format = identity_.cell.format;
    if (format.family == BlockFamily::nvfp4 && format.least <= 0x1p-9F) {
      const std::optional<std::uint32_t> tiny = scale_of_a_tiny_block();
      if (!tiny) return "at most 2^-9; no answer tells more";
      format.least = *tiny == 1 ? 0x1p-9F : 0;
      if (*tiny > 1)
        return "none, but a block whose scale rounds to zero gets " + scale_text(format, *tiny);
    }
    if (unexplained_.contains(Fault::scale)) return "unknown";
    const std::uint32_t scale =
        reference::scale_for(reference::with_tensor_scale(format, {1}), {0});
    if (format.least > 0)
      return fmt::format("{}, by least={}", scale_text(format, scale), option_text(format.least));
    return subject_.ask ? scale_text(format, scale) : "none that these blocks reach";
  }

  const BlockSubject& subject_;
  Report report_;
  BlockCell declared_;
  BlockIdentity identity_;
  std::set<std::string> found_;  // the ids of causes that hold for all inputs
  std::set<std::string> rivals_;
  std::set<std::string> refuted_;
  std::set<Fault> unexplained_;
};

}  // namespace

BlockIdentity identify_quantizer(const BlockSubject& subject) {
  return QuantizerIdentity(subject).finish();
}

}  // namespace castcheck
