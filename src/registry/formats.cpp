#include "registry/formats.hpp"

#include "catalog/kinds.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

#define TOML_HEADER_ONLY 1
#include <toml++/toml.h>

#include <sstream>

namespace cudaenv {
namespace {

constexpr std::int64_t k_registry_format = 1;

/// A parsed file whose errors give file and line.
class Document {
public:
  Document(std::string_view text, Path file, Hint hint) : m_file{std::move(file)}, m_hint{std::move(hint)} {
    refuse_deep_keys(text);
    try {
      m_table = toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), error.description());
    }
  }

  const toml::table& table() const { return m_table; }

  std::string at(const toml::source_region& where, std::string_view message) const {
    return fmt::format("{}:{}: {}", m_file.string(), std::max<unsigned>(where.begin.line, 1), message);
  }

  [[noreturn]] void fail(const toml::source_region& where, std::string_view cause) const {
    throw Error{at(where, cause), m_hint};
  }

  /// The elements of an array that may be absent.
  const toml::array& array(std::string_view key) const {
    static const toml::array k_none;
    const toml::node* node = m_table.get(key);
    if (node != nullptr && !node->is_array()) {
      fail(node->source(), fmt::format("'{}' must be a list in [ ]", key));
    }
    return node != nullptr ? *node->as_array() : k_none;
  }

  const std::string& text(const toml::node& node) const {
    if (!node.is_string()) {
      fail(node.source(), "expected text in quotes");
    }
    return node.as_string()->get();
  }

private:
  /// toml++ bounds nested values but not dotted keys, and recurses through those until the stack ends.
  void refuse_deep_keys(std::string_view text) const {
    constexpr std::ptrdiff_t k_most_dots = 2000;
    toml::source_region where{};
    for (const std::string_view line : split_views(text, '\n')) {
      ++where.begin.line;
      if (std::ranges::count(line, '.') > k_most_dots) {
        fail(where, fmt::format("this line has more than {} dots", k_most_dots));
      }
    }
  }

  Path m_file;
  Hint m_hint;
  toml::table m_table;
};

/// One [[toolkit]], [[cudnn]] or [[component]].
class Entry {
public:
  Entry(const Document& document, const toml::node& node, const Path& root)
      : m_document{document}, m_node{node}, m_root{root} {}

  std::string text(std::string_view key) const {
    const toml::node* value = toml::node_view{m_node}[key].node();
    if (value == nullptr) {
      m_document.fail(m_node.source(), fmt::format("this entry has no '{}'", key));
    }
    return m_document.text(*value);
  }

  std::string name() const {
    std::string name = text("name");
    if (!Spec::parse(name)) {
      m_document.fail(m_node.source(), "this entry's name is not a valid one");
    }
    return name;
  }

  Version version(std::string_view key) const {
    const std::string value = text(key);
    const auto version = Version::parse(value);
    if (!version && (!value.empty() || key == "version")) {
      m_document.fail(m_node.source(), fmt::format("this entry's '{}' is not a version", key));
    }
    return version.value_or(Version{});
  }

  Path path(std::string_view key) const {
    const std::string value = text(key);
    return value.empty() || value.front() == '/' ? Path{value} : m_root / value;
  }

  bool flag(std::string_view key) const { return toml::node_view{m_node}[key].value_or(false); }

  Toolkit as_toolkit() const {
    // The layout is read from the disk again whenever the toolkit is used.
    return {name(),
            version("version"),
            version("build"),
            path("root"),
            parse_layout(text("layout")).value_or(Layout::runfile),
            flag("compiler")};
  }

  Component as_component(const ComponentKind* kind) const {
    return {kind, name(), version("version"), version("cuda"), path("root"), path("library"), path("header")};
  }

private:
  const Document& m_document;
  const toml::node& m_node;
  const Path& m_root;
};

std::string quoted_text(std::string_view text) {
  std::ostringstream stream;
  stream << toml::toml_formatter{toml::value<std::string>{text}, toml::format_flags::allow_unicode_strings};
  return stream.str();
}

std::string quoted_path(const Path& path, const Path& root) {
  return quoted_text((is_within(path, root) ? path.lexically_relative(root) : path).native());
}

std::string component_fields(const Component& component, const Path& root) {
  return fmt::format("name = \"{}\"\nversion = \"{}\"\ncuda = \"{}\"\nroot = {}\nlibrary = {}\nheader = {}\n",
                     component.name, component.version.text(), component.cuda.text(),
                     quoted_path(component.root, root), quoted_path(component.library, root),
                     quoted_path(component.header, root));
}

void read_main_file(const Document& document, const Path& root, Registry& registry) {
  for (const toml::node& node : document.array("toolkit")) {
    registry.toolkits.push_back(Entry{document, node, root}.as_toolkit());
  }
  for (const toml::node& node : document.array("cudnn")) {
    registry.components.push_back(Entry{document, node, root}.as_component(cudnn_kind()));
  }
  for (const toml::node& node : document.array("removed")) {
    registry.removed.push_back(root / document.text(node));
  }
}

