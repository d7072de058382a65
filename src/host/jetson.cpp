#include "host/jetson.hpp"

namespace cudaenv {
namespace {

constexpr int k_orin = 234;
constexpr int k_thor = 264;
constexpr int k_jetpack_7 = 38;

} // namespace

bool Jetson::takes_server_builds(const Version& cuda) const {
  if (chip != 0 && chip < k_orin) {
    return false;
  }
  // A container may not show the chip. Thor came with JetPack 7, whose first release was for it alone.
  const bool is_thor = chip != 0 ? chip >= k_thor : release == k_jetpack_7;
  return cuda >= (is_thor ? Version{13, 0} : Version{13, 2});
}

std::optional<Jetson> find_jetson(const Host& host) {
  const Path file = host.system("/etc/nv_tegra_release");
  if (!is_file(file)) {
    return std::nullopt;
  }
  // "# R35 (release), REVISION: 4.1, ...", and a list of names that ends with the chip's
  const std::string names = read_head(host.system("/proc/device-tree/compatible"), k_kib);
  return Jetson{.release = version_after(read_head(file, k_kib), "# R").value_or(Version{}).major(),
                .chip = version_after(names, "nvidia,tegra").value_or(Version{}).major()};
}

bool has_tegra_driver(const Host& host) {
  const auto jetson = find_jetson(host);
  return jetson && jetson->release != 0 && jetson->release < k_jetpack_7;
}

} // namespace cudaenv
