// What names and first bytes tell about a download, and where its members belong.
#pragma once

#include "model/version.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

namespace cudaenv {

/// What a cuDNN for this toolkit is built for: its major from 11 on, and its major.minor before.
Version build_serving(const Version& cuda);

/// That, as the name of a cuDNN archive, package or variant gives it. Empty if it does not.
Version cuda_in_name(std::string_view name);

/// "cudnn-8.9.7-cuda12"
std::string cudnn_folder_name(const Version& cudnn, const Version& cuda);

/// Whether these first bytes are those of CUDA's installer, as opposed to the driver's or any other script.
bool looks_like_runfile(std::string_view head);

bool looks_like_web_page(std::string_view head);
Error web_page_error(std::string_view origin);

/// The path without "." or "..", if it is relative and stays below its start.
std::optional<Path> path_inside(const Path& path);

/// Where a member of a component's archive goes in the toolkit. Empty to leave it out.
Path place_in_toolkit(const Path& member, std::string_view component);

/// Where a member of any kind of cuDNN package goes in the cuDNN's root. Empty to leave it out.
Path place_in_cudnn(const Path& member);

/// A pkg-config file that finds its toolkit at `up`, a path from the file's own folder, wherever that is
/// moved.
std::string relocatable_pkgconfig(std::string_view text, const Path& up, bool has_targets);

} // namespace cudaenv
