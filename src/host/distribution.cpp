#include "host/distribution.hpp"

namespace cudaenv {

Distribution distribution_in(std::string_view os_release) {
  constexpr std::array<std::pair<std::string_view, Distribution>, 8> k_ids{{{"ubuntu", Distribution::ubuntu},
                                                                            {"debian", Distribution::debian},
                                                                            {"rhel", Distribution::rhel},
                                                                            {"centos", Distribution::rhel},
                                                                            {"amzn", Distribution::rhel},
                                                                            {"fedora", Distribution::fedora},
                                                                            {"suse", Distribution::suse},
                                                                            {"arch", Distribution::arch}}};
  const std::string text = '\n' + lowercase(os_release);
  for (const char* key : {"\nid=", "\nid_like="}) {
    for (const auto& [id, distribution] : k_ids) {
      if (contains_text(text_after(text, key).value_or(""), id)) {
        return distribution;
      }
    }
  }
  return contains_text(text, "\nid=") ? Distribution::other : Distribution::ubuntu;
}

Distribution find_distribution(const Host& host) {
  return distribution_in(read_head(host.system("/etc/os-release"), 4 * k_kib));
}

} // namespace cudaenv
