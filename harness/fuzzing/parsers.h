// Fuzzer bytes as the input of one of the project's parsers. Their start selects it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace castcheck {

std::string_view fuzzed_parser_name(std::span<const std::uint8_t> bytes);

// True for a result, false for a clean error. Aborts on any other exception, and on a result that
// cannot be shown, or written and read back.
bool parse_fuzz_bytes(std::span<const std::uint8_t> bytes);

}  // namespace castcheck
