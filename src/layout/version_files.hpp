// The texts in which toolkits and components state their versions. No one of them is always there.
#pragma once

#include "model/version.hpp"

namespace cudaenv {

/// The "cuda" and "cuda_cudart" components of a version.json. The first is not always a
/// release: 12.2.20230823.
struct StatedVersions {
  Version cuda;
  Version runtime;
};
StatedVersions parse_version_json(std::string_view text);

/// "CUDA Version 10.0.130" of a version.txt.
std::optional<Version> parse_version_txt(std::string_view text);

/// The number in "#define NAME 13020", also where NAME is defined as another macro that gives it.
std::optional<int> defined_number(std::string_view header, std::string_view name);

} // namespace cudaenv
