#include "harness/os/installed.h"

#include <filesystem>

namespace castcheck {

std::optional<std::string> find_shipped(const std::string& name) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  if (error) return std::nullopt;
  for (const fs::path& prefix : {folder, folder.parent_path()}) {
    const fs::path path = prefix / "share/castcheck" / name;
    if (fs::exists(path, error)) return path.string();
  }
  return std::nullopt;
}

}  // namespace castcheck
