#include "project/document.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <map>

namespace cudaenv {
namespace {

/// Builds the tree from libyaml's events, so that a limit ends the work as soon as it is passed.
class YamlReader {
public:
  explicit YamlReader(const ProjectText& source) : m_source{source} {
    if (yaml_parser_initialize(&m_parser) == 0) {
      throw std::bad_alloc{};
    }
    yaml_parser_set_input_string(&m_parser, reinterpret_cast<const unsigned char*>(source.text().data()),
                                 source.text().size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&m_event);
    yaml_parser_delete(&m_parser);
  }

  DocumentNode first_document() {
    advance(); // the stream's start
    if (advance() != YAML_DOCUMENT_START_EVENT) {
      return {};
    }
    advance();
    DocumentNode root = read_node(0);
    advance(); // the document's end
    advance(); // text that belongs to no document shows only here
    return root;
  }

private:
  int line() const { return static_cast<int>(m_event.start_mark.line) + 1; }

  yaml_event_type_t advance() {
    yaml_event_delete(&m_event);
    if (yaml_parser_parse(&m_parser, &m_event) == 0) {
      const auto before = m_parser.error == YAML_READER_ERROR
                              ? std::ranges::count(m_source.text().substr(0, m_parser.problem_offset), '\n')
                              : static_cast<std::ptrdiff_t>(m_parser.problem_mark.line);
      m_source.fail(static_cast<int>(before) + 1,
                    fmt::format("this is not valid YAML ({})",
                                m_parser.problem != nullptr ? m_parser.problem : "out of memory"));
    }
    return m_event.type;
  }

  static std::string name_of(const yaml_char_t* anchor) {
    return anchor != nullptr ? reinterpret_cast<const char*>(anchor) : "";
  }

  void count_one(const DocumentNode& node, int depth) {
    m_bytes += node.key.size() + node.text.size();
    if (depth > k_most_nesting) {
      m_source.refuse(line(), k_most_nesting, "levels of nesting");
    }
    if (++m_values > k_most_values) {
      m_source.refuse(line(), k_most_values, "values");
    }
    if (m_bytes > k_project_file_limit) {
      m_source.refuse(line(), k_project_file_limit / k_mib, "MiB, with its aliases written out");
    }
  }

  /// Each copy that an anchor or an alias makes counts against the limits.
  void count_all(const DocumentNode& node, int depth) {
    count_one(node, depth);
    for (const DocumentNode& child : node.children) {
      count_all(child, depth + 1);
    }
  }

  DocumentNode read_alias(int depth) {
    const auto found = m_anchors.find(name_of(m_event.data.alias.anchor));
    if (found == m_anchors.end()) {
      m_source.fail(line(), "this is not valid YAML (an alias has no anchor before it)");
    }
    count_all(found->second, depth);
    return found->second;
  }

  DocumentNode read_node(int depth) {
    if (m_event.type == YAML_ALIAS_EVENT) {
      return read_alias(depth);
    }
    DocumentNode node{.line = line()};
    std::string anchor;
    if (m_event.type == YAML_SCALAR_EVENT) {
      anchor = name_of(m_event.data.scalar.anchor);
      node.text.assign(reinterpret_cast<const char*>(m_event.data.scalar.value), m_event.data.scalar.length);
      const bool is_null = node.text.empty() || node.text == "~" || node.text == "null";
      node.kind = is_null ? DocumentNode::Kind::absent : DocumentNode::Kind::scalar;
    }
    count_one(node, depth);
    if (m_event.type == YAML_SEQUENCE_START_EVENT) {
      anchor = name_of(m_event.data.sequence_start.anchor);
      node.kind = DocumentNode::Kind::list;
      while (advance() != YAML_SEQUENCE_END_EVENT) {
        node.children.push_back(read_node(depth + 1));
      }
    } else if (m_event.type == YAML_MAPPING_START_EVENT) {
      anchor = name_of(m_event.data.mapping_start.anchor);
      node.kind = DocumentNode::Kind::table;
      while (advance() != YAML_MAPPING_END_EVENT) {
        std::string key = read_node(depth + 1).text;
        advance();
        node.children.emplace_back(read_node(depth + 1)).key = std::move(key);
      }
    }
    if (!anchor.empty()) {
      count_all(node, depth);
      m_anchors[anchor] = node;
    }
    return node;
  }

  const ProjectText& m_source;
  yaml_parser_t m_parser{};
  yaml_event_t m_event{};
  std::map<std::string, DocumentNode> m_anchors;
  int m_values = 0;
  std::size_t m_bytes = 0;
};

} // namespace

DocumentNode parse_yaml(const ProjectText& source) {
  return YamlReader{source}.first_document();
}

} // namespace cudaenv
