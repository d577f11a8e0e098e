#include "harness/checks/device/board.h"

#include <fmt/format.h>

#include "harness/cases/curated.h"
#include "harness/judge/play.h"

namespace castcheck {

void require_reference_agrees_with_board() {
  const Script& board = board_measurements();
  const std::vector<Comparison> lines = compare_log({.strict = true}, board);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i].fault) continue;
    throw std::logic_error(
        fmt::format("this build's reference is wrong at line {} of board.txt: {}",
                    board.lines[i].number, lines[i].difference));
  }
}

}  // namespace castcheck
