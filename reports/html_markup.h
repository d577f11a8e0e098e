// The small pieces of report.html. Each takes plain text, unless a parameter is called `html`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace castcheck {

// Valid UTF-8 of bounded length, with no control character but newline.
std::string page_text(std::string_view text, std::size_t longest = 3000);

// For names and commands, in which a backtick is just a character.
std::string html_text(std::string_view text);

// For sentences, in which what stands between two backticks is code.
std::string html_prose(std::string_view text);

std::string html_notice(std::string_view text);

// The first cell names the row.
std::string html_row(const std::vector<std::string>& cells);
std::string html_table(std::string_view style, const std::vector<std::string>& head,
                       std::string_view rows_html);

}  // namespace castcheck
