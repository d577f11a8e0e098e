#include "harness/os/plain_path.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>

#include "model/text.h"

namespace castcheck {

PlainPath::PlainPath(const std::string& path) : text_(path) {
  if (path.find_first_of(" :\n") == std::string::npos) return;
  file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file_.is_open()) throw os_error("cannot open " + in_quotes(path));
  text_ = fmt::format("/proc/{}/fd/{}", std::filesystem::read_symlink("/proc/self").string(),
                      file_.get());
}

void PlainPath::keep_across_restart() const {
  if (file_.is_open()) ::fcntl(file_.get(), F_SETFD, 0);
}

}  // namespace castcheck
