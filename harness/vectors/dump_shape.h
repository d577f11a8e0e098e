// A .mem or .hex is a list of words, as $readmemh reads it, or a table with a row to a line, as gen
// and convert write it.
#pragma once

#include "harness/vectors/line_queue.h"
#include "harness/vectors/rows.h"

namespace castcheck {

enum class DumpShape : std::uint8_t { words, rows };

// Mostly the first line tells, and `lines` is then still unread. Where that line can be read both
// ways, the whole file is surveyed, and `lines` starts anew. Throws if that does not tell either.
DumpShape dump_shape(ByteSource& source, std::unique_ptr<LineQueue>& lines, const FileSpec& spec);

}  // namespace castcheck
