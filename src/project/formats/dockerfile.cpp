#include "project/formats/readers.hpp"
#include "project/names.hpp"

#include <map>

namespace cudaenv {
namespace {

using BuildArguments = std::map<std::string, std::string, std::less<>>;

/// Expands $NAME, ${NAME} and ${NAME:-default}, and drops quotes.
std::string expanded(std::string_view text, const BuildArguments& arguments) {
  std::string result;
  while (!text.empty() && result.size() < k_kib) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c != '$') {
      result.append(c == '"' || c == '\'' ? 0 : 1, c);
      continue;
    }
    const bool is_braced = text.starts_with('{');
    text.remove_prefix(is_braced ? 1 : 0);
    const auto end =
        std::ranges::find_if_not(text, [](unsigned char n) { return std::isalnum(n) != 0 || n == '_'; });
    const auto found = arguments.find(std::string_view{text.begin(), end});
    std::string_view value = found != arguments.end() ? std::string_view{found->second} : "";
    text = {end, text.end()};
    if (is_braced) {
      const std::string_view modifier = text.substr(0, text.find('}'));
      text.remove_prefix(std::min(modifier.size() + 1, text.size()));
      if (value.empty() && (modifier.starts_with(":-") || modifier.starts_with('-'))) {
        value = modifier.substr(modifier.find('-') + 1, k_kib);
      }
    }
    result += value;
  }
  return result;
}

struct BaseImage {
  BuildTag build;
  std::string tag;
  int line = 0;

  bool is_devel() const { return contains_text(tag, "devel"); }
};

/// NVIDIA's tags start with the version. Others have a word such as cuda12.4 or cu121.
BaseImage base_image(std::string_view reference, int line) {
  reference = reference.substr(0, reference.rfind("@sha256"));
  const bool is_of_nvidia = reference.starts_with("nvidia/") || contains_text(reference, "/nvidia/");
  reference.remove_prefix(reference.rfind('/') + 1);
  const std::string_view name = reference.substr(0, reference.find(':'));
  BaseImage image{.tag = std::string{reference.substr(std::min(name.size() + 1, reference.size()))},
                  .line = line};
  const bool is_cuda = name == "cuda" || name == "cudagl" || name == "l4t-cuda";
  image.build = parse_build_tag(is_cuda ? "cuda" + image.tag : image.tag);
  if (!image.build && (is_of_nvidia || contains_text(image.tag, "-gpu"))) {
    image.build.kind = BuildTag::Kind::cuda; // of a version that its name does not tell
  }
  return image;
}

std::vector<BaseImage> cuda_images(const ProjectText& source) {
  std::vector<BaseImage> images;
  BuildArguments arguments;
  bool is_in_stage = false;
  for (const SourceLine& line : source.joined_lines()) {
    std::vector<std::string_view> words = words_of(line.text);
    const std::string instruction = words.empty() ? "" : lowercase(words.front());
    if (instruction == "arg" && !is_in_stage) {
      for (const std::string_view word : words) {
        if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
          arguments[std::string{word.substr(0, equals)}] = expanded(word.substr(equals + 1), arguments);
        }
      }
    } else if (instruction == "from") {
      is_in_stage = true;
      std::erase_if(words, [](std::string_view word) { return word.starts_with("--"); });
      if (words.size() < 2) {
        source.fail(line.number, "FROM names no image");
      }
      BaseImage image = base_image(lowercase(expanded(words[1], arguments)), line.number);
      if (image.build.kind == BuildTag::Kind::cuda) {
        images.push_back(std::move(image));
      }
    }
  }
  return images;
}

} // namespace

Mentions read_dockerfile(const MentionReader& reader) {
  std::vector<BaseImage> images = cuda_images(reader.source);
  move_to_front(images, &BaseImage::is_devel);
  move_to_front(images, [](const BaseImage& image) { return !image.build.cuda.empty(); });
  Mentions mentions;
  for (const BaseImage& image : images) {
    const BaseImage& first = images.front();
    if (image.is_devel() == first.is_devel()) {
      mentions.push_back(reader.placed({.kind = Mention::Kind::image, .build = image.build}, image.line));
    }
    if (const auto cudnn = text_after(image.tag, "cudnn");
        cudnn && image.build.cuda.major() == first.build.cuda.major()) {
      mentions.push_back(reader.placed(
          {.kind = Mention::Kind::component, .name = "cudnn", .versions = VersionRange::exactly(*cudnn)},
          image.line));
    }
  }
  return mentions;
}

} // namespace cudaenv
