#include "layout/version_files.hpp"

#include "util/json.hpp"

namespace cudaenv {

namespace {

/// What follows NAME in the first "#define NAME ..." of a header.
std::string_view macro_text(std::string_view header, std::string_view name) {
  constexpr std::string_view k_define = "#define";
  for (std::size_t at = header.find(k_define); at != std::string_view::npos; at = header.find(k_define)) {
    header.remove_prefix(at + k_define.size());
    const std::string_view line = header.substr(0, header.find('\n'));
    header.remove_prefix(line.size());
    const std::string_view definition = trim(line);
    if (definition.starts_with(name) && definition.find_first_of(" \t") == name.size()) {
      return trim(definition.substr(name.size()));
    }
  }
  return {};
}

} // namespace

StatedVersions parse_version_json(std::string_view text) {
  const Json json = Json::parse(text).value_or(Json{});
  const auto version_of = [&](std::string_view component) {
    return Version::parse_prefix(json[component]["version"].text()).value_or(Version{});
  };
  return {version_of("cuda"), version_of("cuda_cudart")};
}

std::optional<Version> parse_version_txt(std::string_view text) {
  return version_after(text, "CUDA Version");
}

std::optional<int> defined_number(std::string_view header, std::string_view name) {
  std::string_view text = macro_text(header, name);
  if (!text.empty() &&
      !is_digit(text.front())) { // from TensorRT 10.11: NV_TENSORRT_MAJOR TRT_MAJOR_ENTERPRISE
    text = macro_text(header, text.substr(0, text.find_first_of(" \t/")));
  }
  const auto number = Version::parse_prefix(text);
  return number ? std::optional{number->major()} : std::nullopt;
}

} // namespace cudaenv
