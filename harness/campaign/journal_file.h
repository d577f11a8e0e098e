// The journal of a campaign's finished work, from which it can resume.
#pragma once

#include <functional>

#include "harness/os/log_file.h"
#include "reports/journal.h"

namespace castcheck {

class JournalFile {
 public:
  // Holds `folder`/journal.jsonl against other runs. With `resume`, gives its entries to `take`,
  // and throws if it belongs to other work. Without, an unfinished one is set aside, not lost.
  JournalFile(const std::string& folder, const JournalHeader& header, bool resume,
              const std::function<void(JournalEntry)>& take);

  void append(const std::string& line) { file_.append(line + '\n'); }
  const JournalHeader& first_header() const { return first_header_; }

 private:
  bool read_entries(const JournalHeader& header, const std::function<void(JournalEntry)>& take);
  bool holds_unfinished_work() const;
  void set_aside(std::string_view why);

  LogFile file_;
  JournalHeader first_header_;  // of the start that began the journal
};

}  // namespace castcheck
