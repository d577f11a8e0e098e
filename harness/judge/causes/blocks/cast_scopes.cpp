// Takes a quantizer's elements as the answers of a plain cast from their scaled inputs.
#include "harness/judge/causes/blocks/search.h"
#include "harness/judge/causes/search.h"
#include "harness/judge/causes/term_cause.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"

namespace castcheck {
namespace {

// Nothing where the cast's right answer is not the lane's only one.
std::optional<Row> cast_row(const CellEvidence& casts, BlockJudge& judge, const Footing& footing,
                            const Block& block, Format from, const JudgedAnswer& answer) {
  const BlockFormat& format = block.format;
  if (answer.lane == kScaleLane || footing.lanes != Footing::Lanes::bound) return std::nullopt;
  const reference::Value scaled = reference::scaled_input(
      format, footing.scale, answer.lane, reference::decode(from, block.inputs[answer.lane]));
  if (footing.has_band && scaled.is_finite() && !divides_exactly(format, footing.scale) &&
      judge.elements_near(format, scaled).size() > 1)
    return std::nullopt;
  // The target's own division may have given zero for it.
  constexpr int kLeastBinadeOfF32 = -149;
  if (scaled.is_finite() && !scaled.is_zero() && binade(scaled.magnitude) < kLeastBinadeOfF32 &&
      !answer.wrong)
    return std::nullopt;
  const std::uint8_t right = judge.expected(footing, block, answer.lane);
  const auto as_result = [&](std::uint8_t element) -> std::uint64_t {
    if (casts.cell.to == format.element) return element;
    return reference::round_into(
        casts.cell.to,
        reference::plus(reference::decode(format.element, element), -format.zero_point),
        Round::rint, true);
  };
  const Row row = casts.row_of({{as_cast_input(format, scaled),
                                 as_result(answer.wrong ? block.elements[answer.lane] : right)},
                                1,
                                0,
                                block.first_lane + answer.lane});
  return row.right.bits == as_result(right) ? std::optional(row) : std::nullopt;
}

// Noise near the ties would fit a factor that is only about 1.
bool is_exact(const Term& term) {
  return !term.scope.patchy && term.explanation.text.find(" about ") == std::string::npos;
}

}  // namespace

std::vector<BlockClaim> explain_as_casts(const BlockEvidence& evidence) {
  const Policy policy{.strict = evidence.rigour != Rigour::usual};
  CellEvidence casts{element_cell(evidence.cell), policy, {}, false};
  BlockJudge judge(evidence.cell, evidence.rigour);
  std::vector<Row> rows;
  std::vector<std::pair<AnswerAt, std::optional<Row>>> wrong;
  for (const KeptBlock* kept : evidence.blocks) {
    const Footing footing = judge.footing(kept->block);
    for (const JudgedAnswer& answer : kept->answers) {
      const std::optional<Row> row =
          cast_row(casts, judge, footing, kept->block, evidence.cell.from, answer);
      if (row) rows.push_back(*row);
      if (answer.wrong && answer.lane != kScaleLane) wrong.push_back({{kept, answer}, row});
    }
  }
  casts.add(rows);
  SearchBudget budget{.predictions_left = 4'000'000};
  const Explanations list = explanations_for(casts.cell, policy);
  const Theory theory = find_theory(casts, Aspect::values, list, budget);

  std::vector<BlockClaim> claims(theory.terms.size() + 1);
  for (const auto& [at, row] : wrong) {
    const std::optional<Theory::Blame> blame = row ? theory.blame(*row) : std::nullopt;
    const bool is_told = blame && !blame->together && is_exact(theory.terms[blame->term]);
    claims[is_told ? blame->term : theory.terms.size()].answers.push_back(at);
  }
  for (std::size_t term = 0; term < theory.terms.size(); ++term) {
    Cause& cause = claims[term].cause = cause_of_term(theory, term, {});
    cause.text = "in converting a scaled input, " + cause.text;
    cause.story = "block:" + cause.story;
    cause.alike.clear();
    cause.matches = cause.matches_explained = std::count_if(
        rows.begin(), rows.end(), [&](const Row& row) { return !theory.is_wrong(row); });
  }
  std::erase_if(claims, [](const BlockClaim& claim) { return claim.answers.empty(); });
  return claims;
}

}  // namespace castcheck
