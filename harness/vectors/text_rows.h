// The reader of TestFloat's hex lines and of CSV.
#pragma once

#include "harness/vectors/rows.h"

namespace castcheck {

std::unique_ptr<RowReader> open_text_rows(ByteSource& source, const FileSpec& spec);

}  // namespace castcheck
