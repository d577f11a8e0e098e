// A finding as a case that `replay` reads.
#pragma once

#include "harness/cases/case.h"

namespace castcheck {

// The finding's signature, with the extension of its form.
std::string case_file_name(const FindingKey& key);

ConversionCase case_of(const FindingKey& key, const Witness& witness);
std::string case_text(const ConversionCase& saved);

// With the finding in words, as comments.
std::string case_file_text(const FindingKey& key, const Finding& finding);

std::string parser_case_text(const ParserCase& saved);

}  // namespace castcheck
