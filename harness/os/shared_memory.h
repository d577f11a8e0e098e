// Memory that another program on this machine can map by a path, whatever started it.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "harness/os/descriptor.h"

namespace castcheck {

class SharedMemory {
 public:
  // Nothing where the system's limits forbid it. A page takes room only once it is used.
  static std::optional<SharedMemory> of_size(std::size_t size);

  // Good while this object lives. The link that it names starts with "/memfd:castcheck".
  const std::string& path() const { return path_; }
  std::span<char> bytes() const { return {static_cast<char*>(mapping_.get()), size_}; }

 private:
  Descriptor file_;
  std::string path_;
  std::shared_ptr<void> mapping_;
  std::size_t size_ = 0;
};

}  // namespace castcheck
