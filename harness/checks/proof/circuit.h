// A design as Yosys reads it: flat, with its inputs tied, and fit to be reasoned about.
#pragma once

#include "harness/os/file.h"
#include "harness/targets/verilog/design.h"

namespace castcheck {

// Why a cell has no proof. It is never a pass.
class Obstacle : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// In the circuit's folder. It holds the module castcheck_dut, with the ports in, out, flags of 8
// bits, round and random of 32, and clock.
inline constexpr const char* kCircuitFile = "circuit.il";

class Circuit {
 public:
  // Throws std::runtime_error if Yosys is missing, or cannot read the sources.
  Circuit(std::shared_ptr<const Design> design, double seconds_for_a_cell);

  const Design& design() const { return *design_; }
  const std::string& folder() const { return folder_.path; }
  const std::string& solver() const { return solver_; }
  double seconds_for_a_cell() const { return seconds_; }
  // What the solver's model of a circuit cannot stand for, such as a latch; or empty.
  const std::string& obstacle() const { return obstacle_; }

  // Runs commands in the folder, and returns the log. Throws an Obstacle unless they all finish.
  std::string run_yosys(const std::string& commands, double seconds) const;

 private:
  void elaborate() const;
  void require_sound_model() const;

  std::shared_ptr<const Design> design_;
  double seconds_;
  TemporaryFolder folder_{"castcheck-proof"};
  std::string solver_;
  std::string obstacle_;
};

}  // namespace castcheck
