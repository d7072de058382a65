// Findings, as doctor and explain print them.
#pragma once

#include "diagnosis/finding.hpp"
#include "diagnosis/wording.hpp"
#include "doctor/snapshot.hpp"
#include "util/json.hpp"
#include "util/terminal.hpp"

namespace cudaenv::doctor {

/// The stream that the text is for; nothing for one that never has colours.
using Colours = std::optional<Stream>;

/// The user of this machine and the judged Python, at a shell of that syntax.
Audience audience_of(const SystemSnapshot& snapshot, Syntax syntax);

/// The findings with their evidence and fixes, and then the plan, if it is more than one of those fixes.
std::string format_findings(const Findings& findings, const Audience& audience, Colours colours);

/// One line for each part of a plan.
std::string format_plan(const std::vector<Fix>& plan, const Audience& audience, Colours colours);

/// "No problems found.", or "2 errors, 1 warning."
std::string format_count(const Findings& findings, Colours colours);

/// The members `findings` and `plan`. Their commands are for a POSIX shell, whatever the audience's.
Json::Object findings_json(const Findings& findings, Audience audience);

bool has_error(const Findings& findings);

} // namespace cudaenv::doctor
