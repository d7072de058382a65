// The head of doctor's report: the four versions that people confuse, and the GPUs.
#pragma once

#include "doctor/snapshot.hpp"
#include "util/json.hpp"
#include "util/terminal.hpp"

namespace cudaenv::doctor {

std::vector<Row> overview_rows(const SystemSnapshot& snapshot);

/// The same as members of a JSON object, with the CUDA libraries that each process would load.
Json::Object overview_json(const SystemSnapshot& snapshot);

} // namespace cudaenv::doctor
