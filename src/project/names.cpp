#include "project/names.hpp"

#include <array>

namespace cudaenv {
namespace {

/// The folders and the file of an address, without its host, query and fragment.
Strings path_of_address(std::string_view address) {
  address = address.substr(0, address.find_first_of("?#"));
  if (const std::size_t scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(std::min(address.find('/', scheme + 3), address.size()));
  }
  constexpr std::size_t k_tail = 1024;
  address.remove_prefix(address.size() - std::min(address.size(), k_tail));
  Strings parts = split(replace_all(lowercase(address), "%2b", "+"), '/');
  std::erase(parts, "");
  return parts;
}

/// 12.8 of "128" or "12.8", 9.2 of "92", and 12 of "12".
Version cuda_in_digits(std::string_view text) {
  const Version number = Version::parse_prefix(text).value_or(Version{});
  constexpr int k_oldest_packed = 70;
  constexpr int k_newest_packed = 299;
  if (number.major() >= k_oldest_packed && number.major() <= k_newest_packed) {
    return {number.major() / 10, number.major() % 10};
  }
  const bool is_major = number.major() >= k_oldest_packed / 10 && number.major() <= k_newest_packed / 10;
  return is_major ? number.series() : Version{};
}

bool is_other_hardware(std::string_view tag) {
  return tag.starts_with("rocm") || tag.starts_with("xpu") || tag.starts_with("cpu") ||
         contains_text(tag, "_cpu") || contains_text(tag, "*cpu") || tag.ends_with("cpu");
}

} // namespace

std::string normal_name(std::string_view name) {
  constexpr std::size_t k_longest = 128;
  std::string normal;
  for (const char c : lowercase(name.substr(0, k_longest))) {
    if (is_digit(c) || (c >= 'a' && c <= 'z')) {
      normal += c;
    } else if (!normal.ends_with('-')) {
      normal += '-';
    }
  }
  return normal;
}

BuildTag parse_build_tag(std::string_view text) {
  const std::string tag = lowercase(text);
  for (std::size_t at = tag.find("cu"); at != std::string::npos; at = tag.find("cu", at + 1)) {
    std::string_view rest = std::string_view{tag}.substr(at + 2);
    rest.remove_prefix(rest.starts_with("da") ? 2 : 0);
    rest.remove_prefix(rest.starts_with('.') ? 1 : 0);
    if (const Version cuda = cuda_in_digits(rest); !cuda.empty()) {
      return {BuildTag::Kind::cuda, cuda};
    }
  }
  return {is_other_hardware(tag) ? BuildTag::Kind::no_cuda : BuildTag::Kind::unknown};
}

BuildTag build_of_index(std::string_view address) {
  Strings parts = path_of_address(trim(address));
  while (!parts.empty() &&
         (parts.back().ends_with(".html") || parts.back() == "simple" || parts.back() == "torch")) {
    parts.pop_back();
  }
  if (parts.empty() || !starts_with_any(parts.back(), std::array{"cu", "cpu", "rocm", "xpu"})) {
    return {};
  }
  return parse_build_tag(parts.back());
}

BuildTag build_of_channel(std::string_view channel) {
  const Version cuda = version_after(lowercase(channel), "label/cuda-").value_or(Version{});
  return cuda.empty() ? BuildTag{} : BuildTag{BuildTag::Kind::cuda, cuda.series()};
}

std::optional<Mention> package_at(std::string_view address, const ProjectTarget& target) {
  Mention package;
  const Strings path = path_of_address(address);
  const std::string file = path.empty() ? "" : path.back();
  if (const Strings parts = split(file, '-'); file.ends_with(".whl") && parts.size() >= 2) {
    const std::string& platform = parts.back();
    const bool is_ours = contains_text(platform, "linux") && contains_text(platform, target.processor);
    if (parts.size() >= 5 && !is_ours && platform != "any.whl") {
      return std::nullopt;
    }
    package.name = normal_name(parts[0]);
    package.versions = VersionRange::exactly(parts[1]);
    package.build = parse_build_tag(package.versions.local);
    if (!package.build && path.size() >= 2) {
      package.index.build = build_of_index(path[path.size() - 2]);
    }
    package.is_wheel = true;
  } else if (const auto egg = text_after(address, "egg=")) {
    package.name = normal_name(egg->substr(0, egg->find_first_of("&[=")));
  } else if (file.ends_with(".tar.gz") && contains(file, '-')) {
    package.name = normal_name(file.substr(0, file.rfind('-')));
    package.versions = VersionRange::exactly(file.substr(file.rfind('-') + 1));
  } else if (address.starts_with("git+") && path.size() >= 2) {
    package.name = normal_name(path[1].substr(0, std::min(path[1].find(".git"), path[1].find('@'))));
  }
  return package;
}

Mention conda_package_at(std::string_view address) {
  const Strings path = path_of_address(address);
  Strings parts = split(path.empty() ? "" : path.back(), '-');
  Mention package{.kind = Mention::Kind::conda};
  if (parts.size() >= 3) {
    package.build = parse_build_tag(parts.back());
    package.versions = VersionRange::exactly(parts[parts.size() - 2]);
    parts.resize(parts.size() - 2);
    package.name = normal_name(join(parts, "-"));
  }
  return package;
}

} // namespace cudaenv
