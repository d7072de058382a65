// The wrong libcuda, or none. Judged from files: nvidia-smi is what breaks.
#include "diagnosis/container_limits.hpp"
#include "diagnosis/module_failure.hpp"
#include "doctor/checks.hpp"
#include "doctor/compat.hpp"
#include "doctor/driver_files.hpp"
#include "doctor/libraries.hpp"
#include "host/jetson.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// A compat library in a folder of any name. NVML comes with a driver, and never with one of these.
bool runs_over_older_module(const SystemSnapshot& snapshot, const Place& place, const Version& version) {
  return version > snapshot.module && snapshot.cuda_start.result == CudaStart::Result::started &&
         was_started(snapshot, place.path) && !is_present(place.path.parent_path() / "libnvidia-ml.so.1");
}

void judge_winner(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Place& place,
                  Strings evidence, Findings& findings) {
  const auto compat = compat_at(snapshot, place.path);
  const Version version = compat ? compat->library.driver : driver_of(place.path);
  Finding finding{.severity = Severity::error, .evidence = std::move(evidence)};
  if (is_stub(place.path)) {
    finding.cause = Cause::driver_stub;
    finding.summary = "libcuda resolves to a stub, which is only for linking, so CUDA fails with error 34";
  } else if (snapshot.wsl && !is_from_windows(snapshot, place.path)) {
    finding.cause = Cause::driver_inside_wsl;
    finding.summary = "a Linux driver's libcuda shadows the one that Windows supplies";
  } else if (version.empty() || snapshot.module.empty() || version == snapshot.module) {
    return;
  } else if (compat || lies_in(place.path, "compat") || contains_text(place.path.native(), "/compat/") ||
             is_fitted(snapshot, place) || runs_over_older_module(snapshot, place, version)) {
    auto judged = judge_compat_folder(snapshot, place, version);
    if (!judged) {
      return;
    }
    judged->evidence.insert(judged->evidence.begin(), finding.evidence.begin(), finding.evidence.end());
    finding = std::move(*judged);
    if (finding.severity == Severity::warning && runs_over_older_module(snapshot, place, version)) {
      finding.severity = Severity::note;
      finding.summary =
          fmt::format("the compat libcuda {} stands in for the driver's {}, and CUDA starts on it",
                      version.text(), snapshot.module.text());
    }
  } else {
    finding.cause = Cause::driver_mismatch;
    finding.summary = fmt::format("libcuda is version {}, but the loaded kernel module is {}", version.text(),
                                  snapshot.module.text());
    if (!right_library(snapshot, process)) {
      finding.evidence.emplace_back("the driver was replaced while its old module was running");
      finding.fix = on_the_host(fix_by(step::reboot()), find_container(snapshot.host));
    }
  }
  finding.fix = finding.fix.empty() ? keep_out(snapshot, process, place) : finding.fix;
  finding.about = {std::string{k_driver_soname}, real_path(place.path).value_or(place.path)};
  findings.push_back(std::move(finding));
}

/// Numba, Triton and cuDNN 8 open the name without a version.
void check_plain_name(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Library* driver,
                      Findings& findings) {
  const std::vector<Place> places = process.loader.places("libcuda.so", nullptr);
  if (!places.empty()) {
    judge_winner(snapshot, process, places.front(), explain_place(snapshot, places.front()), findings);
    return;
  }
  const auto& lookups = process.loader.lookups();
  const auto asked = std::ranges::find(lookups, "libcuda.so", &Lookup::name);
  if (driver != nullptr && (snapshot.wsl || asked != lookups.end())) {
    const Path plain = driver->place.path.parent_path() / "libcuda.so";
    findings.push_back(
        {.cause = Cause::driver_plain_name,
         .severity = asked != lookups.end() ? Severity::error : Severity::warning,
         .summary = "libcuda.so.1 resolves, but libcuda.so does not, and some programs open that name",
         .evidence = explain_place(snapshot, driver->place),
         .fix = is_file(plain) ? prepend_entry("LD_LIBRARY_PATH", plain.parent_path())
                               : fix_by(step::Run{{"ln", "-s", driver->place.path,
                                                   snapshot.host.system("/usr/lib/libcuda.so")},
                                                  true})});
  }
}

