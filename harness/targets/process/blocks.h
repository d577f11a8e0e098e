// The messages for block formats, in the manner of protocol.h.
#pragma once

#include <functional>

#include "harness/targets/declared.h"
#include "harness/targets/target.h"

namespace castcheck::protocol {

// How a target serves one block cell.
struct BlockOffer {
  std::uint32_t declaration = 0;
  bool widen = false;

  friend bool operator==(const BlockOffer&, const BlockOffer&) = default;
};

struct BlockOffers {
  DeclaredBlocks<BlockOffer> settled;
  // Declared with `or-fake`: quantizers, until an answer shows what they are.
  std::vector<std::pair<BlockCell, BlockOffer>> unsettled;

  std::size_t size() const { return settled.cells().size() + unsettled.size(); }

  friend bool operator==(const BlockOffers&, const BlockOffers&) = default;
};

// Whether this line of a greeting is for declare_blocks.
bool declares_blocks(std::string_view line);
// Throws std::invalid_argument.
void declare_blocks(const std::string& line, std::uint32_t declaration, BlockOffers& offers);

std::string block_request(const BlockCall& call, const BlockOffer& offer);

// Views into the parsed bytes.
struct BlockReply {
  struct List {
    std::optional<Format> format;  // none if the target left it out
    std::string_view bytes;
    Packing packing = Packing::bytes;
  };

  std::optional<std::string_view> error;
  List scales;
  List lanes;  // the elements or the values
  List tensor_scale;
};

std::optional<BlockReply> parse_block_reply(std::string_view bytes, const BlockCall& call);
// Fills the call's buffers from a reply parsed for it. Throws TargetFailure for an error's message,
// and for what the buffers cannot hold.
void store_block_reply(const BlockReply& reply, const BlockCall& call);

// What an unsettled cell is, by its answer to one ordinary block. It stays as declared if that call
// fails. `ask` has no outputs to fill.
BlockCell settled_cell(const BlockCell& declared, const BlockOffer& offer,
                       const std::function<BlockReply(const BlockCall&)>& ask);

}  // namespace castcheck::protocol
