#include "reports/html_causes.h"

#include <fmt/format.h>

#include "reports/html_markup.h"
#include "reports/text.h"

namespace castcheck {
namespace {

// What names a cause in the page's address. It is the same in every rendering of the report.
class CauseNames {
 public:
  std::string next(const FindingGroup& group) {
    constexpr std::size_t kLongest = 120;
    const std::string stem = signature(group.front().key).substr(0, kLongest);
    const std::size_t use = ++uses_[stem];
    return use == 1 ? stem : fmt::format("{}.{}", stem, use);
  }

 private:
  std::map<std::string, std::size_t> uses_;
};

// A backtick in the replay command is the shell's, and must stay.
std::string terminal_html(std::string_view text, const std::string& replay) {
  const std::string command = printable(replay);
  const std::size_t at = text.rfind(command);
  if (at == std::string_view::npos) return html_prose(text);
  return html_prose(text.substr(0, at)) + html_text(command) +
         html_prose(text.substr(at + command.size()));
}

// The id is the cause's address, so that a link finds it without scripts too. They replace the
// <pre> by the entry of the same index in the data's `causes`.
std::string cause_html(const Results& results, const FindingGroup& group,
                       const std::string& address, bool open) {
  const auto& [key, finding] = group.front();
  const std::string rest = rest_of_group_text(group);
  return fmt::format(
      "<details class=\"cause\" id=\"cause={}\"{}><summary><b>{}</b> <span>{}</span></summary>"
      "<pre>{}</pre></details>\n",
      address, open ? " open" : "", html_prose(title_of(results, group)),
      html_prose(subject_of(key) + (rest.empty() ? "" : ", and " + rest)),
      terminal_html(group_to_text(results, group), finding->replay));
}

}  // namespace

CauseList list_causes(const Results& results, const std::vector<FindingGroup>& groups) {
  constexpr std::size_t kMostBytes = 400'000;
  CauseList list;
  CauseNames names;
  for (; list.listed < groups.size() && list.html.size() < kMostBytes; ++list.listed) {
    const FindingGroup& group = groups[list.listed];
    list.html += cause_html(results, group, names.next(group), list.listed == 0);
  }
  if (list.listed < groups.size()) {
    list.html += html_notice(fmt::format(
        "Not listed here: {} of finding. The pairs and checks below show where they are.",
        counted(groups.size() - list.listed, "more kind")));
  }
  return list;
}

}  // namespace castcheck
