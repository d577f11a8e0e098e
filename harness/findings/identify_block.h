// Which conventions a quantizer follows, from the causes of its departures from one format.
#pragma once

#include <functional>

#include "harness/findings/identify.h"
#include "model/block_cells.h"

namespace castcheck {

struct BlockIdentity {
  BlockCell cell;  // with the format that comes nearest
  std::vector<Convention> conventions;
  Results departures;  // from that format too
};

struct BlockSubject {
  // Judges its answers as those of one cell. It is called twice.
  std::function<Report(const Policy&)> judge;
  // Nothing for files, and for a call that fails.
  std::function<std::optional<BlockCodes>(const BlockCell&, const BlockCodes&)> ask;
};

BlockIdentity identify_quantizer(const BlockSubject& subject);

}  // namespace castcheck
