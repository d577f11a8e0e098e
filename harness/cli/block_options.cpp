#include "harness/cli/options.h"

namespace castcheck::cli {

Option block_option(const std::string& help) {
  return {"--block", "B", help + ", such as mx:e2m1, nvfp4:t=amax or scaled:e4m3fn:size=128x128"};
}

BlockFilter read_block_filter(const Arguments& arguments) {
  refuse_options(arguments,
                 {"--round", "--sat", "--profile", "--input", "--device-paths", "--also"},
                 "does not go with --block, whose format has all of its options");
  const CellFilter cells = read_filter(arguments);
  BlockFilter filter{.from = cells.from, .to = cells.to};
  for (const std::string& text : arguments.list("--block"))
    filter.formats.push_back(parse_block_format(text));
  for (const BlockFormat& format : filter.formats) {
    const auto takes = [&](Format from) { return can_quantize(from, format); };
    if (!filter.from.empty() && std::none_of(filter.from.begin(), filter.from.end(), takes))
      require_quantizes(filter.from.front(), format);
  }
  for (const Format from : filter.from) require_quantizes(from, {});
  for (const Format to : filter.to) require_dequantizes(to, {});
  return filter;
}

}  // namespace castcheck::cli
