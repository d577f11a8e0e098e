// A shell command on two pipes. It and its children end with this object, or with this process.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "harness/os/descriptor.h"
#include "harness/targets/target.h"

namespace castcheck {

class ChildProcess {
 public:
  using Environment = std::map<std::string, std::string>;

  // `added` is laid over our own environment.
  ChildProcess(const std::string& command, const Environment& added);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Sends `request` while it fills `received`, until all is sent and `whole(received)` holds.
  // `whole` bounds the memory, by throwing. Returns the crash or the hang that came first, if any.
  std::optional<TargetFailure> exchange(std::string_view request, std::string& received,
                                        double timeout_seconds,
                                        const std::function<bool(std::string_view)>& whole);

  bool exited_cleanly() const { return wait_status_ == 0; }

 private:
  bool has_exited();

  pid_t group_ = -1;
  pid_t shell_ = -1;
  std::optional<int> wait_status_;
  Descriptor lifeline_;
  Descriptor to_child_;
  Descriptor childs_input_;  // kept open, so that writing to a dead child raises no SIGPIPE
  Descriptor from_child_;    // closed at its end
};

}  // namespace castcheck
