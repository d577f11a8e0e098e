#include "harness/fuzzing/board.h"

#include <filesystem>
#include <set>
#include <tuple>

#include "harness/os/file.h"
#include "harness/os/process.h"

namespace castcheck {
namespace {

template <class Record>
std::shared_ptr<Record> map_record(const std::string& path, bool create, std::size_t count = 1) {
  const std::size_t size = count * sizeof(Record);
  if (create) write_file(path, std::string(size, '\0'));
  if (std::filesystem::file_size(path) != size) {
    throw std::runtime_error("this fuzzer comes from another version of castcheck");
  }
  return std::static_pointer_cast<Record>(map_shared(size, path));
}

}  // namespace

void SharedCounts::add(const Counts& counts) {
  if (counts.passed > 0) passed += counts.passed;
  if (counts.open > 0) open += counts.open;
  if (counts.known > 0) known += counts.known;
}

void SharedBlockCell::add(const CheckResult& check) {
  counts.add(check.counts);
  blocks += check.blocks;
  zero_signs += check.zero_signs;
}

void SharedBlockCell::add_to(CheckResult& check) const {
  check.counts += counts.load();
  check.blocks += blocks;
  check.zero_signs += zero_signs;
}

std::shared_ptr<Board> map_board(const std::string& folder, bool create) {
  return map_record<Board>(folder + "/board", create);
}

std::shared_ptr<Seat> map_seat(const std::string& path, bool create) {
  return map_record<Seat>(path, create);
}

// A mapping cannot be empty.
CellBoard::CellBoard(FuzzedCells cells, const std::string& folder, bool create)
    : cells_(std::move(cells)),
      shared_(map_record<SharedCell>(folder + "/cell-board", create, cells_.all().size() + 1)),
      shared_blocks_(map_record<SharedBlockCell>(folder + "/block-board", create,
                                                 cells_.blocks().listed().size() + 1)) {}

void CellBoard::abandon(const BlockCell& cell) const {
  SharedBlockCell& shared = (*this)[cell];
  if (&shared != &unlisted_blocks()) shared.abandoned = true;
}

FuzzReach CellBoard::reach() const {
  std::set<std::pair<Format, Format>> pairs;
  std::set<std::tuple<Round, bool, std::size_t>> combinations;
  FuzzReach reach;
  const SharedCell* shared = shared_.get();
  for (const Conversion& cell : cells_.all()) {
    const std::uint64_t before = reach.cell_classes;
    for (std::size_t i = 0; i < kCaseClassCount; ++i) {
      if (shared->classes[i].load().total() == 0) continue;
      ++reach.cell_classes;
      combinations.emplace(cell.round, cell.saturate, i);
    }
    ++shared;
    if (reach.cell_classes == before) continue;
    ++reach.cells;
    pairs.emplace(cell.from, cell.to);
  }
  reach.pairs = pairs.size();
  reach.combinations = combinations.size();
  return reach;
}

}  // namespace castcheck
