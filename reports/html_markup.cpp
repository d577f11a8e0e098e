#include "reports/html_markup.h"

#include <fmt/format.h>

#include "model/text.h"
#include "reports/markup.h"

namespace castcheck {

std::string page_text(std::string_view text, std::size_t longest) {
  std::string shown;
  while (shown.size() < longest) {
    const std::size_t end = text.find('\n');
    shown += printable(text.substr(0, end), longest - shown.size());
    if (end == std::string_view::npos) break;
    shown += '\n';
    text.remove_prefix(end + 1);
  }
  return shown.size() < longest ? shown : shown + " [cut; report.json has the rest]";
}

std::string html_text(std::string_view text) { return markup_escaped(page_text(text)); }

std::string html_prose(std::string_view text) {
  std::string html = html_text(text);
  for (std::size_t open = html.find('`'); open != std::string::npos;
       open = html.find('`', open + 1)) {
    const std::size_t close = html.find_first_of("`\n", open + 1);
    if (close == std::string::npos || html[close] != '`') continue;
    html.replace(close, 1, "</code>").replace(open, 1, "<code>");
  }
  return html;
}

std::string html_notice(std::string_view text) {
  return fmt::format("<p class=\"notice\">{}</p>\n", html_prose(text));
}

std::string html_row(const std::vector<std::string>& cells) {
  std::string row = fmt::format("<tr><th scope=\"row\">{}</th>", html_prose(cells.at(0)));
  for (std::size_t i = 1; i < cells.size(); ++i)
    row += fmt::format("<td>{}</td>", html_prose(cells[i]));
  return row + "</tr>\n";
}

std::string html_table(std::string_view style, const std::vector<std::string>& head,
                       std::string_view rows_html) {
  std::string titles;
  for (const std::string& title : head)
    titles += fmt::format("<th scope=\"col\">{}</th>", html_text(title));
  return fmt::format(
      "<div class=\"scroll\" tabindex=\"0\"><table class=\"{}\"><thead><tr>{}</tr></thead>"
      "<tbody>{}</tbody></table></div>\n",
      style, titles, rows_html);
}

}  // namespace castcheck
