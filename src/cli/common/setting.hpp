// What `use`, `local`, `global` and `link` share: printing a setting, and storing one as a pin.
#pragma once

#include "cli/command.hpp"
#include "select/request.hpp"

namespace cudaenv {

/// SPEC, --cudnn, --libs, --unset, --no-verify, --force and --json.
std::vector<Parameter> setting_parameters();

/// Whether the command line only asks for the setting. Throws on options that do not go together.
bool asks_for_setting(const Arguments& arguments);

/// Prints it in a pin's syntax, or as JSON. Throws `none` if there is no setting and no --json.
Exit print_setting(const Invocation& call, const Overrides& setting, const std::string& origin,
                   const Error& none);

/// What the pin file sets; nothing if there is no such file.
Overrides setting_in(const Path& file);

enum class Spelling {
  as_typed,
  portable, ///< major.minor unless more was typed, and never a name that only this machine knows
};

/// The edit of `file` that the command line asks for, once the pin that results has been met and verified.
PinEdit checked_edit(const Invocation& call, const Path& file, Spelling spelling);

} // namespace cudaenv
