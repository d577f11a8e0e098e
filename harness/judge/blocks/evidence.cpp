#include "harness/judge/blocks/evidence.h"

namespace castcheck {

std::vector<JudgedAnswer> KeptBlock::answers_of(Fault fault) const {
  std::vector<JudgedAnswer> own;
  for (const JudgedAnswer& answer : answers) {
    if ((answer.lane == kScaleLane) == (fault == Fault::scale)) own.push_back(answer);
  }
  return own;
}

void BlockSample::keep(std::uint64_t lot, KeptBlock kept) {
  constexpr std::size_t kMostLanes = 1 << 18;
  constexpr std::size_t kLeastBlocks = 32;
  constexpr std::size_t kMostBlocks = 8192;
  lanes_ += kept.block.size();
  kept_.emplace(lot, std::move(kept));
  while (kept_.size() > kMostBlocks || (lanes_ > kMostLanes && kept_.size() > kLeastBlocks)) {
    const auto last = std::prev(kept_.end());
    bar_ = last->first;
    lanes_ -= last->second.block.size();
    kept_.erase(last);
  }
}

void BlockSample::append_to(std::vector<const KeptBlock*>& blocks) const {
  for (const auto& entry : kept_) blocks.push_back(&entry.second);
}

}  // namespace castcheck
