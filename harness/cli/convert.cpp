#include "harness/checks/files/convert.h"
#include "harness/cli/options.h"

namespace castcheck::cli {
namespace {

int convert_arguments(const Arguments& arguments) {
  const Conversion cell = read_cell(arguments);
  const Engine engine = read_engine(arguments, "impl");
  const bool packed = read_packed(arguments, cell.from, cell.to);
  const std::string& in = arguments.text("IN");
  const std::string& out = arguments.text("OUT");
  const std::optional<Form> form = read_form(arguments, {in}, {out});
  convert_file({cell, engine, packed, read_values(arguments, {in}, form), form,
                read_random_path(arguments, cell), read_policy(arguments)},
               in, out);
  return 0;
}

}  // namespace

Command convert_command() {
  const Options own = {
      {"--engine", "impl|reference", "The SIMD library (the default) or the exact model"},
      form_option(),
      packed_option(),
      values_option(),
      random_option(),
      {"IN", "",
       "A .bin, .npy, .txt, .csv or .mem file; a .npz or .safetensors, with :TENSOR if it has "
       "several; or -"},
      {"OUT", "",
       "A file, written whole or not at all, or -; a .txt or .csv gets input, result and flags"},
  };
  return {"convert", "Convert a file",
          "castcheck convert --from f32 --to e4m3fn --sat on weights.npy weights-fp8.bin",
          joined({cell_options(), convention_options(), own}), convert_arguments};
}

}  // namespace castcheck::cli
