#include "harness/judge/blocks/tally.h"

#include <fmt/format.h>

#include "harness/judge/blocks/findings.h"
#include "harness/judge/blocks/tensor.h"
#include "harness/text/values.h"
#include "model/digest.h"

namespace castcheck {
namespace {

// Tells a block's answers from those of any other, whatever call it was in.
std::uint64_t place_of(const Block& block) {
  std::uint64_t hash = mix(block.first_lane ^ std::uint64_t{block.tensor_largest} << 32);
  for (const std::uint32_t input : block.inputs) hash = mix(hash ^ input);
  if (!block.inputs.empty()) return hash;
  for (const std::uint8_t element : block.elements) hash = mix(hash ^ element);
  return mix(hash ^ block.scale);
}

}  // namespace

BlockTally::BlockTally(const BlockCell& cell, const Policy& policy, Results& results, bool exact)
    : cell_(cell),
      key_{Suite::block, name(cell)},
      policy_(policy),
      results_(results),
      rigour_(exact           ? Rigour::exact
              : policy.strict ? Rigour::strict
                              : Rigour::usual),
      judge_(cell, rigour_),
      tally_(key_, policy, nullptr, results),
      predictor_(cell, rigour_) {}

void BlockTally::add(const Block& block) { take(block, {}); }

void BlockTally::add(const BlockCodes& codes, const std::shared_ptr<const BlockCase>& call) {
  take_tensor(codes, {call});
}

void BlockTally::add_evidence(const BlockCodes& codes) {
  has_further_evidence_ = true;
  take_tensor(codes, {.counted = false});
}

void BlockTally::add_tensor_scale(const BlockCodes& codes,
                                  const std::shared_ptr<const BlockCase>& call) {
  if (!codes.tensor_scale) return;
  const TensorBlocks blocks(cell_, codes);
  const bool must_be_ours =
      rigour_ == Rigour::exact || (rigour_ == Rigour::strict && blocks.is_open());
  if (must_be_ours ? *codes.tensor_scale != blocks.expected_tensor_scale()
                   : blocks.has_wrong_tensor_scale()) {
    count_wrong_tensor_scale(codes, blocks.expected_tensor_scale(), {call});
  } else {
    ++(blocks.is_open() && !must_be_ours ? right_.counts.open : right_.counts.passed);
  }
}

void BlockTally::take_tensor(const BlockCodes& codes, Origin origin) {
  const TensorBlocks blocks(cell_, codes);
  origin.blocks = blocks.size();
  if (origin.counted) add_tensor_scale(codes, origin.call);
  Block block;
  for (std::size_t i = 0; i < origin.blocks; ++i) {
    blocks.read(i, block);
    take(block, origin);
  }
}

bool BlockTally::has_wrong_answer(const BlockCodes& codes) {
  const TensorBlocks blocks(cell_, codes);
  Block block;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks.read(i, block);
    const Footing footing = judge_.footing(block);
    if (footing.of_scale == Ruling::wrong) return true;
    for (std::size_t lane = 0; lane < block.size(); ++lane) {
      if (judge_.lane(footing, block, lane) == Ruling::wrong) return true;
    }
  }
  return blocks.has_wrong_tensor_scale();
}

void BlockTally::take(const Block& block, const Origin& origin) {
  Footing footing = judge_.footing(block);
  if (block.first_lane > 0) footing.of_scale.reset();
  std::array<std::uint64_t, 4> counts{};
  wrong_.clear();
  if (footing.of_scale) ++counts[static_cast<std::size_t>(*footing.of_scale)];
  const bool has_wrong_scale = footing.of_scale == Ruling::wrong;
  if (has_wrong_scale) wrong_.push_back({kScaleLane, true});
  rulings_.resize(block.size());
  for (std::size_t lane = 0; lane < rulings_.size(); ++lane) {
    const Ruling ruling = rulings_[lane] = judge_.lane(footing, block, lane);
    ++counts[static_cast<std::size_t>(ruling)];
    if (ruling == Ruling::wrong) wrong_.push_back({lane, true});
  }
  if (origin.counted) {
    const auto [passed, open, zero_signs, wrong] = counts;
    right_.counts += {.passed = passed + zero_signs, .open = open};
    right_.zero_signs += zero_signs;
    if (open > 0) hash_open_answers(block, footing);
    right_.blocks += block.first_lane == 0 ? 1 : 0;
    count_wrong(block, Fault::scale, std::span(wrong_).first(has_wrong_scale ? 1 : 0));
    count_wrong(block, Fault::value, std::span(wrong_).subspan(has_wrong_scale ? 1 : 0));
  }
  keep(block, footing, origin);
}

