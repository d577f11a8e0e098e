// A second name for a file or folder, for programs that split paths at spaces or line breaks.
#pragma once

#include "harness/os/descriptor.h"

namespace castcheck {

// It holds in other processes too, while this object lives.
class PlainPath {
 public:
  explicit PlainPath(const std::string& path);

  const std::string& text() const { return text_; }
  // Keeps the name good in a program that replaces this one.
  void keep_across_restart() const;

 private:
  Descriptor file_;
  std::string text_;
};

}  // namespace castcheck
