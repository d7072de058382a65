// The model's small values as JSON, and back.
#pragma once

#include "model/version.hpp"
#include "util/json.hpp"

namespace cudaenv {

inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json{} : Json(text);
}

inline Json text_or_null(const Version& version) {
  return text_or_null(version.text());
}

/// Empty if the value is no version.
inline Version version_of(const Json& json) {
  return Version::parse(json.text()).value_or(Version{});
}

inline Strings texts_of(const Json& array) {
  Strings texts;
  std::ranges::transform(array.items(), std::back_inserter(texts), &Json::text);
  return texts;
}

inline std::vector<Version> versions_of(const Json& array) {
  std::vector<Version> versions;
  std::ranges::transform(array.items(), std::back_inserter(versions), version_of);
  return versions;
}

inline Strings texts_of(const std::vector<Version>& versions) {
  Strings texts;
  std::ranges::transform(versions, std::back_inserter(texts), &Version::text);
  return texts;
}

} // namespace cudaenv