// Those other than the reference's, so that `diff` sees them change.
void BlockTally::hash_open_answers(const Block& block, const Footing& footing) {
  const std::uint64_t place = place_of(block);
  if (footing.of_scale == Ruling::open && block.scale != footing.expected_scale)
    right_.open_hash += answer_hash(place + kScaleLane, block.scale, kNoFlags);
  for (std::size_t lane = 0; lane < rulings_.size(); ++lane) {
    const std::uint32_t got = judge_.answer(block, lane);
    if (rulings_[lane] == Ruling::open && got != judge_.expected(footing, block, lane))
      right_.open_hash += answer_hash(place + lane, got, kNoFlags);
  }
}

const BlockExplanations& BlockTally::explanations_named(const std::string& id) {
  const auto [entry, is_new] = named_.try_emplace(id);
  if (is_new) entry->second = block_explanations_named(cell_, id);
  return entry->second;
}

void BlockTally::count_wrong(const Block& block, Fault fault, std::span<JudgedAnswer> wrong) {
  if (wrong.empty()) return;
  const std::uint64_t place = place_of(block);
  std::map<std::vector<std::size_t>, AnswerSum> by_deviations;
  std::map<std::string, std::vector<bool>> predicted;
  for (std::size_t i = 0; i < wrong.size(); ++i) {
    const auto explains = [&](const std::string& id) {
      const auto [entry, is_new] = predicted.try_emplace(id, wrong.size());
      for (const BlockExplanation& explanation : explanations_named(id)) {
        if (!is_new || !explanation.is_tried_on(cell_, fault)) continue;
        const std::vector<bool> given = predictor_.gives({&explanation}, block, wrong);
        std::transform(given.begin(), given.end(), entry->second.begin(), entry->second.begin(),
                       std::logical_or<>());
      }
      return static_cast<bool>(entry->second[i]);
    };
    const std::size_t lane = wrong[i].lane;
    const std::uint32_t got = lane == kScaleLane ? block.scale : judge_.answer(block, lane);
    const std::vector<std::size_t> known = tally_.covering(fault, explains);
    wrong[i].counted = known.empty();
    by_deviations[known] += {1, answer_hash(place + lane, got, kNoFlags)};
  }
  for (const auto& [known, sum] : by_deviations)
    has_findings_ = tally_.add_wrong(fault, place, sum, known) || has_findings_;
}

void BlockTally::count_wrong_tensor_scale(const BlockCodes& codes, std::uint32_t expected,
                                          const Origin& origin) {
  const std::vector<std::size_t> known =
      tally_.covering(Fault::scale, [](const std::string&) { return false; });
  if (!tally_.add_wrong(Fault::scale, mix(expected),
                        {1, answer_hash(expected, *codes.tensor_scale, kNoFlags)}, known))
    return;
  has_findings_ = true;
  const bool is_shortest = origin.call && codes.shape.count() < of_tensor_scales_.witness.index;
  if (of_tensor_scales_.count++ > 0 && !is_shortest) return;
  of_tensor_scales_.witness = {.index = codes.shape.count(),
                               .detail = fmt::format("expected the tensor scale {}, got {}",
                                                     value_text(Format::f32, expected),
                                                     value_text(Format::f32, *codes.tensor_scale)),
                               .script = origin.call ? block_case_text(*origin.call) : ""};
}

