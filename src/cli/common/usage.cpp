#include "cli/common/usage.hpp"

#include "util/terminal.hpp"

namespace cudaenv {
namespace {

Row bold_row(const Strings& titles) {
  Row row;
  std::ranges::for_each(titles, [&](const std::string& title) { row.push_back({title, Style::bold}); });
  return row;
}

Json sizes_as_json(const std::vector<InstallUse>& uses) {
  Json::Array items;
  for (const InstallUse& use : uses) {
    items.emplace_back(Json::Object{{"name", shown_name(use)},
                                    {"kind", key_of(use.install.receipt.kind)},
                                    {"root", use.install.folder},
                                    {"bytes", use.bytes},
                                    {"users", use.users},
                                    {"prunable", use.can_be_pruned()}});
  }
  return items;
}

std::string sizes_as_table(const std::vector<InstallUse>& uses, const Store& store) {
  std::vector<Row> rows{bold_row({"INSTALLED", "SIZE", "USED BY"})};
  std::uint64_t total = 0;
  const auto add = [&](const std::string& name, std::uint64_t bytes, Cell users) {
    rows.push_back({{name}, {human_size(bytes)}, std::move(users)});
    total += bytes;
  };
  for (const InstallUse& use : uses) {
    add(shown_name(use), use.bytes,
        use.users.empty() ? Cell{"nothing known", Style::warning} : Cell{join(use.users, ", ")});
  }
  for (const char* name : {"views", "cache", "kept"}) {
    if (!store.root.empty() && is_folder(store.root / name)) {
      add(std::string{name} + '/', disk_usage(store.root / name), {});
    }
  }
  rows.push_back(bold_row({"total", human_size(total)}));
  return format_table(rows);
}

Strings installs_of(const User& user, const std::vector<InstallUse>& uses) {
  Strings names;
  for (const InstallUse& use : uses) {
    if (contains(user.folders, use.install.folder)) {
      names.push_back(shown_name(use));
    }
  }
  return names;
}

} // namespace

std::string shown_name(const InstallUse& use) {
  return use.name.empty() ? use.install.folder.filename().string() : use.name;
}

void print_usage(const Context& context, bool sizes, bool projects, bool as_json) {
  const std::vector<User> users = find_users(context);
  const std::vector<InstallUse> uses = find_install_uses(context, users);
  Json::Array objects;
  std::vector<Row> rows{bold_row({"PROJECT", "PIN", "USES OF WHAT CUDAENV INSTALLED"})};
  for (const User& user : users) {
    if (user.kind == User::Kind::project) {
      const Strings names = installs_of(user, uses);
      objects.emplace_back(Json::Object{
          {"path", user.path}, {"pin", user.asks}, {"reachable", user.is_reachable}, {"uses", names}});
      rows.push_back({{describe(user)}, {user.asks}, {names.empty() ? "nothing" : join(names, ", ")}});
    }
  }
  Json::Object answer;
  Strings tables;
  if (sizes) {
    answer.emplace_back("installs", sizes_as_json(uses));
    tables.push_back(sizes_as_table(uses, context.store));
  }
  if (projects) {
    answer.emplace_back("projects", objects);
    tables.push_back(format_table(rows));
  }
  if (as_json) {
    print_json(answer);
  } else {
    print(join(tables, "\n"));
  }
}

} // namespace cudaenv
