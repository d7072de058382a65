#pragma once

#include "util/json.hpp"
#include "verify/python/run.hpp"

namespace cudaenv {

/// A row for each framework, the verdict and, for a bad one, the next step.
std::string format_frameworks(const PythonVerification& verification);

/// "PyTorch 2.5.1: the import failed: ...", of the framework that gives the verdict.
std::string cause_of(const PythonVerification& verification);

/// The member `python` of `verify --json`.
Json frameworks_json(const PythonVerification& verification);

} // namespace cudaenv
