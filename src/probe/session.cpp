#include "probe/session.hpp"

#include "catalog/file_names.hpp"
#include "probe/components.hpp"
#include "probe/device.hpp"
#include "probe/journal.hpp"
#include "probe/kernel.hpp"
#include "probe/product.hpp"

#include <future>
#include <map>

namespace cudaenv {
namespace {

using namespace nvidia;
using Kind = Step::Kind;

/// The selection's side of the work, which needs no GPU.
struct Loaded {
  std::map<std::string, Library> libraries;
  KernelImage kernel = embedded_kernel();
  bool sound = true;
  bool lacks_driver_library = false; ///< a library that must load was left out for want of one
};

/// Throws NotSupported, with the missing soname, if the library links one of the driver's that is not here.
Library open_unless_driver_is_missing(const std::string& name) {
  try {
    return Library::open(name);
  } catch (const Failure& failure) {
    const std::string_view reason = failure.what();
    const std::string needed{reason.substr(0, reason.find(": cannot open shared object file: No such file"))};
    if (needed != reason && is_driver_library(needed)) {
      throw NotSupported{needed};
    }
    throw;
  }
}

void note_versions(const ProbePlan& plan, Loaded& loaded) {
  const Library& nvrtc = loaded.libraries[plan.nvrtc];
  if (int major = 0, minor = 0; nvrtc.succeeds(nvrtcVersion, &major, &minor)) {
    note("nvrtc", Version{major, minor}.text());
  }
  for (const auto& [kind, component] : plan.components) {
    const Library& library = loaded.libraries[component.library];
    // cuDNN asks its first sub-library, and aborts if it cannot open that.
    if (!component.parts.empty() && !loaded.libraries[component.parts.front()]) {
      continue;
    }
    note("component", Json::Object{{"kind", kind->key},
                                   {"version", stated_version(library, kind).text()},
                                   {"cuda", stated_cuda(library, kind).text()}});
  }
}

Loaded load(const ProbePlan& plan, const std::shared_future<Version>& capability) {
  Loaded loaded;
  const auto open = [&](const std::string& name) {
    return attempt({Kind::open, name}, [&] {
      try {
        loaded.libraries[name] = open_unless_driver_is_missing(name);
      } catch (const NotSupported&) {
        capability.wait(); // a driver that is opened by its path is known by its soname only from then on
        loaded.libraries[name] = open_unless_driver_is_missing(name);
      }
      return "";
    });
  };
  bool can_be_asked = true;
  for (const std::string& name : plan.libraries()) {
    const bool opened = open(name);
    loaded.sound &= opened;
    can_be_asked &= opened || contains(plan.others, name);
    loaded.lacks_driver_library |= !loaded.libraries[name];
  }
  std::ranges::for_each(plan.optional, open);
  if (can_be_asked) { // cuDNN aborts in any call that needs a sub-library which it cannot open
    note_versions(plan, loaded);
  }
  if (const Library& nvrtc = loaded.libraries[plan.nvrtc]; nvrtc && loaded.sound) {
    const Version& target = capability.get();
    loaded.sound = attempt({Kind::compile}, [&] {
      loaded.kernel = compile_kernel(nvrtc, plan.targets, target);
      return loaded.kernel.form;
    });
  }
  return loaded;
}

std::optional<Gpu> find_gpu(const ProbePlan& plan, Library& driver) {
  std::optional<Gpu> gpu;
  if (!plan.driver.empty()) {
    attempt({Kind::driver}, [&] {
      driver = Library::open(plan.driver);
      gpu = start_driver(driver, plan.device);
      note("gpu", to_json(*gpu));
      return "";
    });
  }
  return gpu;
}

bool enter_gpu(const ProbePlan& plan, const Library& driver, const Gpu& gpu) {
  if (plan.skip_busy_gpu && (gpu.exclusive || contains(plan.busy, gpu.uuid))) {
    skip({Kind::context}, gpu.exclusive ? "the GPU is in exclusive mode" : "the GPU is in use");
    return false;
  }
  return attempt({Kind::context}, [&] {
    make_context(driver, plan.device);
    return "";
  });
}

void compute(const ProbePlan& plan, const Library& driver, const Gpu& gpu, Loaded& loaded) {
  const Library& runtime = loaded.libraries[plan.runtime];

  const Library& cublas = loaded.libraries[plan.cublas];
  // After a failure the context may be unusable, so each step depends on all before it.
  bool healthy = attempt({Kind::kernel}, [&] {
    runtime.call(cudaSetDevice, plan.device);
    return run_kernel(driver, runtime, loaded.kernel);
  });
  for (const auto& [kind, component] : plan.components) {
    if (healthy && component.run) {
      const Operation operation = find_operation(kind);
      const Library& library = loaded.libraries[component.library];
      const OperationInput input{library, runtime, stated_version(library, kind), gpu.capability,
                                 plan.device};
      healthy = attempt({Kind::operation, component.library}, [&] { return operation(input); });
    }
  }
  if (healthy && plan.multiply && cublas) {
    healthy = attempt({Kind::product}, [&] { return check_product(cublas, runtime); });
  }
  if (healthy && plan.bench && cublas) {
    attempt({Kind::bench}, [&] { return time_product(cublas, runtime); });
  }
}

} // namespace

void carry_out(const ProbePlan& plan) {
  // The driver takes far longer to start than the rest takes to load and compile, so the two overlap.
  std::promise<Version> capability;
  auto loading = std::async(std::launch::async, load, std::cref(plan), capability.get_future().share());
  Library driver;
  const auto gpu = find_gpu(plan, driver);
  capability.set_value(gpu ? gpu->capability : Version{});
  const bool entered = gpu && enter_gpu(plan, driver, *gpu);
  Loaded loaded = loading.get();

  // Before 12.0 this call starts the driver, and fails without one.
  if (int version = 0;
      loaded.libraries[plan.runtime].succeeds(cudaRuntimeGetVersion, &version) && version != 0) {
    note("runtime", Version::from_cuda_number(version).text());
  }
  if (entered && loaded.sound && !loaded.lacks_driver_library) {
    compute(plan, driver, *gpu, loaded);
  }
  note("finished", true);
}

} // namespace cudaenv