void read_components_file(const Document& document, const Path& root, Registry& registry) {
  for (const toml::node& node : document.array("component")) {
    const Entry entry{document, node, root};
    if (const ComponentKind* kind = find_kind(entry.text("kind"))) {
      registry.components.push_back(entry.as_component(kind));
    } else {
      std::ostringstream stream;
      stream << toml::table{{"component", toml::array{*node.as_table()}}};
      registry.unknown_components.push_back(stream.str());
    }
  }
}

std::string main_file_text(const Registry& registry, const Path& root) {
  std::string text;
  if (!registry.removed.empty()) {
    text += "removed = [\n";
    for (const Path& removed : registry.removed) {
      text += fmt::format("  {},\n", quoted_path(removed, root));
    }
    text += "]\n";
  }
  for (const Toolkit& toolkit : registry.toolkits) {
    text += fmt::format(
        "\n[[toolkit]]\nname = \"{}\"\nversion = \"{}\"\nbuild = \"{}\"\nroot = {}\nlayout = \"{}\"\n"
        "compiler = {}\n",
        toolkit.name, toolkit.version.text(), toolkit.build.text(), quoted_path(toolkit.root, root),
        name_of(toolkit.layout), toolkit.compiler);
  }
  for (const Component& cudnn : of_kind(registry.components, cudnn_kind())) {
    text += "\n[[cudnn]]\n" + component_fields(cudnn, root);
  }
  return text;
}

std::string components_file_text(const Registry& registry, const Path& root) {
  std::string text;
  for (const Component& component : registry.components) {
    if (component.kind != cudnn_kind()) {
      text += fmt::format("\n[[component]]\nkind = \"{}\"\n{}", component.kind->key,
                          component_fields(component, root));
    }
  }
  for (const std::string& table : registry.unknown_components) {
    text += '\n' + table + '\n';
  }
  return text;
}

} // namespace

std::string_view name_of(RegistryFile file) {
  return file == RegistryFile::main ? "registry.toml" : "components.toml";
}

void parse_registry(std::string_view text, RegistryFile file, const Path& root, Registry& registry) {
  const Path path = root / name_of(file);
  const Document document{text, path, Hint{"mend that file, or move it away and run 'cudaenv scan'"}};
  const auto format = document.table()["format"].value_exact<std::int64_t>();
  if (!format || *format < 1) {
    document.fail({}, "there is no 'format' line");
  }
  if (*format > k_registry_format) {
    throw Error{fmt::format("{} has format {}, from a newer cudaenv", path.string(), *format),
                Hint{"upgrade cudaenv"}};
  }
  const auto read = file == RegistryFile::main ? read_main_file : read_components_file;
  read(document, real_path(root).value_or(root), registry);
}

std::string format_registry(const Registry& registry, RegistryFile file, const Path& root) {
  const auto entries_text = file == RegistryFile::main ? main_file_text : components_file_text;
  return fmt::format(
      "# Written by cudaenv. Change it with 'cudaenv add', 'remove' and 'scan'.\nformat = {}\n{}",
      k_registry_format, entries_text(registry, real_path(root).value_or(root)));
}

void parse_config(std::string_view text, const Path& file, const Path& home, Config& config) {
  const Document document{text, file, Hint{"mend that line; 'man cudaenv' lists the settings"}};
  for (const auto& [key, node] : document.table()) {
    if (key == "verify") {
      if (!node.is_boolean()) {
        document.fail(node.source(), "'verify' must be true or false, without quotes");
      }
      config.verify = node.as_boolean()->get();
    } else if (key == "probe_seconds") {
      config.probe_seconds = node.is_number() ? node.value_or(0) : 0;
      if (config.probe_seconds < 1 || config.probe_seconds > 3600) {
        document.fail(node.source(), "'probe_seconds' must be a whole number from 1 to 3600");
      }
    } else if (key == "libs") {
      const auto libs = parse_libs(document.text(node));
      if (!libs) {
        document.fail(node.source(), R"('libs' must be "auto", "toolkit" or "off")");
      }
      config.libs = *libs;
    } else if (key != "search") {
      config.warnings.push_back(
          document.at(node.source(), fmt::format("ignoring the unknown setting '{}'", key.str())));
    }
  }

  Paths search;
  for (const toml::node& node : document.array("search")) {
    const std::string& folder = document.text(node);
    search.push_back(folder.starts_with("~/") ? home / folder.substr(2) : Path{folder});
    if (!search.back().is_absolute()) {
      document.fail(node.source(), "a search folder must start with / or ~/");
    }
  }
  config.search.insert(config.search.begin(), search.begin(), search.end());
}

} // namespace cudaenv
