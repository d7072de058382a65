#include "host/platform.hpp"

#include <sys/utsname.h>

namespace cudaenv {

Platform Platform::of(const Host& host) {
  utsname system{};
  ::uname(&system);
  const std::string machine = system.machine;
  return {machine, machine == "aarch64" ? find_jetson(host) : std::nullopt};
}

std::string Platform::name() const {
  return machine == "aarch64" && !jetson ? "linux-sbsa" : "linux-" + machine;
}

Strings Platform::names_for(const Version& cuda) const {
  return jetson && jetson->takes_server_builds(cuda) ? Strings{name(), "linux-sbsa"} : Strings{name()};
}

} // namespace cudaenv
