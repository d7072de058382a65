#include "verify/verify.hpp"

#include "catalog/kinds.hpp"
#include "fit/compat_state.hpp"
#include "host/driver.hpp"
#include "registry/config.hpp"
#include "registry/damage.hpp"
#include "verify/compile.hpp"
#include "verify/cuda_start.hpp"
#include "verify/driver_causes.hpp"
#include "verify/gpus.hpp"
#include "verify/judge.hpp"
#include "verify/launch.hpp"

namespace cudaenv {
namespace {

using Clock = std::chrono::steady_clock;

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>{Clock::now() - start}.count();
}

std::chrono::seconds time_limit(const Host& host, const Store& store) {
  return std::chrono::seconds{read_config(host, store).probe_seconds};
}

/// All but what the probe will add.
Evidence prepare(const Host& host, const Activation& activation, Depth depth) {
  Evidence evidence{.selection = activation.selection,
                    .files = own_files(activation.selection),
                    .kernel_driver = kernel_driver_version(host),
                    .visible_devices = activation.environment.find("CUDA_VISIBLE_DEVICES"),
                    .fitted_compat = activation.fit.compat};
  evidence.plan = plan_probe(activation.selection, evidence.files, depth);
  // cuDNN opens them only on a GPU. The probe finds out whether the loader has another copy.
  evidence.absent_blas = absent_blas(activation.selection, evidence.files);
  evidence.plan.driver = driver_library(host, activation.environment, "libcuda.so.1");
  // A machine that only builds must not be stopped by a cuDNN that nobody asked for.
  if (evidence.plan.driver.empty() && !activation.selection.request.components.contains(cudnn_kind()) &&
      std::ranges::none_of(evidence.absent_blas,
                           [&](const std::string& name) { return evidence.files.contains(name); })) {
    evidence.excused_blas = std::exchange(evidence.absent_blas, {});
  }
  for (const std::string& soname : evidence.absent_blas) {
    if (!contains(evidence.plan.libraries(), soname)) {
      evidence.plan.others.push_back(soname);
    }
  }
  return evidence;
}

/// A check that passes on the driver's own library, or on the fitted one, reads no further file.
void add_compat(const Host& host, const Store& store, Evidence& evidence) {
  const Selection& selection = evidence.selection;
  const ProbeReport& report = evidence.report;
  const Path file = driver_file(evidence);
  const auto& fitted = evidence.fitted_compat;
  // A registered folder may hold links to files elsewhere, and the probe reports real paths.
  if (fitted && file == real_path(fitted->component.root / "libcuda.so.1")) {
    evidence.loaded_compat = fitted;
  } else if (file.is_absolute() && driver_version(evidence) != evidence.kernel_driver) {
    evidence.loaded_compat = compat_holding(file, evidence.kernel_driver, selection.host_parts);
  }
  if (std::ranges::any_of(report.steps, [](const Step& step) { return step.code != 0; })) {
    const std::vector<Gpu> seen = report.gpu ? std::vector{*report.gpu} : std::vector<Gpu>{};
    evidence.cure = find_driver_cure(read_compat_state(host, store, selection.host_parts, selection, seen),
                                     selection.toolkit.version);
  }
}

Verification probe(const Host& host, const Store& store, Evidence evidence, const Activation& activation,
                   std::chrono::seconds limit) {
  const auto start = Clock::now();
  run_probe(evidence, activation.environment, limit);
  for (const Step& step : evidence.report.steps) {
    const auto own = evidence.files.find(step.library);
    if (waits_for_driver(step) && own != evidence.files.end() && is_cut_short(own->second)) {
      evidence.cut_short.push_back(step.library);
    }
  }
  add_compat(host, store, evidence);
  if (std::ranges::any_of(evidence.report.steps, [](const Step& step) {
        return step.code != 0 && (step.kind == Step::Kind::driver || step.kind == Step::Kind::context);
      })) {
    Host probed = host;
    probed.environment = activation.environment;
    evidence.start_facts = read_start_facts(probed, query_driver(probed));
  }
  Verification result = judge(evidence);
  result.ms = ms_since(start);
  return result;
}

/// Loading and identity are the same on every GPU, so they are repeated only if they went wrong.
void add_gpu(Verification& whole, const Verification& more) {
  for (const Stage& stage : more.stages) {
    if (stage.kind == Stage::Kind::run || !is_good(stage.verdict)) {
      whole.stages.insert(std::prev(whole.stages.end()), stage);
    }
  }
  whole.gpus.push_back(more.gpus.empty() ? Gpu{.name = "unknown"} : more.gpus.front());
}

} // namespace

Activation activate_for_probe(const Host& host, const Store& store, Selection selection) {
  selection.allows_compat &= selection.libs != Libs::off; // programs will run on the driver's own library
  selection.libs = Libs::toolkit;
  return activate_as_it_is(host, store, std::move(selection));
}

bool probes_unasked(const Host& host, const Store& store) {
  return host.environment.get("CUDAENV_VERIFY") != "off" && read_config(host, store).verify;
}

Verification failure_to_select(const Error& error) {
  return {.stages = {{.kind = Stage::Kind::load,
                      .name = "load",
                      .verdict = Verdict::failed,
                      .detail = error.what(),
                      .fix = error.hint(),
                      .cause = Cause::selection_unmet}}};
}

Verification verify(const Host& host, const Store& store, const Activation& activation) {
  return probe(host, store, prepare(host, activation, {}), activation, time_limit(host, store));
}

Verification verify_unless_busy(const Host& host, const Store& store, const Activation& activation) {
  Evidence evidence = prepare(host, activation, {});
  evidence.plan.skip_busy_gpu = true;
  for (const Gpu& gpu : query_driver(host).gpus) {
    // In a container, other containers' processes show only by the memory that they hold.
    if (!gpu.processes.empty() || gpu.memory_used > gpu.memory / 4) {
      evidence.plan.busy.push_back(gpu.uuid);
    }
  }
  return probe(host, store, std::move(evidence), activation, time_limit(host, store));
}

Verification verify_deeply(const Host& host, const Store& store, const Activation& activation, Depth depth) {
  const auto start = Clock::now();
  const std::chrono::seconds limit = time_limit(host, store);
  Evidence evidence = prepare(host, activation, depth);
  Verification result = probe(host, store, evidence, activation, limit);
  if (!depth.full) {
    return result;
  }
  const auto first_gpu =
      result.verdict() == Verdict::passed ? std::optional{result.gpus.front()} : std::nullopt;

  // One process a GPU, so that a broken one hides nothing about the rest.
  evidence.plan.bench = false;
  const bool loads = is_good(result.stages.front().verdict);
  while (loads && ++evidence.plan.device < result.gpu_count) {
    add_gpu(result, probe(host, store, evidence, activation, limit));
  }

  const auto compiler_start = Clock::now();
  Stage& compiler = result.stages.emplace_back(check_compiler(activation, first_gpu, limit));
  compiler.name = "nvcc";
  compiler.ms = ms_since(compiler_start);
  result.ms = ms_since(start);
  return result;
}

} // namespace cudaenv
