// What cudaenv-probe saw. It writes a line of JSON as each thing happens, so a crash loses nothing before it.
#pragma once

#include "model/component_kind.hpp"
#include "model/gpu.hpp"
#include "util/json.hpp"

namespace cudaenv {

/// One piece of the probe's work.
struct Step {
  enum class Kind { open, compile, driver, context, kernel, operation, product, bench };
  enum class State { begun, ok, skipped, failed, crashed };

  Kind kind = Kind::open;
  std::string library; ///< the one that it opens or runs, if there are several steps of its kind
  State state = State::begun;
  std::string detail; ///< of an `open` that was skipped: the soname of the driver's library that it lacks
  std::string call;   ///< the NVIDIA function that failed, if one did
  int code = 0;       ///< what it returned
  double ms = 0;
};

struct LoadedLibrary {
  std::string soname; ///< the name by which it was opened
  Path path;          ///< with links resolved
};

/// What a loaded component says of itself.
struct StatedIdentity {
  Version version;
  Version cuda; ///< what it was built with
};

/// A version is empty if its library did not state it.
struct ProbeReport {
  std::vector<Step> steps; ///< each in its latest state
  std::vector<LoadedLibrary> libraries;
  Version runtime;
  Version nvrtc;
  ByKind<StatedIdentity> components;
  std::optional<Gpu> gpu;
  int gpu_count = 0;
  double tflops = 0;
  bool finished = false;

  /// Adds the step, or replaces its earlier state.
  void record(Step step);
  const Step* find(Step::Kind kind, std::string_view library = "") const;
};

/// A line is an object with any of ProbeReport's member names, or with "step", "library" or "component" for
/// one more of those. Lines that mean nothing are passed over.
ProbeReport parse_report(std::string_view text);

Json to_json(const Step& step);
Json to_json(const LoadedLibrary& library);
Json to_json(const Gpu& gpu);
Json to_json(const Driver& driver);
Driver driver_from_json(const Json& json);

} // namespace cudaenv
