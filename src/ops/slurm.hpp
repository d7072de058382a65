#pragma once

#include "model/request.hpp"
#include "ops/context.hpp"
#include "verify/nodes.hpp"
#include "verify/plan.hpp"

namespace cudaenv {

struct SlurmRun {
  std::vector<NodeReport> reports; ///< never empty
  int status = 0;                  ///< srun's

  const NodeReport& worst() const { return *std::ranges::max_element(reports, {}, &NodeReport::verdict); }
  std::int64_t unanswered() const { return std::max<std::int64_t>(worst().asked - std::ssize(reports), 0); }
};

/// Runs `verify-node` once on each node, through srun. Throws if no node answers.
SlurmRun verify_on_nodes(const Context& context, const Request& request, Depth depth,
                         const Strings& srun_options);

/// Throws if nodes are missing, or if a GPU is required and one did not pass. Returns whether all are sound.
bool judge_nodes(const SlurmRun& run, bool require_gpu);

} // namespace cudaenv
