// The blocks of one cell that causes are tested on.
#pragma once

#include <map>
#include <memory>

#include "harness/cases/blocks/block_case.h"
#include "harness/judge/blocks/judge.h"
#include "reports/results.h"

namespace castcheck {

// Stands for the scale among a block's lanes.
inline constexpr std::size_t kScaleLane = ~std::size_t{0};

// A scale, an element or a value that the judge has bound.
struct JudgedAnswer {
  std::size_t lane = 0;
  bool wrong = false;
  bool counted = false;  // it is part of a finding
};

struct KeptBlock {
  Block block;
  std::vector<JudgedAnswer> answers;      // of a long block, only some
  std::shared_ptr<const BlockCase> call;  // of a wrong one, if a target was called

  // Its scale, or else its lanes.
  std::vector<JudgedAnswer> answers_of(Fault fault) const;
};

// The blocks with the lowest lots.
class BlockSample {
 public:
  bool wants(std::uint64_t lot) const { return lot < bar_; }
  void keep(std::uint64_t lot, KeptBlock kept);
  void append_to(std::vector<const KeptBlock*>& blocks) const;

 private:
  std::multimap<std::uint64_t, KeptBlock> kept_;
  std::size_t lanes_ = 0;
  std::uint64_t bar_ = ~std::uint64_t{0};
};

struct BlockEvidence {
  BlockCell cell;
  Rigour rigour = Rigour::usual;
  std::vector<const KeptBlock*> blocks;
  bool is_of_a_part = false;  // other work units count other blocks of the cell
};

}  // namespace castcheck
