#include "project/formats/readers.hpp"

namespace cudaenv {

Mentions read_environment_file(const MentionReader& reader, const IncludeReader& include) {
  const DocumentNode root = parse_yaml(reader.source);
  table_in(reader.source, root);
  Mentions mentions;
  for (const DocumentNode& channel : list_in(reader.source, root["channels"])) {
    add_channel(mentions, reader, channel, {});
  }
  std::vector<SourceLine> for_pip;
  for (const DocumentNode& entry : list_in(reader.source, root["dependencies"])) {
    if (entry.kind == DocumentNode::Kind::scalar) {
      mentions.push_back(reader.placed(parse_conda_requirement(entry.text), entry.line));
    }
    for (const DocumentNode& line : list_in(reader.source, entry["pip"])) {
      if (line.kind == DocumentNode::Kind::scalar) {
        for_pip.push_back({line.text, line.line});
      }
    }
  }
  append_all(mentions, read_requirements(reader, for_pip, include));
  return mentions;
}

} // namespace cudaenv
