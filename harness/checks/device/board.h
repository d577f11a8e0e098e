// Holds the reference to what the vendor has measured on a board.
#pragma once

namespace castcheck {

// Throws std::logic_error if it departs from corpus/board.txt: no verdict could be trusted.
void require_reference_agrees_with_board();

}  // namespace castcheck
