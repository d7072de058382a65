#include "doctor/tools.hpp"

#include "layout/recognise.hpp"
#include "util/elf.hpp"
#include "view/host_additions.hpp"

namespace cudaenv::doctor {
namespace {

/// As deep as ROOT/targets/x86_64-linux/lib/libcudart.so.
constexpr int k_deepest = 4;

Version release_in(std::string_view text) {
  constexpr std::string_view k_banner = "Cuda compilation tools, release ";
  const std::size_t at = text.find(k_banner);
  return at == std::string_view::npos
             ? Version{}
             : Version::parse_prefix(text.substr(at + k_banner.size(), 16)).value_or(Version{}).series();
}

/// The program of the same name that a wrapper script starts by its full path.
std::optional<Path> wrapped_by(std::string_view script, const Path& wrapper) {
  for (const std::string& word : split(replace_all(replace_all(script, "\"", ""), "\n", " "), ' ')) {
    if (word.starts_with('/') && Path{word}.filename() == wrapper.filename() && is_file(word)) {
      return word;
    }
  }
  return std::nullopt;
}

/// A view's nvcc is a script where it hands the toolkit's own another gcc.
Path behind_view_script(const Path& program) {
  const Path own = program.parent_path().parent_path() / k_real_nvcc;
  return program.filename() == "nvcc" && is_file(own) ? own : program;
}

} // namespace

Tool examine_tool(const Host& host, const Path& path) {
  Path file = behind_view_script(path);
  Tool tool{.path = path, .toolkit = toolkit_around(host, file)};
  if (const std::string script = read_head(file, 4 * k_kib); script.starts_with("#!")) {
    file = wrapped_by(script, path).value_or(file);
    if (auto toolkit = toolkit_around(host, file)) {
      tool.toolkit = std::move(toolkit);
    }
  }
  const auto elf = ElfFile::open(file);
  tool.cuda = elf ? release_in(elf->section(".rodata")) : release_in(read_head(file, 4 * k_kib));
  if (tool.cuda.empty() && tool.toolkit) {
    tool.cuda = tool.toolkit->version.series();
  }
  return tool;
}

Paths programs_on_path(const Host& host, std::string_view name) {
  Paths programs;
  for (const std::string& entry : host.environment.list("PATH")) {
    if (const Path program = host.cwd / entry / name; is_program(program)) {
      programs.push_back(program);
    }
  }
  return programs;
}

std::optional<Toolkit> toolkit_at(const Host& host, const Path& root) {
  return recognise_toolkit(root, host.sysroot);
}

std::optional<Toolkit> toolkit_around(const Host& host, const Path& path) {
  Path folder = real_path(path).value_or(Path{});
  for (int level = 0; level < k_deepest && folder.has_relative_path(); ++level) {
    folder = folder.parent_path();
    // targets/x86_64-linux has the looks of a root, but is only a part of one.
    if (auto toolkit = folder.parent_path().filename() == "targets"
                           ? std::nullopt
                           : recognise_toolkit(folder, host.sysroot)) {
      return toolkit;
    }
  }
  return std::nullopt;
}

} // namespace cudaenv::doctor