void BlockTally::keep(const Block& block, const Footing& footing, const Origin& origin) {
  // A file may be one long block, with nothing else to test a cause on.
  const bool is_of_a_file = !origin.call && origin.counted;
  const std::size_t most_wrong_lanes = is_of_a_file ? 1024 : 256;
  const std::size_t most_right_lanes = is_of_a_file ? 1024 : 64;
  const auto is_counted = [](const JudgedAnswer& answer) { return answer.counted; };
  const auto first = std::find_if(wrong_.begin(), wrong_.end(), is_counted);
  const bool has_counted_lane =
      first != wrong_.end() &&
      (first->lane != kScaleLane || std::any_of(first + 1, wrong_.end(), is_counted));
  // Each call gets an equal share, so that the unusual ones, which are short, are all there.
  const std::uint64_t lot =
      (mix(blocks_met_++) >> 24) * std::min<std::size_t>(origin.blocks, 1 << 20);
  BlockSample* sample = wrong_.empty() ? &right_blocks_ : &uncounted_;
  if (first != wrong_.end()) {
    const bool is_for_scales =
        first->lane == kScaleLane && (!has_counted_lane || wrong_scales_.wants(lot));
    sample = is_for_scales ? &wrong_scales_ : &wrong_lanes_;
  }
  if (!sample->wants(lot)) return;

  KeptBlock kept{block, wrong_, wrong_.empty() ? nullptr : origin.call};
  // The scale stays in front.
  std::stable_partition(kept.answers.begin(), kept.answers.end(), [](const JudgedAnswer& answer) {
    return answer.counted || answer.lane == kScaleLane;
  });
  if (kept.answers.size() > most_wrong_lanes) kept.answers.resize(most_wrong_lanes);
  if (footing.of_scale == Ruling::passed) kept.answers.push_back({kScaleLane});
  const std::size_t stride = (block.size() - 1) / most_right_lanes + 1;
  for (std::size_t lane = lot % stride; lane < block.size(); lane += stride) {
    if (rulings_[lane] != Ruling::wrong && rulings_[lane] != Ruling::open)
      kept.answers.push_back({lane});
  }
  if (!kept.answers.empty()) sample->keep(lot, std::move(kept));
}

void BlockTally::add_failure(const TargetFailure& failure, const BlockCase& call,
                             const std::function<BlockCase()>& witness) {
  const std::uint64_t place = digest(block_case_text(call));
  const std::vector<std::size_t> known =
      tally_.covering(failure.fault, [](const std::string&) { return false; });
  tally_.add_wrong(failure.fault, place, {1, answer_hash(place, 0, kNoFlags)}, known,
                   [&] { return failure_witness(failure, witness()); });
  unanswered(call);
}

void BlockTally::unanswered(const BlockCase& call) {
  right_.counts.unchecked += scale_shape(cell_.format, call.period.shape).count();
}

// One with a cause has been put to the test only if the cause predicts some wrong answer here.
void BlockTally::note_exercised_deviations(bool has_called) {
  BlockEvidence evidence;
  right_blocks_.append_to(evidence.blocks);
  for (const std::size_t index : tally_.deviations()) {
    const Deviation& deviation = policy_.known[index];
    const auto would_show = [&](const KeptBlock* kept) {
      const std::vector<JudgedAnswer> answers = kept->answers_of(deviation.fault);
      const BlockExplanations& named = explanations_named(deviation.cause);
      return !answers.empty() &&
             std::any_of(named.begin(), named.end(), [&](const BlockExplanation& explanation) {
               if (!explanation.is_tried_on(cell_, deviation.fault)) return false;
               const std::vector<bool> given =
                   predictor_.gives({&explanation}, kept->block, answers);
               return std::count(given.begin(), given.end(), false) > 0;
             });
    };
    const bool has_matched =
        results_.deviations.contains(index) && results_.deviations[index].matched > 0;
    if (has_matched || (deviation.cause.empty() ? has_answer(deviation.fault) || has_called
                                                : std::any_of(evidence.blocks.begin(),
                                                              evidence.blocks.end(), would_show)))
      results_.deviations[index].exercised = true;
  }
}

void BlockTally::finish_counts() {
  CheckResult& check = results_.checks[key_];
  check.counts += right_.counts;
  check.open_hash += right_.open_hash;
  check.blocks += right_.blocks;
  check.zero_signs += right_.zero_signs;
}

void BlockTally::finish(const AskForBlocks& ask) {
  finish_counts();
  note_exercised_deviations(static_cast<bool>(ask));
  BlockEvidence evidence{cell_, rigour_, {}, has_further_evidence_};
  for (const BlockSample* sample : {&right_blocks_, &wrong_scales_, &wrong_lanes_, &uncounted_})
    sample->append_to(evidence.blocks);
  std::vector<Finding*> findings;
  for (const Fault fault : {Fault::scale, Fault::value}) {
    const auto found =
        results_.findings.find({.suite = Suite::block, .check = key_.name, .fault = fault});
    if (found == results_.findings.end()) continue;
    findings.push_back(&found->second);
    diagnose_blocks(evidence, fault, ask, fault == Fault::scale ? of_tensor_scales_ : Finding{},
                    found->second);
  }
  find_remedy(cell_, findings);
}

}  // namespace castcheck
