// A shell command on pipes, or the interpreter that started this program.
#pragma once

#include <string_view>

#include "harness/os/process.h"

namespace castcheck {

// Why a request got no whole answer.
struct Silence {
  bool timed_out = false;  // or else the command has ended
  std::string what;
  bool exited_cleanly = false;
};

class Dialogue {
 public:
  Dialogue(const std::string& command, const Environment& added);
  // With the caller, who is told of the memory: see caller.h.
  explicit Dialogue(const std::string& memory_path);
  ~Dialogue();

  // Sends `request` while it fills `received`, until all is sent and `whole(received)` holds.
  // `whole` bounds the memory, by throwing.
  std::optional<Silence> exchange(std::string_view request, std::string& received,
                                  double timeout_seconds,
                                  const std::function<bool(std::string_view)>& whole);

  // For a request of a few bytes, whose answer an exchange with no request then awaits.
  void send_ahead(std::string_view request) const;

 private:
  void keep_our_ends();
  void pass_on_messages();

  Pipe requests_;  // its reader stays open, so that writing to a dead command raises no SIGPIPE
  Pipe replies_;
  // Its standard error, unless ours is a terminal. Writing to a broken one itself could kill it.
  Pipe messages_;
  std::optional<Process> shell_;
  std::optional<Exit> exit_;
};

}  // namespace castcheck
