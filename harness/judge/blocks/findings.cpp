#include "harness/judge/blocks/findings.h"

#include <fmt/format.h>

#include <bit>

#include "harness/judge/blocks/shown.h"
#include "harness/judge/blocks/tensor.h"
#include "harness/judge/causes/blocks/search.h"
#include "harness/judge/causes/call_causes.h"
#include "model/text.h"
#include "reference/blocks/rules.h"

namespace castcheck {
namespace {

std::string call_text(const BlockCase& call) {
  const TensorShape shape = call.period.shape;
  std::string text = fmt::format("a call of {} x {}", shape.rows, shape.columns);
  if (call.edge != Edge::none)
    return text + fmt::format(", with each buffer's {} at a page", name(call.edge));
  return call.offset == 0 ? text : text + fmt::format(", at offset {}", call.offset);
}

class BlockFindings {
 public:
  BlockFindings(const BlockEvidence& evidence, const AskForBlocks& ask)
      : evidence_(evidence),
        cell_(evidence.cell),
        rigour_(evidence.rigour),
        ask_(ask),
        judge_(cell_, rigour_, 8) {}

  // Random answers are no evidence for any mechanism, nor is what an output held before the call.
  std::vector<BlockClaim> claims(Fault fault) {
    BlockClaim all{unrepeatable_cause()};
    for (const KeptBlock* kept : evidence_.blocks) {
      for (const JudgedAnswer& answer : kept->answers_of(fault)) {
        if (answer.counted) all.answers.push_back({kept, answer});
      }
    }
    const auto repeats = [&](const AnswerAt& at) {
      return shown_by(*at.kept->call, at.kept->block.index, at) || !ask_(*at.kept->call);
    };
    const std::vector<AnswerAt> asked = some_to_ask(all.answers);
    if (!std::all_of(asked.begin(), asked.end(), repeats)) return {all};
    const auto follows_the_output = [&](const AnswerAt& at) {
      BlockCase call = *at.kept->call;
      call.clears_outputs = true;
      return ask_(call) && !shown_by(call, at.kept->block.index, at);
    };
    if (asked.empty() || !std::all_of(asked.begin(), asked.end(), follows_the_output))
      return explain_blocks(evidence_, fault);
    const std::string traits = evidence_.is_of_a_part ? "" : common_traits(cell_, all.answers);
    all.cause = {.id = "unwritten",
                 .text = "leaves an answer unwritten, or mixes in what its output held before" +
                         (traits.empty() ? "" : "; " + traits),
                 .story = "block:unwritten:" + traits};
    return {all};
  }

  // With a count of 0 if none of the answers is part of the finding.
  Finding part_of(BlockClaim claim, Fault fault) {
    std::erase_if(claim.answers, [](const AnswerAt& at) { return !at.answer.counted; });
    Finding part{.count = claim.answers.size(), .cause = std::move(claim.cause)};
    if (claim.answers.empty()) return part;
    Cause& cause = part.cause;
    if (cause.id.empty()) cause = cause_without_mechanism(claim.answers, fault);
    const bool is_of_calls =
        cause.id == "position" || cause.id == "unrepeatable" || cause.id == "unwritten";
    if (!is_of_calls) cause.mismatches = claim.answers.size();
    cause.mismatches_explained = cause.id.empty() ? 0 : cause.mismatches;
    cause.examined = true;
    // A fault of calls is shown by a whole call, so a short one is plainest.
    const auto call_length = [&](const AnswerAt& at) {
      return is_of_calls && at.kept->call ? at.kept->call->period.shape.count() : 0;
    };
    const auto comes_first = [&](const AnswerAt& a, const AnswerAt& b) {
      return call_length(a) != call_length(b) ? call_length(a) < call_length(b) : is_plainer(a, b);
    };
    part.witness =
        witness_of(*std::min_element(claim.answers.begin(), claim.answers.end(), comes_first));
    return part;
  }

