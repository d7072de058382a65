// What the name, the place and the bytes of a libcuda tell, and how to keep a wrong one from winning.
#pragma once

#include "diagnosis/fix.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// Whether its folder has that name, with or without links resolved.
bool lies_in(const Path& file, std::string_view folder);

/// By its folder or, where it was copied elsewhere, by a cuInit that does nothing but return error 34.
bool is_stub(const Path& file);

/// The driver that a libcuda belongs to, from the name of its file. Empty for WSL's and for a copy.
Version driver_of(const Path& file);

bool is_from_windows(const SystemSnapshot& snapshot, const Path& file);

/// Whether the probe called this file's cuInit.
bool was_started(const SystemSnapshot& snapshot, const Path& file);

/// A libcuda.so.1 that suits the running driver, wherever it is.
std::optional<Path> right_library(const SystemSnapshot& snapshot, const SimulatedProcess& process);

/// Takes a library that must not win out of the search.
Fix keep_out(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Place& place);

} // namespace cudaenv::doctor
