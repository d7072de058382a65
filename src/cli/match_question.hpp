// From the command line of `match` to what it asks.
#pragma once

#include "catalog/match_packages.hpp"
#include "cli/command.hpp"
#include "project/needs.hpp"
#include "registry/registry.hpp"

namespace cudaenv {

constexpr const char* k_match_subject = "FRAMEWORK|FILE";

struct MatchRequest {
  MatchQuestion question;
  std::optional<Needs> needs; ///< if files or folders were named
  PackageNeeds packages;
};

MatchRequest read_match_request(const Invocation& call, const Registry& registry);

} // namespace cudaenv
