// The evidence and the fixes that several checks give.
#pragma once

#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// Makes a shell follow its pin, default or choice afresh, with or without the hook.
constexpr const char* k_switch_again = "eval \"$(cudaenv env)\"";

/// Adds the start-up line that gave the variable this entry, if there is one.
void cite_startup(Strings& evidence, const SystemSnapshot& snapshot, std::string_view variable,
                  std::string_view entry);

/// Which file wins, why, the start-up line behind that, and the other files of its name that it shadows.
Strings explain_winner(const SystemSnapshot& snapshot, const SimulatedProcess& process,
                       const Library& library);
Strings explain_place(const SystemSnapshot& snapshot, const Place& place);

/// The copies of a loaded library that lose to it, best first: on the search path, or in a wheel.
Paths shadowed_by(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Library& library);

/// "app -> libcublas.so.11 -> libcublasLt.so.11"
std::string chain_to(const SimulatedProcess& process, const Library* user, const std::string& name);

/// The release of a toolkit's or cuDNN's library, from its file's name or its wheel's. May be only its major.
Version release_of(const SystemSnapshot& snapshot, const Path& library);

/// The installed cuDNN that a file belongs to.
const Component* cudnn_of(const SystemSnapshot& snapshot, const Path& library);

/// An installed cuDNN for that CUDA, of the major of `least` and no older; else `least` itself.
Version cudnn_from(const SystemSnapshot& snapshot, const Version& cuda, const Version& least);

std::string export_command(std::string_view variable, std::string_view value);
std::string drop_entry_command(const SystemSnapshot& snapshot, std::string_view variable,
                               std::string_view entry);
std::string prepend_command(std::string_view variable, const Path& folder);

/// Renames a file so that nothing finds it. Nothing is deleted.
std::string set_aside_command(const Path& file);

/// Makes `better` win over `winner`.
std::string prefer_command(const SystemSnapshot& snapshot, const Place& winner, const Path& better);

/// Whether that toolkit and cuDNN are installed. The versions are as for `use_command`.
bool is_installed(const SystemSnapshot& snapshot, const Version& cuda, const Version& cudnn);
/// Selects the toolkit, and installs first what is not here. The versions are prefixes; `cudnn` may be empty.
std::string use_command(const SystemSnapshot& snapshot, const Version& cuda, const Version& cudnn = {});

/// Installs a driver branch with this distribution's own tool.
std::string install_driver_command(const SystemSnapshot& snapshot, int branch);

std::string pip_command(const SystemSnapshot& snapshot, std::string_view arguments);

} // namespace cudaenv::doctor
