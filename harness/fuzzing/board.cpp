#include "harness/fuzzing/board.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bitset>

#include "harness/os/descriptor.h"

namespace castcheck {

void SharedCounts::add(const Counts& counts) {
  if (counts.passed > 0) passed += counts.passed;
  if (counts.open > 0) open += counts.open;
  if (counts.known > 0) known += counts.known;
}

std::shared_ptr<Board> map_board(const std::string& folder, bool create) {
  const std::string path = folder + "/board";
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0600));
  if (!file.is_open()) throw os_error("cannot open " + path);
  if (create && (errno = ::posix_fallocate(file.get(), 0, sizeof(Board))) != 0) {
    throw os_error("cannot write " + path);
  }
  if (::lseek(file.get(), 0, SEEK_END) != sizeof(Board)) {
    throw std::runtime_error("this fuzzer comes from another version of castcheck");
  }
  void* const memory =
      ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) throw os_error("cannot map " + path);
  return {static_cast<Board*>(memory), [](Board* board) { ::munmap(board, sizeof(Board)); }};
}

FuzzReach reach_of(const Board& board) {
  constexpr std::size_t kSlotsPerPair = kRoundCount * 4;
  std::bitset<kCellSlots / kSlotsPerPair> pairs;
  std::bitset<kRoundCount * 2 * kCaseClassCount> combinations;
  FuzzReach reach;
  for (std::size_t slot = 0; slot < kCellSlots; ++slot) {
    bool reached = false;
    for (std::size_t i = 0; i < kCaseClassCount; ++i) {
      if (board.cells[slot].classes[i].load().total() == 0) continue;
      reached = true;
      ++reach.cell_classes;
      combinations[slot % kSlotsPerPair / 2 * kCaseClassCount + i] = true;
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
