#include "harness/fuzzing/board.h"

#include <bitset>
#include <filesystem>

#include "harness/os/file.h"
#include "harness/os/process.h"

namespace castcheck {
namespace {

template <class Record>
std::shared_ptr<Record> map_record(const std::string& path, bool create) {
  if (create) write_file(path, std::string(sizeof(Record), '\0'));
  if (std::filesystem::file_size(path) != sizeof(Record)) {
    throw std::runtime_error("this fuzzer comes from another version of castcheck");
  }
  return std::static_pointer_cast<Record>(map_shared(sizeof(Record), path));
}

}  // namespace

void SharedCounts::add(const Counts& counts) {
  if (counts.passed > 0) passed += counts.passed;
  if (counts.open > 0) open += counts.open;
  if (counts.known > 0) known += counts.known;
}

std::shared_ptr<Board> map_board(const std::string& folder, bool create) {
  return map_record<Board>(folder + "/board", create);
}

std::shared_ptr<Seat> map_seat(const std::string& path, bool create) {
  return map_record<Seat>(path, create);
}

FuzzReach reach_of(const Board& board) {
  std::bitset<kCellSlots / kSlotsPerPair> pairs;
  std::bitset<kStandardRounds.size() * 2 * kCaseClassCount> combinations;
  FuzzReach reach;
  for (std::size_t slot = 0; slot < kCellSlots; ++slot) {
    bool reached = false;
    for (std::size_t i = 0; i < kCaseClassCount; ++i) {
      if (board.cells[slot].classes[i].load().total() == 0) continue;
      reached = true;
      ++reach.cell_classes;
      combinations[slot % kSlotsPerPair / kStandardProfiles.size() * kCaseClassCount + i] = true;
    }
    if (!reached) continue;
    ++reach.cells;
    pairs[slot / kSlotsPerPair] = true;
  }
  reach.pairs = pairs.count();
  reach.combinations = combinations.count();
  return reach;
}

}  // namespace castcheck
