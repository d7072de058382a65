#include "model/version.hpp"

#include "util/text.hpp"

#include <fmt/format.h>

namespace cudaenv {

Version::Version(int major, int minor)
    : m_parts{major, minor}, m_size{2}, m_text{fmt::format("{}.{}", major, minor)} {}

Version::Version(int major, int minor, int patch)
    : m_parts{major, minor, patch}, m_size{3}, m_text{fmt::format("{}.{}.{}", major, minor, patch)} {}

std::optional<Version> Version::parse_prefix(std::string_view text) {
  constexpr std::size_t k_most_digits = 9;
  Version version;
  std::size_t end = 0;
  for (std::size_t at = 0; version.m_size < version.m_parts.size(); at = end + 1) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
    if (digits == 0 || digits > k_most_digits) {
      break;
    }
    version.m_parts[version.m_size++] = static_cast<int>(*parse_number(text.substr(at, digits)));
    end = at + digits;
    if (end == text.size() || text[end] != '.') {
      break;
    }
  }
  version.m_text = text.substr(0, end);
  return version.empty() ? std::nullopt : std::optional{version};
}

std::optional<Version> Version::parse(std::string_view text) {
  auto version = parse_prefix(text);
  return version && version->m_text.size() == text.size() ? version : std::nullopt;
}

Version Version::from_packed_number(int number) {
  const int unit = number < 10000 ? 1000 : 10000;
  return parse(fmt::format("{}.{}.{}", number / unit, number % unit / 100, number % 100)).value_or(Version{});
}

Version Version::first(std::size_t count) const {
  Strings numbers = split(m_text, '.');
  numbers.resize(std::min(count, numbers.size()));
  return parse(join(numbers, ".")).value_or(Version{});
}

bool Version::starts_with(const Version& prefix) const {
  return prefix.m_size <= m_size &&
         std::equal(prefix.m_parts.begin(), prefix.m_parts.begin() + prefix.m_size, m_parts.begin());
}

std::optional<Version> version_after(std::string_view text, std::string_view marker) {
  return Version::parse_prefix(text_after(text, marker).value_or(""));
}

} // namespace cudaenv
