// The block cells of one fuzz campaign.
#pragma once

#include <map>
#include <span>

#include "model/block_cells.h"

namespace castcheck {

// The same in every process.
std::uint32_t fuzz_key(const BlockCell& cell);

class FuzzedBlockCells {
 public:
  FuzzedBlockCells() = default;
  // With `unlisted`, every cell that it admits is one of them too. Cells whose least call is too
  // long to save are left out.
  explicit FuzzedBlockCells(const std::vector<BlockCell>& listed,
                            std::optional<BlockFilter> unlisted = std::nullopt);

  std::span<const BlockCell> listed() const { return listed_; }
  bool empty() const { return listed_.empty(); }
  bool has_unlisted() const { return unlisted_.has_value(); }

  // In listed(), or its size for any other cell.
  std::size_t index_of(const BlockCell& cell) const;
  bool has_key(std::uint32_t key) const { return indices_.contains(key); }

  // These two give one of the cells, whatever they are asked for.
  BlockCell nearest(const BlockCell& cell) const;
  BlockCell with_key(std::uint32_t key) const;

  // How the fuzzers, which are other programs, learn them.
  std::string text() const;
  static FuzzedBlockCells from_text(const std::string& text);

 private:
  std::vector<BlockCell> listed_;
  std::optional<BlockFilter> unlisted_;
  std::map<std::uint32_t, std::size_t> indices_;  // by fuzz_key
};

// Of the built-in implementation: every cell that exists, unless the filter names formats.
FuzzedBlockCells fuzzed_builtin_blocks(const BlockFilter& filter = {});
// Of any other target.
FuzzedBlockCells fuzzed_declared_blocks(std::vector<BlockCell> declared,
                                        const BlockFilter& filter = {});

}  // namespace castcheck
