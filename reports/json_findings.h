// The JSON form of a finding.
#pragma once

#include "reports/json_fields.h"

namespace castcheck::json_fields {

Json write_finding(const FindingKey& key, const Finding& finding);
std::pair<FindingKey, Finding> read_finding(const Json& json);

// The cell is for the caller to store.
Json write_call(const SavedCall& call);
SavedCall read_call(const Conversion& cell, const Json& json);

// One for each bug, with the places of its findings in the report's list. They are never read back.
void put_entries(Json& json, const Results& results);

}  // namespace castcheck::json_fields
