// Text cut to a size that a CI system or a pull request will show.
#pragma once

#include <string>
#include <string_view>

namespace castcheck {

// Printable, and of about `most` bytes at most. A cut ends in " ...".
std::string abridged_line(std::string_view text, std::size_t most = 300);

// At most 20 lines, each abridged. The last ones stay, since they hold the cause and the replay.
std::string abridged_lines(const std::string& text);

}  // namespace castcheck
