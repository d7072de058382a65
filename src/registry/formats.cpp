#include "registry/formats.hpp"

#include "catalog/kinds.hpp"
#include "util/error.hpp"
#include "util/toml.hpp"

#include <fmt/format.h>

#include <sstream>

namespace cudaenv {
namespace {

constexpr std::int64_t k_registry_format = 1;

/// toml++ bounds nested values but not dotted keys, and recurses through those until the stack ends.
void refuse_deep_keys(std::string_view text, const Path& file, const Hint& hint) {
  constexpr std::ptrdiff_t k_most_dots = 2000;
  int number = 0;
  for (const std::string_view line : split_views(text, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') > k_most_dots) {
      throw Error{fmt::format("{}:{}: this line has more than {} dots", file.string(), number, k_most_dots),
                  hint};
    }
  }
}

/// A parsed file whose errors give file and line.
class Document {
public:
  Document(std::string_view text, Path file, Hint hint) : m_file{std::move(file)}, m_hint{std::move(hint)} {
    refuse_deep_keys(text, m_file, m_hint);
    try {
      m_table = toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), error.description());
    }
  }

  const toml::table& table() const { return m_table; }

  [[noreturn]] void fail(const toml::source_region& where, std::string_view cause) const {
    throw Error{fmt::format("{}:{}: {}", m_file.string(), std::max<unsigned>(where.begin.line, 1), cause),
                m_hint};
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
  toml::table unknown;
  for (const auto& [key, node] : document.table()) {
    if (!contains(std::array{"format", "removed", "toolkit", "cudnn"}, key.str())) {
      unknown.insert(key, node);
    }
  }
  if (!unknown.empty()) {
    std::ostringstream stream;
    stream << '\n' << unknown << '\n';
    registry.unknown_tables = stream.str();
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
  text += registry.unknown_tables;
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

Hint config_hint() {
  return Hint{"mend that line; 'man cudaenv' lists the settings"};
}

/// What a setting's value must be; nothing for an unknown key.
std::optional<std::string_view> config_rule(std::string_view key) {
  for (const auto& [known, rule] :
       {std::pair{"verify", "true or false, without quotes"},
        {"probe_seconds", "a whole number from 1 to 3600"},
        {"libs", R"("auto", "toolkit" or "off")"},
        {"compat", R"("auto" or "off")"},
        {"source", R"(a list of "nvidia", "conda" and "pip", as in ["conda", "pip"])"},
        {"search", R"(a list of folders that start with / or ~/, as in ["/apps"])"}}) {
    if (key == known) {
      return rule;
    }
  }
  return std::nullopt;
}

/// Notes that a line was passed over. `cause` serves where the key is not one of ours.
void ignore_setting(Config& config, const Path& file, std::size_t line, std::string_view key,
                    std::string_view cause) {
  const auto rule = config_rule(key);
  const std::string place = fmt::format("{}:{}: ", file.string(), line);
  const std::string why = rule ? fmt::format("'{}' must be {}", key, *rule) : std::string{cause};
  config.warnings.push_back(place + why + (rule ? ", so this line is ignored" : ""));
  config.unreadable.insert_or_assign(std::string{key}, Error{place + why, config_hint()});
}

/// The text without the lines that are not TOML.
std::string without_bad_lines(std::string_view text, const Path& file, Config& config) {
  constexpr int k_most_bad_lines = 10;
  Strings lines = split(text, '\n');
  for (int count = 0; count < k_most_bad_lines; ++count) {
    try {
      std::ignore = toml::parse(join(lines, "\n"));
      break;
    } catch (const toml::parse_error& error) {
      // An unclosed list is noticed at the end of the file.
      std::size_t number = std::min<std::size_t>(error.source().begin.line, lines.size());
      while (number > 1 && trim(lines[number - 1]).empty()) {
        --number;
      }
      const std::string line = std::exchange(lines.at(number - 1), "");
      const std::string_view content = trim(line);
      ignore_setting(config, file, number, content.substr(0, content.find_first_of(" \t=:")),
                     "ignoring this line, which is not a setting such as: verify = false");
    }
  }
  return join(lines, "\n");
}

std::optional<Paths> search_folders(const toml::node& list, const Path& home) {
  if (!list.is_array()) {
    return std::nullopt;
  }
  Paths folders;
  for (const toml::node& node : *list.as_array()) {
    const std::string folder = node.value_or("");
    if (!folders.emplace_back(folder.starts_with("~/") ? home / folder.substr(2) : Path{folder})
             .is_absolute()) {
      return std::nullopt;
    }
  }
  return folders;
}

/// One name alone counts as a list.
std::optional<Strings> source_names(const toml::node& list) {
  Strings names;
  if (const toml::array* array = list.as_array()) {
    std::ranges::transform(*array, std::back_inserter(names),
                           [](const toml::node& node) { return lowercase(node.value_or("")); });
  } else {
    names.push_back(lowercase(list.value_or("")));
  }
  const auto is_source = [](std::string_view name) {
    return contains(std::array{"nvidia", "conda", "pip"}, name);
  };
  return !names.empty() && std::ranges::all_of(names, is_source) ? std::optional{names} : std::nullopt;
}

std::optional<bool> allows_compat(const toml::node& node) {
  if (const std::string word = lowercase(node.value_or("")); word == "auto" || word == "off") {
    return word == "auto";
  }
  return node.value_exact<bool>();
}

/// False if the key is unknown, or the value is not one of its own.
bool apply_setting(Config& config, std::string_view key, const toml::node& node, const Path& home) {
  if (key == "verify" && node.is_boolean()) {
    config.verify = node.as_boolean()->get();
  } else if (const int seconds = node.is_number() ? node.value_or(0) : 0;
             key == "probe_seconds" && seconds >= 1 && seconds <= 3600) {
    config.probe_seconds = seconds;
  } else if (const auto libs = parse_libs(node.value_or("")); key == "libs" && libs) {
    config.libs = *libs;
    config.unreadable.erase("libs"); // the site's no longer counts
  } else if (const auto allowed = allows_compat(node); key == "compat" && allowed) {
    config.compat = *allowed;
    config.unreadable.erase("compat");
  } else if (auto names = source_names(node); key == "source" && names) {
    config.sources = std::move(*names);
    config.unreadable.erase("source");
  } else if (const auto folders = search_folders(node, home); key == "search" && folders) {
    config.search.insert(config.search.begin(), folders->begin(), folders->end());
  } else {
    return false;
  }
  return true;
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
  refuse_deep_keys(text, file, config_hint());
  const Document document{without_bad_lines(text, file, config), file, config_hint()};
  for (const auto& [key, node] : document.table()) {
    if (!apply_setting(config, key.str(), node, home)) {
      ignore_setting(config, file, node.source().begin.line, key.str(),
                     fmt::format("ignoring the unknown setting '{}'", key.str()));
    }
  }
}

} // namespace cudaenv
