#include "fuzz.hpp"
#include "lock/lock_file.hpp"

namespace cudaenv {

void check(std::string_view text) try {
  const Lock lock = parse_lock(text, "lock");
  for (const auto& [platform, parts] : lock) {
    for (const PlannedItem& part : parts) {
      for (const Artifact& artifact : part.artifacts) {
        require(is_made_of(artifact.name, "._+-"), "a lock gives names, never paths or addresses");
      }
    }
  }
  const std::string written = format_lock(lock);
  const auto again = unless_refused("lock", [&] { return parse_lock(written, "lock"); });
  require(again && format_lock(*again) == written, "what was read can be written and read again");
} catch (const Error& error) {
  require(!error.hint().empty(), "a refusal names a cure");
}

} // namespace cudaenv