 private:
  bool is_plainer(const AnswerAt& a, const AnswerAt& b) const {
    const auto rank = [&](const AnswerAt& at) {
      const Block& block = at.kept->block;
      const Format format = cell_.has_inputs() ? cell_.from : cell_.to;
      const std::uint32_t largest = cell_.has_inputs()
                                        ? largest_of(format, block)
                                        : reference::largest_magnitude(format, block.values);
      const int exponent =
          static_cast<int>(largest >> info(format).mantissa_bits) - info(format).bias;
      const std::size_t usual = std::size_t{cell_.format.columns} * cell_.format.rows;
      return std::tuple(usual == 0 ? block.size() > 64 : block.size() != usual,
                        std::abs(exponent) / 4,
                        at.answer.lane == kScaleLane || !cell_.has_inputs()
                            ? std::popcount(largest)
                            : std::popcount(block.inputs[at.answer.lane]),
                        at.answer.lane);
    };
    return rank(a) < rank(b);
  }

  // The block at this index of the call, if the target still gives the same wrong answer in it.
  std::optional<Block> shown_by(const BlockCase& call, std::size_t index, const AnswerAt& at) {
    const std::optional<BlockCodes> codes =
        takes_shape(cell_, call.period.shape) ? ask_(call) : std::nullopt;
    if (!codes) return std::nullopt;
    Block block;
    TensorBlocks(cell_, *codes).read(index, block);
    const Footing footing = judge_.footing(block);
    const std::size_t lane = at.answer.lane;
    const bool is_same = block.scale == at.kept->block.scale &&
                         (lane == kScaleLane ? footing.of_scale == Ruling::wrong
                                             : judge_.lane(footing, block, lane) == Ruling::wrong &&
                                                   judge_.answer(block, lane) ==
                                                       judge_.answer(at.kept->block, lane));
    return is_same ? std::optional(block) : std::nullopt;
  }

  BlockCase alone(const Block& block, const KeptBlock& kept) const {
    BlockCase call = lone_case(cell_, block);
    if (kept.call) call.variant = kept.call->variant;
    return call;
  }

  // None if the answers came from no target.
  std::vector<AnswerAt> some_to_ask(const std::vector<AnswerAt>& answers) const {
    constexpr std::size_t kMostAsked = 16;
    constexpr std::size_t kMostElements = 1 << 20;
    const std::size_t count = ask_ ? std::min(answers.size(), kMostAsked) : 0;
    std::vector<AnswerAt> some;
    for (std::size_t i = 0, elements = 0; i < count && elements < kMostElements; ++i) {
      const AnswerAt& at = answers[i * answers.size() / count];
      if (!at.kept->call) continue;
      some.push_back(at);
      elements += at.kept->call->period.shape.count();
    }
    return some;
  }

  Cause cause_without_mechanism(const std::vector<AnswerAt>& answers, Fault fault) {
    const auto needs_its_call = [&](const AnswerAt& at) {
      const BlockCase call = alone(at.kept->block, *at.kept);
      return takes_shape(cell_, call.period.shape) && ask_(call) && !shown_by(call, 0, at);
    };
    const std::vector<AnswerAt> asked = some_to_ask(answers);
    if (!asked.empty() && std::all_of(asked.begin(), asked.end(), needs_its_call)) {
      Cause cause = varying_cause({});
      blame_position(cause);
      cause.story = "block:" + cause.story;
      return cause;
    }
    // What holds of one unit's answers would be said of them all.
    const std::string traits = evidence_.is_of_a_part ? "" : common_traits(cell_, answers);
    return {.text = traits,
            .story = fmt::format("block:unknown:{}:{}:{}", name(cell_), name(fault), traits)};
  }

  // Only the largest magnitude and the lane at fault are left.
  Block emptied(Block block, std::size_t lane) const {
    const std::uint32_t largest = largest_of(cell_.from, block);
    bool has_largest = false;
    for (std::size_t i = 0; i < block.inputs.size(); ++i) {
      const bool is_largest =
          reference::largest_magnitude(cell_.from, {&block.inputs[i], 1}) == largest;
      if (i != lane && (!is_largest || std::exchange(has_largest, true))) block.inputs[i] = 0;
    }
    return block;
  }

