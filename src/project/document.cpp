#include "project/document.hpp"

namespace cudaenv {

const DocumentNode& DocumentNode::operator[](std::string_view name) const {
  static const DocumentNode k_absent;
  const auto found = std::ranges::find(children, name, &DocumentNode::key);
  return kind == Kind::table && found != children.end() ? *found : k_absent;
}

const std::string& DocumentNode::text_or(std::string_view name) const {
  return kind == Kind::scalar ? text : (*this)[name].text;
}

std::span<const DocumentNode> DocumentNode::one_or_many() const {
  return kind == Kind::list || kind == Kind::absent ? std::span{children} : std::span{this, 1};
}

bool DocumentNode::has_item(std::string_view item) const {
  return kind == Kind::list && std::ranges::find(children, item, &DocumentNode::text) != children.end();
}

const std::vector<DocumentNode>& list_in(const ProjectText& source, const DocumentNode& node) {
  if (node && node.kind != DocumentNode::Kind::list) {
    source.fail(node.line, "a list belongs here");
  }
  return node.children;
}

const std::vector<DocumentNode>& table_in(const ProjectText& source, const DocumentNode& node) {
  if (node && node.kind != DocumentNode::Kind::table) {
    source.fail(node.line, "a table of keys and values belongs here");
  }
  return node.children;
}

} // namespace cudaenv
