#include "harness/os/fenced_memory.h"

#include <sys/mman.h>
#include <sys/ucontext.h>
#include <unistd.h>

#include <csignal>

#include "harness/os/descriptor.h"

namespace castcheck {
namespace {

// Wider than any tile that a kernel might run over by, and a whole number of pages everywhere.
constexpr std::size_t kFenceBytes = 1 << 20;

void (*bad_access_report)(const void*, Access) = nullptr;
struct sigaction before_watching {};

Access kind_of_access([[maybe_unused]] const void* context) {
#if defined(__x86_64__)
  constexpr int kWriteBit = 2;  // of the page fault's error code
  const auto code = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR];
  return (code & kWriteBit) != 0 ? Access::write : Access::read;
#else
  return Access::unknown;
#endif
}

// A faulting instruction runs again on return. A signal that was sent does not come again.
void on_bad_access(int signal, siginfo_t* info, void* context) {
  const bool was_sent = info->si_code <= 0;
  if (!was_sent) bad_access_report(info->si_addr, kind_of_access(context));
  ::sigaction(signal, &before_watching, nullptr);
  if (was_sent) std::raise(signal);
}

}  // namespace

FencedMemory::FencedMemory(std::size_t size) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  size_ = (size + page - 1) / page * page;
  const std::size_t whole = size_ + 2 * kFenceBytes;
  void* const mapped = ::mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw os_error("cannot map a buffer");
  mapping_ = {mapped, [whole](void* memory) { ::munmap(memory, whole); }};
  begin_ = static_cast<std::uint8_t*>(mapped) + kFenceBytes;
  if (::mprotect(begin_, size_, PROT_READ | PROT_WRITE) != 0) throw os_error("cannot map a buffer");
}

bool FencedMemory::is_before(const void* address) const {
  return begin_ != nullptr && address >= begin_ - kFenceBytes && address < begin_;
}

bool FencedMemory::is_after(const void* address) const {
  return begin_ != nullptr && address >= end() && address < end() + kFenceBytes;
}

void watch_for_bad_access(void (*report)(const void* address, Access access)) {
  if (std::exchange(bad_access_report, report) != nullptr) return;
  struct sigaction action {};
  action.sa_sigaction = on_bad_access;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &before_watching);
}

}  // namespace castcheck
