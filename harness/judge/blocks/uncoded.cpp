#include "harness/judge/blocks/uncoded.h"

#include <fmt/format.h>

#include "harness/judge/blocks/judge.h"
#include "harness/judge/blocks/tensor.h"
#include "harness/targets/buffers.h"
#include "harness/text/values.h"

namespace castcheck {

void require_open(const BlockCell& cell, const BlockCodes& codes, const UncodedBlocks& uncoded,
                  bool strict) {
  if (uncoded.scales.empty() && uncoded.lanes.empty()) return;
  const auto find = [](const std::vector<UncodedAnswer>& answers, std::size_t index) {
    const auto found = std::partition_point(
        answers.begin(), answers.end(), [&](const UncodedAnswer& at) { return at.index < index; });
    return found != answers.end() && found->index == index ? &*found : nullptr;
  };
  const auto failure = [](const UncodedAnswer& answer, Format to, const std::string& where) {
    return TargetFailure(Fault::bad_reply, failure_of(answer, to).what() + where);
  };
  const TensorBlocks blocks(cell, codes);
  BlockJudge judge(cell, strict ? Rigour::strict : Rigour::usual, 8);
  Block block;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const BlockSpan span = block_span(cell.format, codes.shape, i);
    std::optional<Footing> footing;
    const auto stand = [&]() -> const Footing& {
      if (!footing) blocks.read(i, block);
      return footing ? *footing : footing.emplace(judge.footing(block));
    };
    const UncodedAnswer* const scale = find(uncoded.scales, i);
    if (scale != nullptr && stand().of_scale != Ruling::open) {
      throw failure(*scale, scale_format(cell.format),
                    ", as the scale for a largest magnitude of " +
                        value_text(cell.from, largest_of(cell.from, block)));
    }
    for (std::size_t lane = 0; lane < span.count(); ++lane) {
      const UncodedAnswer* const answer = find(uncoded.lanes, span.index(lane));
      if (answer == nullptr || judge.is_open(stand(), block, lane)) continue;
      const std::string given = cell.has_inputs()
                                    ? value_text(cell.from, block.inputs[lane])
                                    : value_text(cell.format.element, block.elements[lane]);
      throw failure(*answer, cell.has_values() ? cell.to : cell.format.element,
                    fmt::format(", for {} in lane {}", given, lane));
    }
  }
}

}  // namespace castcheck