  // What fits on a command line: of a long block, the lane at fault and the largest magnitude.
  Block shortened(Block block, std::size_t lane) const {
    constexpr std::size_t kMostLanes = 64;
    if (block.size() <= kMostLanes) return block;
    block.columns = 0;
    if (!cell_.has_inputs()) {
      block.elements = {block.elements[lane]};
      return block;
    }
    block.largest = largest_of(cell_.from, block);
    block.inputs = {lane == kScaleLane ? *block.largest : block.inputs[lane]};
    block.elements.clear();
    return block;
  }

  Witness witness_of(const AnswerAt& at) {
    const KeptBlock& kept = *at.kept;
    Witness witness{.variant = kept.call ? kept.call->variant : ""};
    const auto show = [&](const Block& block, const BlockCase& call) {
      show_block(cell_, rigour_, block, at.answer.lane, witness);
      witness.script = block_case_text(call);
      return witness;
    };
    if (!ask_ || !kept.call) {
      witness.block.place = "block " + with_commas(kept.block.index);
      return show(kept.block,
                  alone(ask_ ? kept.block : shortened(kept.block, at.answer.lane), kept));
    }
    for (const Block& block : {emptied(kept.block, at.answer.lane), kept.block}) {
      const BlockCase call = alone(block, kept);
      if (const std::optional<Block> shown = shown_by(call, 0, at)) return show(*shown, call);
    }
    witness.block.place = fmt::format("block {} of {}", kept.block.index, call_text(*kept.call));
    return show(kept.block, *kept.call);
  }

  const BlockEvidence& evidence_;
  BlockCell cell_;
  Rigour rigour_;
  const AskForBlocks& ask_;
  BlockJudge judge_;
};

}  // namespace

void diagnose_blocks(const BlockEvidence& evidence, Fault fault, const AskForBlocks& ask,
                     Finding of_tensor_scales, Finding& finding) {
  BlockFindings findings(evidence, ask);
  std::vector<Finding> parts;
  for (BlockClaim& claim : findings.claims(fault))
    parts.push_back(findings.part_of(std::move(claim), fault));
  of_tensor_scales.witness.index = 0;
  of_tensor_scales.cause = {
      .id = "tensor-scale",
      .text = "gives a tensor scale that is not the largest magnitude over 2688",
      .examined = true,
      .story = "block:tensor-scale"};
  parts.push_back(std::move(of_tensor_scales));
  std::erase_if(parts, [](const Finding& part) { return part.count == 0; });
  balance_parts(finding.count, parts);
  for (Finding& part : parts)
    part.cause.predicts_all = part.cause.predicts_all && parts.size() == 1;
  finding.witness = parts.front().witness;
  set_parts(finding, std::move(parts));
}

void find_remedy(const BlockCell& cell, std::span<Finding* const> findings) {
  BlockFormat format = cell.format;
  for (const Finding* finding : findings) {
    for (const Finding& part : finding->parts.empty() ? std::span(finding, 1) : finding->parts) {
      if (!apply_settings(cell, part.cause, format)) return;
    }
  }
  for (Finding* finding : findings) {
    finding->cause.remedy = "--block " + shell_quoted(name(format));
    for (Finding& part : finding->parts) part.cause.remedy = finding->cause.remedy;
  }
}

Witness failure_witness(const TargetFailure& failure, const BlockCase& call) {
  const BlockFormat& format = call.cell.format;
  const TensorShape shape = call.period.shape;
  BlockCell whole = call.cell;
  whole.whole_blocks = true;
  Witness witness{
      .variant = call.variant, .detail = failure.what(), .script = block_case_text(call)};
  witness.block.place = call_text(call);
  if (format.columns != 0 && !takes_shape(whole, shape))
    witness.block.place +=
        "; it ends in a short block, which a target that declares whole blocks is spared";
  return witness;
}

}  // namespace castcheck
