// What names and first bytes tell about a download, and where its members belong.
#pragma once

#include "model/component.hpp"
#include "model/version.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

namespace cudaenv {

/// The CUDA that the name of a component's archive, package or variant says it is for. Empty if it does not.
Version cuda_in_name(std::string_view name);

/// "cudnn-8.9.7-cuda12"
std::string component_folder_name(const ComponentKind* kind, const Version& version, const Version& cuda);

/// Whether these first bytes are those of CUDA's installer, as opposed to the driver's or any other script.
bool looks_like_runfile(std::string_view head);

bool looks_like_web_page(std::string_view head);
Error web_page_error(std::string_view origin);

/// The path without "." or "..", if it is relative and stays below its start.
std::optional<Path> path_inside(const Path& path);

/// Where a member of one of a toolkit's archives goes in it. Empty to leave it out.
Path place_in_toolkit(const Path& member, std::string_view component);

/// Where a file of any of a component's packages goes in its root. Empty to leave it out.
Path place_in_component(const Path& member, const ComponentKind* kind);

/// "compat-13.2-595.45.04"
std::string compat_folder_name(const Version& cuda, const Version& driver);

/// Where a file of a compat package, or of a whole driver's archive, goes in a compat library's folder. Empty
/// to leave it out, as for NVML and everything else that must match the kernel driver.
Path place_in_compat(const Path& member);

/// Whether the name is that of a deb or rpm with this kind's libraries or headers.
bool is_system_package_of(const std::string& name, const ComponentKind* kind);

/// A pkg-config file that finds its toolkit at `up`, a path from the file's own folder, wherever that is
/// moved.
std::string relocatable_pkgconfig(std::string_view text, const Path& up, bool has_targets);

} // namespace cudaenv
