// What cudaenv asks of cudaenv-probe. The two are installed together, so this is no public format.
#pragma once

#include "model/component_kind.hpp"
#include "model/version.hpp"
#include "util/text.hpp"

namespace cudaenv {

struct PlannedComponent {
  std::string library; ///< its main library's soname
  Strings parts;       ///< the libraries that it opens by name, each after those that it needs
  bool run = false;    ///< do its operation on the GPU, if the probe has one for it
};

/// Libraries are named as dlopen takes them. An empty name means that the part is left out.
struct ProbePlan {
  std::string driver;
  std::string runtime;
  std::string nvrtc;
  ByKind<PlannedComponent> components;
  std::string cublas;
  Strings others;               ///< opened after those, in this order
  Strings optional;             ///< opened last; it is no fault if one does not load
  std::vector<Version> targets; ///< what the toolkit compiles for, in case NVRTC cannot tell
  int device = 0;               ///< in CUDA's numbering

  bool multiply = false;
  bool bench = false;
  bool skip_busy_gpu = false; ///< make no context on a GPU that is in exclusive mode or among `busy`
  Strings busy;               ///< UUIDs

  /// The toolkit's and the components' libraries that must load, in the order in which they are opened.
  Strings libraries() const;
};

std::string encode_plan(const ProbePlan& plan);
std::optional<ProbePlan> parse_plan(std::string_view text);

} // namespace cudaenv
