#include "harness/os/shared_memory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace castcheck {

std::optional<SharedMemory> SharedMemory::of_size(std::size_t size) {
  // It counts as a file, and one over the limit would raise a signal.
  rlimit file_size{};
  if (::getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < size) return std::nullopt;
  SharedMemory memory;
  memory.file_ = Descriptor(::memfd_create("castcheck", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const int file = memory.file_.get();
  // Sealed, since we would die on touching a page that the other side had cut off.
  if (::ftruncate(file, static_cast<off_t>(size)) != 0 ||
      ::fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return std::nullopt;
  void* const mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED) return std::nullopt;
  memory.mapping_ = {mapped, [size](void* start) { ::munmap(start, size); }};
  memory.size_ = size;
  memory.path_ = fmt::format("/proc/{}/fd/{}", ::getpid(), file);
  return memory;
}

}  // namespace castcheck
