#include "verify/gpus.hpp"

#include "host/driver.hpp"
#include "util/error.hpp"
#include "util/write.hpp"
#include "verify/launch.hpp"
#include "verify/plan.hpp"

namespace cudaenv {
namespace {

constexpr std::chrono::seconds k_time_limit{10};

std::string nvml_of(const Host& host) {
  return driver_library(host, host.environment, "libnvidia-ml.so.1");
}

} // namespace

Driver query_driver(const Host& host) {
  Driver driver;
  if (const std::string nvml = nvml_of(host); !nvml.empty()) {
    const Outcome outcome = run_confined({probe_program(), "gpus", nvml}, host.environment, k_time_limit);
    driver = driver_from_json(Json::parse(outcome.output).value_or(Json{})["driver"]);
  }
  if (driver.version.empty()) {
    driver.version = kernel_driver_version(host);
  }
  driver.version = as_desktop_driver(host, driver.version);
  return driver;
}

std::vector<int> query_empty_mig_gpus(const Host& host) {
  const Outcome outcome =
      run_confined({probe_program(), "mig", nvml_of(host)}, host.environment, k_time_limit);
  const Json answer = Json::parse(outcome.output).value_or(Json{});
  std::vector<int> numbers;
  for (const Json& number : answer["empty"].items()) {
    numbers.push_back(static_cast<int>(number.integer()));
  }
  return numbers;
}

Driver known_driver(const Host& host, const Store& store) {
  const Path file = store.scratch(host) / "cache/drivers" / digest(host_name());
  const std::string fingerprint = digest(
      join({"1", boot_id(host), kernel_driver_version(host).text(), change_stamp(Path{"/"} / nvml_of(host)),
            change_stamp(host.system("/etc/ld.so.cache")), host.environment.get("SLURM_JOB_ID")},
           " "));
  if (const auto stored = Json::parse(read_head(file, k_mib));
      stored && (*stored)["fingerprint"].text() == fingerprint) {
    return driver_from_json((*stored)["driver"]);
  }
  Driver driver = query_driver(host);
  for (Gpu& gpu : driver.gpus) {
    gpu = {.uuid = gpu.uuid, .name = gpu.name, .capability = gpu.capability, .memory = gpu.memory};
  }
  // An answer without GPUs comes quickly, and may be due to this shell's LD_LIBRARY_PATH alone.
  if (driver.gpus.empty()) {
    return driver;
  }
  try {
    make_folders(file.parent_path());
    write_file(file, Json{Json::Object{{"fingerprint", fingerprint}, {"driver", to_json(driver)}}}.dump(),
               Durability::disposable);
  } catch (const Error&) {
    return driver; // it is only asked again next time
  }
  return driver;
}

} // namespace cudaenv
