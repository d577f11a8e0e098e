// An implementation under test.
#pragma once

#include <memory>

#include "castcheck/types.h"
#include "model/block_cells.h"
#include "model/device.h"
#include "reports/results.h"

namespace castcheck {

inline constexpr std::size_t kMostFunctions = 16;  // for one cell

// What a target offers in one cell.
struct Support {
  bool values = false;
  bool element_flags = false;
  bool accumulated_flags = false;
  std::size_t functions = 1;  // more are its variants in this cell, which need share no code

  bool has(FlagsMode mode) const {
    return mode == FlagsMode::none ||
           (mode == FlagsMode::per_element ? element_flags : accumulated_flags);
  }
};

struct Call {
  Conversion cell;
  std::size_t variant = 0;
  const void* input = nullptr;
  void* output = nullptr;
  std::size_t count = 0;
  FlagsMode flags_mode = FlagsMode::none;
  Flags* flags = nullptr;  // `count` bytes, or one if accumulated
  // Receives such answers, whose outputs stay unwritten. Without it they fail the call.
  std::vector<UncodedAnswer>* uncoded = nullptr;
  HostMode host = HostMode::usual;
  const std::uint32_t* random = nullptr;  // an R for each input, if the mode takes random bits
  // Only the first input is given. It has four bytes, and each further one is one more.
  bool counts_up = false;
  // Unless it fails, the next call is the same but goes on counting. A target may start on that.
  bool is_followed = false;
};

// Answers that came as values which their format cannot hold, in the order of their indices.
struct UncodedBlocks {
  std::vector<UncodedAnswer> scales;
  std::vector<UncodedAnswer> lanes;  // elements or values
};

// The buffers are laid out as castcheck/quantize.h says, and the shape is of one matrix. Those that
// the cell has no use for are null.
struct BlockCall {
  BlockCell cell;
  std::size_t variant = 0;
  TensorShape shape;
  const void* input = nullptr;
  void* scales = nullptr;  // these two are written by a quantizer, and read by a dequantizer
  void* elements = nullptr;
  void* values = nullptr;
  // Under `t=amax`, for the bits of the f32 that a quantizer derived. It need not say.
  std::optional<std::uint32_t>* tensor_scale = nullptr;
  // Receives such answers, whose outputs then mean nothing. Without it they fail the call.
  UncodedBlocks* uncoded = nullptr;
};

// A call that gave no answer. The target can be called again afterwards.
class TargetFailure : public std::runtime_error {
 public:
  TargetFailure(Fault kind, const std::string& what) : std::runtime_error(what), fault(kind) {}
  Fault fault;
};

class Target {
 public:
  virtual ~Target() = default;

  virtual std::string name() const = 0;
  // The instruction sets that it can be asked to use, the best first; none if there is no choice.
  virtual std::vector<std::string> variants() const { return {}; }
  // Those, or the names of the functions that serve this cell.
  virtual std::vector<std::string> variants_in(const Conversion& /*cell*/) const {
    return variants();
  }
  virtual Support support(const Conversion& cell) const = 0;
  // The cells beyond the standard ones that it has declared by name, ascending. A campaign checks
  // them unasked.
  virtual std::vector<Conversion> named_cells() const { return {}; }
  virtual void convert(const Call& call) = 0;

  // Gives each element a call of its own with accumulated flags, which go to its byte of `flags`.
  virtual void convert_singly(const Call& call);

  // What it has declared of block formats. No two do the same thing.
  virtual std::vector<BlockCell> block_cells() const { return {}; }
  // The one of those that does the same. The built-in serves any that exists.
  virtual std::optional<BlockCell> serving(const BlockCell& cell) const;
  // True if it has no tolerance, and must give the reference's very bits.
  virtual bool is_bit_exact() const { return false; }
  virtual void convert_blocks(const BlockCall& call);

  // False if it gets copies, and so cannot tell where the buffers lie or how the host rounds.
  virtual bool shares_our_memory() const { return true; }

  // The fewest inputs that make a call worth its cost, in a sweep. A power of two.
  virtual std::uint32_t least_batch() const { return 1; }
  // If more, so many serve it better still, in calls that count up. They are too many to search for
  // the cause of a failure.
  virtual std::uint32_t long_batch() const { return 1; }

  // False if the target does not model that product, or that start: see bring_to_start.
  virtual bool start_device(const DeviceSetup& /*setup*/, std::size_t /*variant*/) { return false; }
  // Nothing if the target lacks the operation. A scalar helper needs no started device.
  virtual std::optional<Outcome> execute(const Step& /*step*/) { return std::nullopt; }
  virtual bool may_refuse_disputed() const { return true; }
};

}  // namespace castcheck
