// The device, one element at a time.
#pragma once

#include <vector>

#include "model/device.h"
#include "reference/device/ctrl.h"

namespace castcheck::reference {

// An overflow by an open result leaves the status set here, and open for other implementations.
enum class Status : std::uint8_t { clear, set_by_open_result, set };

struct Core {
  Ctrl ctrl;
  Status status = Status::clear;
};

class Device {
 public:
  explicit Device(const DeviceSetup& setup = {})
      : setup_(setup), cores_(setup.cores, {ctrl_at(setup.start, setup.product)}) {}

  // Any operation, the scalar helpers too. A refused one changes nothing.
  Outcome execute(const Step& step);

  // To follow another implementation, which may refuse what this one answers. It holds until the
  // next call.
  void refuse_disputed(bool refuse) { refuses_disputed_ = refuse; }

  const DeviceSetup& setup() const { return setup_; }
  std::vector<Core>& cores() { return cores_; }

 private:
  DeviceSetup setup_;
  std::vector<Core> cores_;
  bool refuses_disputed_ = false;
};

}  // namespace castcheck::reference
