#include "harness/vectors/script_file.h"

#include <filesystem>

#include "harness/text/lines.h"
#include "harness/vectors/rows.h"
#include "model/format.h"

namespace castcheck {
namespace {

Tensor read_list_file(const std::string& path, const ListRequest& request) {
  const FileSpec spec{request.from, request.to,
                      request.column == Column::inputs ? Content::inputs : Content::results};
  const Source source = vector_source(path);
  const std::unique_ptr<RowReader> reader = open_rows(*source, spec);
  // A text file can name only the place of its last row.
  const std::size_t block = is_text(form_of(path)) ? 1 : kRowsPerBlock;
  Tensor tensor{spec.format()};
  for (Rows rows; reader->read(rows, block);) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const auto error = [&](const std::string& cause) {
        return file_error(path, reader->place(tensor.codes.size()), cause);
      };
      if (tensor.codes.size() == request.most)
        throw error("a list has at most " + counted(request.most, "element"));
      if (const auto unknown = rows.unknown.find(i); unknown != rows.unknown.end() &&
                                                     request.column == Column::results &&
                                                     !unknown->second.result.empty())
        throw error(in_quotes(unknown->second.result) + " has an unknown digit");
      const std::uint64_t element =
          load_element(rows.column(spec.content).data(), element_size(tensor.format), i);
      const std::optional<std::uint64_t> code = checked_code(tensor.format, element);
      if (!code) throw error(stray_bits_text(tensor.format, element));
      tensor.codes.push_back(*code);
    }
  }
  if (tensor.codes.empty()) throw file_error(path, "", kEmptyFile);
  const Shape shape = reader->shape().value_or(Shape{tensor.codes.size()});
  tensor.shape.assign(shape.begin(), shape.end());
  return tensor;
}

}  // namespace

ListReader lists_beside(const std::string& script_path) {
  return [folder = std::filesystem::path(script_path).parent_path()](const ListRequest& request) {
    try {
      return read_list_file(folder / request.path, request);
    } catch (const std::runtime_error& error) {
      throw std::invalid_argument(error.what());
    }
  };
}

Script read_script_file(const std::string& path, std::optional<Start> start) {
  return parse_file(path, kMostScriptBytes, [&](std::string_view text) {
    return parse_script(text, {lists_beside(path), start});
  });
}

}  // namespace castcheck
