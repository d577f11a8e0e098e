// The files of one tensor in a block format: opened together, and checked against each other.
#pragma once

#include "harness/checks/files/block_runs.h"
#include "model/block_cells.h"

namespace castcheck {

struct BlockPaths {
  std::optional<std::string> inputs;
  std::optional<std::string> scales;  // may be left out where the format gives its scale
  std::optional<std::string> elements;
  std::optional<std::string> values;
};

struct BlockFileOptions {
  bool packed = false;
  bool values = false;         // see FileSpec
  std::optional<Form> form;    // of a file whose name does not tell
  std::optional<Shape> shape;  // in place of the files' own
  BlockRuns::Lengths lengths;
};

enum class BlockPart : std::uint8_t { inputs, scales, elements, values };

FileSpec block_file_spec(const BlockCell& cell, BlockPart part, const BlockFileOptions& options);

TensorShape tensor_shape(const Shape& shape);
// That of its scales as an array: none for a whole tensor's, or else as many axes as it has.
Shape shape_of_scales(const BlockFormat& format, Shape shape);

// The f32 code of a file's only element, which must be positive and finite.
std::uint32_t read_tensor_scale(const std::string& path, std::optional<Form> form);

// Throws, naming the files and what was expected, unless they have the counts and shapes of one
// tensor.
struct BlockFiles {
  BlockFiles(const BlockCell& cell, const BlockPaths& paths, const BlockFileOptions& options);

  CodeFile* scales_if_any() { return scales ? &*scales : nullptr; }
  // After all has been read.
  void require_end();

  std::optional<CodeFile> inputs;
  std::optional<CodeFile> scales;  // none also where the format's given scale serves every block
  std::optional<CodeFile> elements;
  std::optional<CodeFile> values;
  Shape shape;
};

}  // namespace castcheck
