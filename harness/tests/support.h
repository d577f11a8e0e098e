// Scratch folders, and the program run as a user runs it.
#pragma once

#include <string>

#include "harness/os/file.h"

namespace castcheck::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// A new folder, removed with everything in it.
class Scratch {
 public:
  std::string path(const std::string& name = "") const { return folder_.path + "/" + name; }
  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const;

  // A shell command in this folder, with the built castcheck on PATH and the checkout in $SOURCE.
  Outcome sh(const std::string& command) const;

 private:
  TemporaryFolder folder_{"castcheck-test"};
};

}  // namespace castcheck::test
