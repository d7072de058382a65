#include "project/environment_command.hpp"

namespace cudaenv {
namespace {

using OptionKind = ProjectOption::Kind;

/// The words that ask for the option, with a space before them. A lock may not say which extra it is.
std::string asking_for(const ProjectOption& option, const char* extra_flag, const char* group_flag) {
  if (option.kind == OptionKind::extra && option.name.empty()) {
    return " --all-extras";
  }
  if (option.kind != OptionKind::extra && option.kind != OptionKind::group) {
    return "";
  }
  return ' ' + shell_word((option.kind == OptionKind::extra ? extra_flag : group_flag) + ('=' + option.name));
}

std::string pip_arguments(const ProjectFile& file, const ProjectOption& option) {
  if (file.format != ProjectFormat::pyproject) {
    const bool is_in_folder = file.path.parent_path().filename() == "requirements";
    return "-r " + shell_word((is_in_folder ? "requirements/" : "") + file.path.filename().native());
  }
  if (option.kind == OptionKind::extra) {
    return "-e " + shell_word(".[" + option.name + "]");
  }
  return "-e ." + asking_for(option, "", "--group");
}

std::string pixi_arguments(const ProjectOption& option) {
  if (option.kind == OptionKind::environment) {
    return ' ' + shell_word("--environment=" + option.name);
  }
  return option ? " --all" : "";
}

std::string command_for(const ProjectFile& file, const ProjectOption& option, const std::string& package) {
  const auto adding = [&](const std::string& command) {
    return package.empty() ? "" : command + ' ' + package + " && ";
  };
  const std::string also = package.empty() ? "" : ' ' + package;
  switch (file.tool) {
  case ProjectFile::Tool::uv:
    if (file.format == ProjectFormat::pylock) {
      return "uv venv && uv pip sync " + shell_word(file.path.filename().native()) +
             asking_for(option, "--extra", "--group") + (package.empty() ? "" : " && uv pip install" + also);
    }
    return adding("uv add") + "uv sync" + asking_for(option, "--extra", "--group");
  case ProjectFile::Tool::poetry:
    return adding("poetry add") + "poetry install" + asking_for(option, "--extras", "--with");
  case ProjectFile::Tool::pixi:
    return adding("pixi add --pypi") + "pixi install" + pixi_arguments(option);
  case ProjectFile::Tool::pip:
    return "python3 -m venv .venv && .venv/bin/pip install " + pip_arguments(file, option) + also;
  case ProjectFile::Tool::conda: // its environment lies elsewhere, and has to be activated too
  case ProjectFile::Tool::none:
    break;
  }
  return "";
}

} // namespace

std::string environment_command(std::vector<const ProjectFile*> files, const Path& decider,
                                const ProjectOption& option, const std::string& package) {
  std::erase_if(files, [](const ProjectFile* file) { return file->tool == ProjectFile::Tool::none; });
  std::ranges::stable_sort(files, {}, [&](const ProjectFile* file) {
    return std::tuple{file->path != decider, file->is_optional, file->format};
  });
  return files.empty() ? "" : command_for(*files.front(), option, package);
}

} // namespace cudaenv
