// Text made fit for HTML, XML and Markdown.
#pragma once

#include <string>
#include <string_view>

namespace castcheck {

// For HTML and XML, from text that is printable.
std::string markup_escaped(std::string_view text);

// At most 20 lines, printable and short. The last ones stay, since they hold the cause and the
// replay.
std::string abridged_lines(const std::string& text);

}  // namespace castcheck
