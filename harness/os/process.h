// The one way to start a process. It and its children end with this object, or with this process.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "harness/os/descriptor.h"

namespace castcheck {

struct Exit {
  int status = 0;
  int signal = 0;  // that killed it, if any

  bool is_clean() const { return status == 0 && signal == 0; }
  // As by a batch scheduler, which signals every process of a job.
  bool was_terminated() const;
  // "killed by signal 11 (Segmentation fault)" or "exited with status 3"
  std::string text() const;
};

using Environment = std::map<std::string, std::string>;

// The descriptors that a command gets. With no input it reads nothing.
struct Streams {
  int input = -1;
  int output = 2;
  int errors = 2;
};

// Its own process group keeps Ctrl-C for us, and lets us end its children.
class Process {
 public:
  // A copy of this process that runs `body`. What it prints goes to standard error.
  explicit Process(const std::function<void()>& body);
  // `added` is laid over our own environment.
  Process(const std::vector<std::string>& command, const Environment& added,
          const Streams& streams);
  ~Process() { stop(); }

  int id() const { return id_; }

  // Nothing while it runs.
  std::optional<Exit> exit() const;

  // Ends it and whatever it started. Only the first call says how it ended.
  Exit stop();

 private:
  int id_ = -1;
  int group_ = -1;
  Descriptor lifeline_;
};

// Memory that outlives a crash: zeros that later copies of this process share, or the file's bytes.
std::shared_ptr<void> map_shared(std::size_t size, const std::string& path = "");

}  // namespace castcheck
