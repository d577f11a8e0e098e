#include "impl/device/device.h"

#include "impl/device/arithmetic.h"
#include "impl/device/casts.h"
#include "impl/device/ctrl.h"
#include "impl/device/refusal.h"
#include "impl/device/scalar.h"

namespace castcheck::impl {
namespace {

constexpr std::size_t kStatusElements = 8;
constexpr std::uint64_t kOneAsF32 = 0x3F800000;

Outcome one_element(Format format, std::uint64_t code) {
  return {.result = vector_of(format, {code})};
}

Outcome status_zeros(std::vector<std::uint64_t> addr = {}) {
  return {.result = vector_of(Format::f32, std::vector<std::uint64_t>(kStatusElements)),
          .addr = std::move(addr)};
}

std::vector<std::uint64_t> status_addr(const Tensor& addr) {
  require_well_formed(addr);
  if (addr.format != Format::f32 || addr.codes.size() != kStatusElements) {
    refuse("addr must be 8 elements of f32, not ", addr.codes.size(), " of ", addr.format);
  }
  return without_stray_bits(addr);
}

}  // namespace

// Each operation changes the device last, when nothing can refuse it any more.
class Device::Executor {
 public:
  Executor(Device& device, std::uint32_t core) : device_(device), core_(core) {}

  Outcome operator()(const SetSaturationFlag& set) {
    require_flag_call(product(), set.flag, "set_saturation_flag");
    return store(after(ctrl(), set));
  }

  Outcome operator()(const GetSaturationFlag& get) {
    require_flag_call(product(), get.flag, "get_saturation_flag");
    return one_element(Format::boolean, saturation_flag(ctrl(), get.flag));
  }

  Outcome operator()(const SetCtrl& set) { return store(after(ctrl(), set, product())); }

  Outcome operator()(const GetCtrl& get) {
    return one_element(Format::u64, read_field(ctrl(), get));
  }

  Outcome operator()(const ResetCtrl& reset) {
    require_register_api(product(), "reset_ctrl_spr");
    return store(after(ctrl(), reset, product()));
  }

  Outcome operator()(const Astype& cast) {
    require_register_api(product(), "astype");
    return record(astype(cast, ctrl(), device_.set_));
  }

  Outcome operator()(const Vcast& cast) {
    return record(vcast(cast, ctrl(), product(), device_.set_));
  }

  Outcome operator()(const Arithmetic& arithmetic) {
    return record(calculate(arithmetic, ctrl(), product(), device_.set_));
  }

  Outcome operator()(const AllocFloatStatus&) { return status_zeros(); }

  Outcome operator()(const ClearFloatStatus& clear) {
    require_status_operators(product(), "clear_float_status");
    Outcome outcome = status_zeros(status_addr(clear.addr));
    device_.overflowed_cores_.clear();
    return outcome;
  }

  Outcome operator()(const GetFloatStatus& get) {
    require_status_operators(product(), "get_float_status");
    Outcome outcome = status_zeros(status_addr(get.addr));
    if (!device_.overflowed_cores_.empty()) outcome.addr.assign(kStatusElements, kOneAsF32);
    return outcome;
  }

  Outcome operator()(const PeekStatus&) {
    return one_element(Format::boolean, device_.overflowed_cores_.contains(core_));
  }

  Outcome operator()(const Overflows& query) {
    return one_element(Format::boolean, overflows(query, device_.set_));
  }

  Outcome operator()(const Tiling& tiling) { return one_element(tiling.format, tile(tiling)); }

  Outcome operator()(const IsFloatEqual& query) {
    return one_element(Format::boolean, is_float_equal(query));
  }

 private:
  Product product() const { return device_.setup_.product; }

  std::uint64_t ctrl() const {
    const auto written = device_.written_ctrl_.find(core_);
    return written == device_.written_ctrl_.end() ? first_ctrl(device_.setup_) : written->second;
  }

  Outcome store(std::uint64_t word) {
    device_.written_ctrl_[core_] = word;
    return {};
  }

  Outcome record(Computed computed) {
    if (computed.overflowed) device_.overflowed_cores_.insert(core_);
    return {.result = std::move(computed.result)};
  }

  Device& device_;
  std::uint32_t core_;
};

Device::Device(const DeviceSetup& setup, InstructionSet set) : setup_(setup), set_(set) {}

Outcome Device::execute(const castcheck::Step& step) {
  try {
    if (!is_scalar_helper(step.operation)) {
      require_known("product", setup_.product, Product::atlas_training);
      if (step.core >= setup_.cores) {
        refuse("there is no core ", step.core, "; the device has ", setup_.cores,
               ", numbered from 0");
      }
    }
    return std::visit(Executor(*this, step.core), step.operation);
  } catch (const Refusal& refusal) {
    return refused(refusal.what());
  }
}

}  // namespace castcheck::impl
