// The part of `verify --python` that finds the Python and runs it.
#pragma once

#include "cli/command.hpp"
#include "verify/python/run.hpp"

namespace cudaenv {

/// The one after --python, else the activated or trusted environment's, else the first on PATH. Throws if
/// there is none, or if the project's environment may not run.
Path python_to_verify(const Invocation& call);

/// The call as it would be with that Python's virtual environment activated, so that its wheels count.
Invocation with_venv_of(Invocation call, const Path& python);

/// Runs its frameworks in the environment that programs get under the call's selection.
PythonVerification verify_python(const Invocation& call, const Path& python);

} // namespace cudaenv
