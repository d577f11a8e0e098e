#include "harness/fuzzing/block_cells.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/cases/blocks/calls.h"
#include "model/digest.h"

namespace castcheck {

std::uint32_t fuzz_key(const BlockCell& cell) {
  return static_cast<std::uint32_t>(digest(name(cell)));
}

FuzzedBlockCells::FuzzedBlockCells(const std::vector<BlockCell>& listed,
                                   std::optional<BlockFilter> unlisted)
    : unlisted_(std::move(unlisted)) {
  for (const BlockCell& cell : listed) {
    const std::size_t lanes = std::size_t{cell.format.columns} * cell.format.rows;
    if (cell.whole_blocks && 2 * lanes > kLongestSavedCall) continue;
    indices_.emplace(fuzz_key(cell), listed_.size());
    listed_.push_back(cell);
  }
}

std::size_t FuzzedBlockCells::index_of(const BlockCell& cell) const {
  return std::find(listed_.begin(), listed_.end(), cell) - listed_.begin();
}

BlockCell FuzzedBlockCells::nearest(const BlockCell& cell) const {
  if ((unlisted_ && unlisted_->admits(cell)) || index_of(cell) < listed_.size()) return cell;
  for (const BlockCell& offered : listed_) {
    if (offered.does_the_same_as(cell)) return offered;
  }
  return listed_.at(fuzz_key(cell) % listed_.size());
}

BlockCell FuzzedBlockCells::with_key(std::uint32_t key) const {
  return listed_.at(has_key(key) ? indices_.at(key) : key % listed_.size());
}

std::string FuzzedBlockCells::text() const {
  std::string lines;
  for (const BlockCell& cell : listed_) lines += fmt::format("cell {}\n", name(cell));
  if (!unlisted_) return lines;
  lines += "unlisted too\n";
  for (const Format from : unlisted_->from) lines += fmt::format("from {}\n", name(from));
  for (const Format to : unlisted_->to) lines += fmt::format("to {}\n", name(to));
  for (const BlockFormat& format : unlisted_->formats)
    lines += fmt::format("block {}\n", name(format));
  return lines;
}

FuzzedBlockCells FuzzedBlockCells::from_text(const std::string& text) {
  std::vector<BlockCell> listed;
  BlockFilter filter;
  bool has_unlisted = false;
  std::istringstream lines(text);
  for (std::string kind, rest; std::getline(lines >> kind >> std::ws, rest);) {
    if (kind == "cell") listed.push_back(parse_block_cell(rest));
    if (kind == "from") filter.from.push_back(parse_format(rest));
    if (kind == "to") filter.to.push_back(parse_format(rest));
    if (kind == "block") filter.formats.push_back(parse_block_format(rest));
    has_unlisted = has_unlisted || kind == "unlisted";
  }
  return FuzzedBlockCells(listed, has_unlisted ? std::optional(filter) : std::nullopt);
}

FuzzedBlockCells fuzzed_builtin_blocks(const BlockFilter& filter) {
  return FuzzedBlockCells(builtin_block_cells(filter, Level::standard),
                          filter.formats.empty() ? std::optional(filter) : std::nullopt);
}

FuzzedBlockCells fuzzed_declared_blocks(std::vector<BlockCell> declared,
                                        const BlockFilter& filter) {
  std::erase_if(declared, [&](const BlockCell& cell) { return !filter.admits(cell); });
  return FuzzedBlockCells(declared);
}

}  // namespace castcheck
