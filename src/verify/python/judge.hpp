// From what a framework's process did to a verdict. Pure.
#pragma once

#include "util/process.hpp"
#include "verify/python/report.hpp"
#include "verify/verdict.hpp"

namespace cudaenv {

struct RunnableFramework {
  std::string_view module; ///< its script is data/verify_MODULE.py
  std::string_view title;
  bool is_often_for_cpu = false; ///< other packages bring it along, so a build without CUDA is no fault
};

struct FrameworkResult {
  RunnableFramework framework;
  FrameworkReport report;
  Verdict verdict = Verdict::failed;
  bool timed_out = false;
  std::string detail; ///< what ran, or the cause of the verdict
  double ms = 0;

  /// "PyTorch 2.5.1"
  std::string title() const;
};

/// `has_driver`: the machine has NVIDIA's kernel driver, so a libcuda that fails is not a builder's stub.
FrameworkResult judge_framework(const RunnableFramework& framework, const Outcome& outcome, bool has_driver);

/// The one that gives the verdict of them all. There must be at least one.
const FrameworkResult& decisive_framework(const std::vector<FrameworkResult>& results);

} // namespace cudaenv
