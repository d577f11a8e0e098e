// The right to write into a folder, which one command at a time has.
#pragma once

#include "harness/os/descriptor.h"

namespace castcheck {

class FolderLock {
 public:
  // Creates the folder if need be, and removes it again if it stays empty. Throws if another
  // command holds it.
  explicit FolderLock(std::string folder);
  ~FolderLock();

 private:
  bool try_to_take();

  std::string folder_;
  std::string path_;
  bool created_folder_ = false;
  Descriptor file_;
};

}  // namespace castcheck
