#include "harness/cases/scenarios/unknowns.h"

#include <fmt/format.h>

#include "model/device_names.h"

namespace castcheck {
namespace {

constexpr const char* kPreface =
    R"(# What castcheck's device model assumes, and only a board can settle.
# Run each line there, and write the result of each cast and each read after =>.
# `castcheck device` then shows a mismatch wherever an assumption is wrong.
version 1
)";

constexpr const char* kNanInPerInstructionMode = R"(
# Does CTRL[50] act in per-instruction mode? If so, as assumed, the first cast gives 0 and the
# second NaN.
set_ctrl_spr 60 60 0
set_ctrl_spr 48 48 0
set_ctrl_spr 50 50 0
astype f32 e4m3fn [nan] saturate=on
set_ctrl_spr 50 50 1
astype f32 e4m3fn [nan] saturate=on
set_ctrl_spr 50 50 0
set_ctrl_spr 60 60 1
)";

// {0} is the instruction.
constexpr const char* kGoverningBits = R"(
# Does f16 to i16 wrap with saturation off? Wrapping, as assumed, gives -25536 and 25536. One of
# the vendor's tables has 32767 and -32768.
set_ctrl_spr 48 48 1
set_ctrl_spr 59 59 1
{0} f16 i16 [40000 -40000]

# Which bit governs f32 to f16? If 48, as assumed, the first cast gives inf and the second 65504.
# If 59, as in pto-isa, they are the other way round.
set_ctrl_spr 59 59 0
{0} f32 f16 [1000000]
set_ctrl_spr 48 48 0
set_ctrl_spr 59 59 1
{0} f32 f16 [1000000]
set_ctrl_spr 59 59 0
)";

constexpr const char* kStatusOn950 = R"(
# Does an overflow that saturates set the status? If so, as assumed, the first read gives true.
# The second is the control: an overflow to infinity must set it.
# get_float_status does not probe the register on this product, so read the core's overflow
# status register itself for peek_status.
clear_float_status
astype f32 f16 [1000000]
peek_status
clear_float_status
set_ctrl_spr 48 48 1
set_ctrl_spr 59 59 1
astype f32 f16 [1000000]
peek_status
)";

constexpr const char* kStatusByOperator = R"(
# Does an overflow that saturates set the status? The cast must give 65504. If it does, as assumed,
# the read leaves addr=[1*8], and otherwise addr=[0*8].
clear_float_status
vcast f32 f16 [1000000]{}
get_float_status
)";

}  // namespace

std::string unknowns_script(Product product, Start start) {
  std::string text = fmt::format("{}product {} start={}\n", kPreface, name(product), name(start));
  if (product == Product::ascend950) {
    return text + kNanInPerInstructionMode + fmt::format(kGoverningBits, "astype") + kStatusOn950;
  }
  const bool has_ctrl = product == Product::atlas_a2 || product == Product::atlas_a3;
  if (has_ctrl) return text + fmt::format(kGoverningBits, "vcast");
  // Only a compiled kernel needs the argument, and the documents do not have it.
  const bool needs_argument = product == Product::atlas_200i_500_a2 && start == Start::compiled;
  return text + fmt::format(kStatusByOperator, needs_argument ? " saturate=on" : "");
}

}  // namespace castcheck
