// The cells of one fuzz campaign, and how its fuzzers, which are other programs, learn them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/fuzzing/block_cells.h"
#include "model/cells.h"

namespace castcheck {

// The same in every process.
std::uint32_t fuzz_key(const Conversion& cell);

class FuzzedCells {
 public:
  explicit FuzzedCells(std::vector<Conversion> ascending, FuzzedBlockCells blocks = {});

  const FuzzedBlockCells& blocks() const { return blocks_; }

  std::span<const Conversion> all() const { return all_; }
  bool contains(const Conversion& cell) const;
  std::size_t index_of(const Conversion& cell) const;

  // These two give one of the cells, whatever they are asked for.
  Conversion nearest(const Conversion& standard) const;
  Conversion with_key(std::uint32_t key) const;

  bool has_key(std::uint32_t key) const { return others_.contains(key); }
  bool are_all_standard() const { return others_.empty(); }

 private:
  std::vector<Conversion> all_;
  std::vector<Conversion> standard_;
  std::map<std::uint32_t, Conversion> others_;  // by fuzz_key
  FuzzedBlockCells blocks_;
};

// What a fuzzer checks when it runs alone: the standard cells and the platform suite.
std::vector<Conversion> builtin_cells();

// Into files of the folder, with the user's profiles.
void write_fuzzed_cells(const std::string& folder, const FuzzedCells& cells);
FuzzedCells read_fuzzed_cells(const std::string& folder);

}  // namespace castcheck
