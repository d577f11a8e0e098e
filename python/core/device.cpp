#include "python/core/functions.h"

#include <fmt/ranges.h>

#include <mutex>

#include "harness/scripts/script.h"
#include "harness/targets/engine.h"
#include "impl/device/device.h"
#include "model/device_names.h"
#include "model/elements.h"
#include "model/format.h"
#include "reference/device/device.h"

namespace castcheck::python {
namespace {

struct DeviceModel {
  std::variant<reference::Device, impl::Device> device;
  std::mutex mutex;
};

constexpr const char* kCapsuleName = "castcheck.Device";
constexpr std::size_t kFirstList = 2;

// An operation is a line of a device script, whose lists @0 and @1 are the call's last arguments.
Step read_step(const Arguments& arguments) try {
  const ListReader read_list = [&](const ListRequest& request) {
    const Buffer list(arguments[kFirstList + std::stoul(request.path)]);
    if (list.size() / element_size(request.from) > request.most)
      throw std::invalid_argument("a list has at most " + counted(request.most, "element"));
    std::vector<std::uint64_t> codes = to_codes(request.from, list.bytes());
    for (std::uint64_t& code : codes) code &= code_mask(request.from);
    return vector_of(request.from, std::move(codes));
  };
  return parse_script(arguments.text(1), {read_list}).lines.at(0).step;
} catch (const std::invalid_argument& error) {
  const std::string_view text = error.what();
  throw std::invalid_argument(std::string(text.substr(text.starts_with("line 1: ") ? 8 : 0)));
}

}  // namespace

PyObject* new_device(const Arguments& arguments) {
  const std::uint64_t cores = arguments.number(1);
  if (cores == 0 || cores > kMostScriptCores)
    throw std::invalid_argument(fmt::format("a device has 1 to {} cores", kMostScriptCores));
  const DeviceSetup setup{parse_product(arguments.text(0)), static_cast<std::uint32_t>(cores),
                          parse_start(arguments.text(2))};
  auto model = std::make_unique<DeviceModel>();
  if (parse_engine(arguments.text(3)) == Engine::impl) {
    model->device.emplace<impl::Device>(setup);
  } else {
    model->device.emplace<reference::Device>(setup);
  }
  return PyCapsule_New(model.release(), kCapsuleName, [](PyObject* capsule) {
    delete static_cast<DeviceModel*>(PyCapsule_GetPointer(capsule, kCapsuleName));
  });
}

PyObject* operate(const Arguments& arguments) {
  auto& model =
      *static_cast<DeviceModel*>(checked(PyCapsule_GetPointer(arguments[0], kCapsuleName)));
  const Step step = read_step(arguments);
  const Outcome outcome = without_gil([&] {
    const std::lock_guard lock(model.mutex);
    return std::visit([&](auto& device) { return device.execute(step); }, model.device);
  });
  const Tensor& result = outcome.result;
  return Py_BuildValue("(NiNNN)", outcome.refusal ? new_text(*outcome.refusal) : new_none(),
                       static_cast<int>(element_size(result.format)),
                       new_text(fmt::to_string(fmt::join(result.shape, " "))),
                       new_bytearray(to_bytes(result.format, result.codes)),
                       new_bytearray(to_bytes(Format::f32, outcome.addr)));
}

PyObject* overflows(const Arguments& arguments) {
  Overflows query{.source = parse_data_type(arguments.text(0)),
                  .target = parse_data_type(arguments.text(1))};
  const Buffer values(arguments[2]);
  const Buffer answers(arguments[3], PyBUF_WRITABLE);
  const Format format = query.source.format;
  const std::size_t parts = query.source.kind == DataType::Kind::complex ? 2 : 1;
  values.require_size(answers.size() * parts * element_size(format));
  without_gil([&] {
    impl::Device device;
    for (std::size_t i = 0; i < answers.size(); ++i) {
      query.real = load_element(values.at(0), element_size(format), i * parts) & code_mask(format);
      if (parts == 2) query.imaginary = load_element(values.at(0), element_size(format), 2 * i + 1);
      const Outcome outcome = device.execute({query});
      if (outcome.refusal) throw std::invalid_argument(*outcome.refusal);
      *answers.at(i) = outcome.result.codes.at(0);
    }
  });
  return new_none();
}

}  // namespace castcheck::python
