// A file that only grows, and that one process at a time may write.
#pragma once

#include <string_view>

#include "harness/os/clock.h"
#include "harness/os/descriptor.h"

namespace castcheck {

class LogFile {
 public:
  // Creates it if need be. Throws if another run holds it.
  explicit LogFile(std::string path);

  const std::string& path() const { return path_; }
  int descriptor() const { return file_.get(); }

  void append(std::string_view text);
  void cut_to(std::size_t size);

 private:
  void require(bool written) const;

  std::string path_;
  Descriptor file_;
  Stopwatch since_sync_;
};

}  // namespace castcheck
