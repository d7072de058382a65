#pragma once

#include "installer/download.hpp"

#include <functional>

namespace cudaenv {

struct Task {
  Artifact download;
  Path file;
  std::function<void(Meter&)> unpack;
};

/// Downloads several files at once, and unpacks each as soon as it is checked and a core is free.
/// The first failure stops the rest, and is thrown.
void run_tasks(std::vector<Task> tasks);

} // namespace cudaenv
