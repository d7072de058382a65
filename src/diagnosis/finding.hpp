#pragma once

#include "diagnosis/cause.hpp"
#include "diagnosis/fix.hpp"

namespace cudaenv {

/// Gravest first. An error will stop a program; a warning may; a note is healthy, and only good to know.
enum class Severity { error, warning, note };

struct Finding {
  Cause cause = Cause::not_checked;
  Severity severity = Severity::note;
  std::string summary;
  Strings evidence;
  Fix fix; ///< a note may have none

  /// What it concerns, as an error message would name it: sonames, symbols, packages or programs.
  Strings about;

  /// False if only a message says so, and this machine does not show it.
  bool is_confirmed = true;
};

using Findings = std::vector<Finding>;

} // namespace cudaenv
