// Which of a process's failed loads matter. Healthy programs look for many a library in vain. Pure.
#pragma once

#include "doctor/trace/log.hpp"

namespace cudaenv::doctor {

enum class Weight {
  fatal,    ///< the command failed, and this is where the process ended
  degraded, ///< it went on without a part that uses CUDA, as when a framework falls back to the CPU
  possible, ///< the command failed later, and may have missed the library
};

struct TracedFailure {
  const TracedLoad* load = nullptr;
  Weight weight = Weight::possible;
};

struct RunFacts {
  bool command_failed = false;
  Strings required;             ///< the sonames that the process's framework is known to need
  std::string framework_folder; ///< a part of the paths of that framework's files; empty without one
};

/// Leaves out what was tried again with success, optional libraries, and all but one of several versions.
std::vector<TracedFailure> failures_that_matter(const TracedProcess& process, const RunFacts& facts);

/// The last part of the request's name.
std::string_view leaf_of(const TracedRequest& request);

/// Whether it asked for a library of NVIDIA's.
bool touches_cuda(const TracedProcess& process);

/// NVIDIA's libraries of which it looked for some version, and got none.
Strings never_found(const TracedProcess& process);

} // namespace cudaenv::doctor