void report_no_library(const SystemSnapshot& snapshot, const SimulatedProcess& process, Findings& findings) {
  const auto right = right_library(snapshot, process);
  const auto container = find_container(snapshot.host);
  // A container sees the host's module even where it was given no GPU.
  const bool has_gpu = !snapshot.driver.gpus.empty() || is_present(snapshot.host.system("/dev/nvidiactl"));
  Finding finding{.cause = Cause::driver_library_missing,
                  .severity = snapshot.wsl || right || process.needs_driver() || has_gpu ? Severity::error
                                                                                         : Severity::note,
                  .summary = "the machine has a driver, but libcuda.so.1 does not resolve here",
                  .evidence = {"not installed; a container gets it only when it is started with GPUs"},
                  .about = {std::string{k_driver_soname}}};
  if (right) {
    finding.evidence = {"installed but unreachable: " + right->string()};
    finding.fix = prepend_entry("LD_LIBRARY_PATH", right->parent_path());
  } else if (container && has_gpu && withholds_compute(snapshot.host.environment)) {
    finding.cause = Cause::container_limit;
    finding.summary =
        "the container has a GPU but no libcuda.so.1, because NVIDIA_DRIVER_CAPABILITIES lacks compute";
    finding.evidence = {"NVIDIA_DRIVER_CAPABILITIES is " + snapshot.variable("NVIDIA_DRIVER_CAPABILITIES")};
    finding.fix = start_with_compute(*container);
  } else if (container) { // a driver that is installed inside it would not match the host's module
    finding.fix = snapshot.driver.gpus.empty() ? start_with_gpus(*container) : start_with_compute(*container);
  } else {
    finding.fix = install_driver(snapshot, snapshot.driver.version.major());
  }
  findings.push_back(std::move(finding));
}

/// A card that is kept for a virtual machine is no fault, unless a program is to run on it here.
Finding report_passed_through(const SystemSnapshot& snapshot, const Card& card, const Version& installed) {
  const bool is_wanted =
      !installed.empty() && snapshot.processes.front().kind != SimulatedProcess::Kind::environment;
  return {.cause = is_wanted ? Cause::driver_missing : Cause::no_gpu,
          .severity = is_wanted ? Severity::warning : Severity::note,
          .summary = fmt::format(
              "the NVIDIA card is kept for a virtual machine by {}, so CUDA cannot use it here", card.module),
          .fix = fix_by(step::ByHand{
              fmt::format("to use it here, take 10de:{} out of the vfio-pci ids in /etc/modprobe.d "
                          "and on the kernel's command line, and reboot",
                          card.device)})};
}

Finding report_no_driver(const SystemSnapshot& snapshot) {
  if (snapshot.cards.empty()) {
    return {Cause::no_gpu, Severity::note,
            "there is no NVIDIA GPU or driver here: programs can be built, and run elsewhere"};
  }
  const Library* const library = snapshot.processes.front().loader.loaded(k_driver_soname);
  const Version installed =
      library != nullptr && !lies_in(library->real, "compat") && !compat_at(snapshot, library->place.path)
          ? driver_of(library->real)
          : Version{};
  const auto card = std::ranges::find_if(snapshot.cards,
                                         [](const Card& other) { return !other.module.starts_with("vfio"); });
  if (card == snapshot.cards.end()) {
    return report_passed_through(snapshot, snapshot.cards.front(), installed);
  }
  return find_container(snapshot.host)
             ? explain_host_without_driver(*card)
             : explain_unloaded_module(*card, installed, read_kernel_module(snapshot.host));
}

} // namespace

void check_driver_library(const SystemSnapshot& snapshot, Findings& findings) {
  const bool has_driver = !snapshot.driver.version.empty() || !snapshot.module.empty() || snapshot.wsl;
  if (!has_driver && !has_tegra_driver(snapshot.host)) {
    findings.push_back(report_no_driver(snapshot));
  }
  for (const SimulatedProcess& process : snapshot.processes) {
    const Library* const driver = process.loader.loaded(k_driver_soname);
    if (driver != nullptr) {
      judge_winner(snapshot, process, driver->place, explain_winner(snapshot, process, *driver), findings);
    } else if (has_driver && process.loader.places(std::string{k_driver_soname}, nullptr).empty()) {
      report_no_library(snapshot, process, findings);
    }
    check_plain_name(snapshot, process, driver, findings);
  }
}

} // namespace cudaenv::doctor
