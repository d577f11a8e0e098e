// Lines of TOML, from text that is valid UTF-8.
//
// A plan's digest covers its deviations in this form, so the form must not change.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace castcheck {

// `key = "text"` and a newline.
std::string toml_line(std::string_view key, const std::string& text);
// The same for one item, a list for more, and nothing for none.
std::string toml_line(std::string_view key, const std::vector<std::string>& items);

}  // namespace castcheck
