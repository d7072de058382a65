"""A seeded random walk over two hosts that share a home, with three hooked shells: random_walk.py SEED STEPS.

After each step, the nvcc and the libraries that really run must be those that `cudaenv current` names, unless the
command failed. tests/shell/random-walk.bats prepares the sandbox: the trees in $T/stock, the mirror, and `what-runs`,
which finds a decoy for anything that the selection does not provide.
"""

import collections
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

TOP, SYS, ROOT = (Path(os.environ[name]) for name in ("T", "SYS", "ROOT"))

# Each place of a host, with the trees that can be there, oldest first.
PLACES = {
    "usr/local/cuda-11.8": ["cuda-11.8.89"],
    "usr/local/cuda-12.4": ["cuda-12.4.99", "cuda-12.4.127"],
    "opt/cuda": ["cuda-12.1.105", "cuda-12.6.77"],
    "opt/cudnn": ["cudnn-9.2.0-12", "cudnn-9.3.0-12"],
    "opt/cudnn-old": ["cudnn-8.9.7-12", "cudnn-8.6.0-11"],
    "opt/nccl": ["nccl-2.21.5", "nccl-2.25.1"],
}
BUILDS = {
    "12.1": "12.1.105",
    "11.8": "11.8.89",
    "12.4": "12.4.",
    "11.8.0": "11.8.89",
    "12.1.1": "12.1.105",
    "12.4.0": "12.4.99",
    "12.4.1": "12.4.127",
    "12.6": "12.6.77",
}
PINS = [
    "11.8",
    "12",
    "12.4",
    "12.4\ncudnn 9",
    "12\ncudnn 8",
    "12.4\ncudnn none",
    "12\nnccl 2",
    "latest",
]
LOSSES = [
    "bin/nvcc",
    "lib*/libcudart*",
    "lib*/lib*.so.[0-9]",
    "lib*/lib*.so.*.*.*",
    "include/*",
    "*",
]


def cudaenv(*words, cwd=None):
    return subprocess.run(
        ["cudaenv", *words],
        cwd=cwd,
        text=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )


def parse(report):
    """What `what-runs` printed: the real file of nvcc and of each soname, and nvcc's own word for its build."""
    return dict(line.split(" ", 1) for line in report.splitlines())


def numbers(version):
    return [int(part) for part in version.split(".")]


def delete(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class Shell:
    def __init__(self, host):
        self.host = host
        self.last_report = None  # what ran there, unless the files have changed since
        with open(TOP / "shells.log", "a") as log:
            self.bash = subprocess.Popen(
                ["bash"],
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.run('eval "$(cudaenv init bash)"')

    def run(self, line):
        self.bash.stdin.write(f"{{ {line}; }} </dev/null; echo END\n")
        self.bash.stdin.flush()
        lines = []
        while (text := self.bash.stdout.readline()) != "END\n":
            assert text, "the shell has ended"
            lines.append(text)
        return "".join(lines)


class Walk:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counts = collections.Counter()
        self.history = collections.deque(maxlen=12)
        self.projects = []
        for number, pin in enumerate(PINS):
            project = TOP / "work" / f"project{number}"
            project.mkdir()
            (project / ".cudaversion").write_text(pin + "\n")
            self.projects.append(project)
        for place, trees in PLACES.items():
            self.put(place, trees[0])
        shutil.copytree(SYS, TOP / "other-host", symlinks=True)
        self.host = 0
        cudaenv("scan")
        self.shells = [Shell(0), Shell(0), Shell(1)]

    def put(self, place, tree):
        delete(SYS / place)
        shutil.copytree(TOP / "stock" / tree, SYS / place, symlinks=True)

    def go_to(self, host):
        """The hosts have different files at the same paths."""
        if host != self.host:
            SYS.rename(TOP / "parked")
            (TOP / "other-host").rename(SYS)
            (TOP / "parked").rename(TOP / "other-host")
            self.host = host

    def files_changed(self, everywhere=False):
        for shell in self.shells:
            if everywhere or shell.host == self.host:
                shell.last_report = None

    # The steps. Each returns what it did.

    def switch(self, shell):
        spec = self.random.choice(
            ["11.8", "12", "12.4", "12.4 --cudnn none", "12.4 --with nccl"]
        )
        folder = self.random.choice(self.projects)
        line = self.random.choice(
            [f"cd {folder}"] * 4 + [f"cudaenv use {spec}"] + ["cudaenv use --unset"] * 2
        )
        shell.run(line)
        return line

    def install(self, _):
        self.files_changed(everywhere=True)
        words = self.random.choice([["12.4.1"], ["12.4.1", "--cudnn", "9.1"]])
        cudaenv("install", *words, "--yes")
        return words

    def uninstall(self, _):
        self.files_changed(everywhere=True)
        names = [name for name, root in self.entries() if root.is_relative_to(ROOT)]
        name = self.random.choice(names or ["nothing"])
        cudaenv("uninstall", name, "--yes")
        return name

    def remove(self, _):
        name = self.random.choice([name for name, _ in self.entries()] or ["nothing"])
        cudaenv("remove", name)
        return name

    def reinstall(self, _):
        """As the package manager would, and then the user says so."""
        self.files_changed()
        place = self.random.choice(list(PLACES))
        self.put(place, self.random.choice(PLACES[place]))
        cudaenv("add", str(SYS / place))
        cudaenv("scan")
        return place

    def upgrade(self, _):
        """In place, and behind cudaenv's back."""
        project = self.random.choice(self.projects)
        roots = [Path(entry["root"]) for entry in self.selected(project).values()]
        places = [place for place in PLACES if SYS / place in roots]
        if not places:
            return "nothing"
        self.files_changed()
        place = self.random.choice(places)
        self.put(place, self.random.choice(PLACES[place]))
        self.check_job(project)
        return place

    def damage(self, _):
        """Whatever a project has selected must stay selected, unless that is said, or a search turns up a newer one."""
        project = self.random.choice(self.projects)
        before = self.selected(project)
        if not before:
            return "nothing"
        self.files_changed(everywhere=True)
        kind = self.random.choice(sorted(before))
        pattern = self.random.choice(LOSSES)
        damaged = before[kind]
        for path in sorted(Path(damaged["root"]).glob(pattern)):
            delete(path)
        result = cudaenv("current", "--json", cwd=project)
        if result.returncode == 0 and "warning" not in result.stderr:
            after = self.selected(project).get(kind)
            is_twin = (
                pattern == "*" and after and after["version"] == damaged["version"]
            )  # as on a host without it
            is_newer = after and numbers(after["version"]) > numbers(damaged["version"])
            assert (
                is_twin or is_newer or (after and after["root"] == damaged["root"])
            ), (pattern, damaged, after)
        self.check_job(project)
        return f"{damaged['root']}/{pattern}"

    def damage_view(self, shell):
        view = Path(shell.run('echo "${CUDA_HOME-}"').strip())
        if not view.is_relative_to(ROOT / "views"):
            return "nothing"
        self.files_changed(everywhere=True)
        pattern = self.random.choice([*LOSSES, "."])
        for path in [view] if pattern == "." else sorted(view.glob(pattern)):
            delete(path)
        return f"{view}/{pattern}"

    def entries(self):
        listed = json.loads(cudaenv("list", "--json").stdout)
        return [
            (entry["name"], Path(entry["root"]))
            for entry in listed["toolkits"] + listed["components"]
        ]

    def selected(self, project):
        current = json.loads(cudaenv("current", "--json", cwd=project).stdout or "{}")
        if not current:
            return {}
        return {
            entry.get("kind", "cuda"): entry
            for entry in [current["cuda"], *current["components"]]
        }

    # The checks.

    def compare(self, current, runs, said):
        """A toolkit may be registered without nvcc or without the runtime, if that is said."""
        toolkit = current["cuda"]
        root, build = Path(toolkit["root"]), BUILDS[toolkit["version"]]
        if toolkit["compiler"] or "nvcc is another toolkit's" not in said:
            assert (
                Path(runs["nvcc"]).is_relative_to(root) and f"V{build}" in runs["says"]
            ), (toolkit, runs)
        runtime = Path(
            runs["libcudart.so.11.0" if build.startswith("11") else "libcudart.so.12"]
        )
        if "has no libcudart" not in said:
            assert runtime.is_relative_to(root) and f".so.{build}" in runtime.name, (
                toolkit,
                runs,
            )
        named = {
            f"lib{entry['kind']}.so.{entry['version'].split('.')[0]}": entry
            for entry in current["components"]
        }
        for soname in ["libcudnn.so.8", "libcudnn.so.9", "libnccl.so.2"]:
            file, entry = Path(runs[soname]), named.get(soname)
            if entry:
                assert file.is_relative_to(entry["root"]) and file.name.endswith(
                    entry["version"]
                ), (entry, runs)
            else:
                assert file.is_relative_to(TOP / "decoys"), (current, runs)
        self.counts["compared"] += 1

    def check_job(self, project):
        job = cudaenv("exec", "what-runs", cwd=project)
        if job.returncode != 0:
            assert job.returncode == 1 and "hint:" in job.stderr, job
            self.counts["refused"] += 1
            return
        current = json.loads(cudaenv("current", "--json", cwd=project).stdout)
        self.compare(current, parse(job.stdout), job.stderr)

    def check_shell(self, shell):
        prompt = shell.run('__cudaenv_check prompt; echo "${CUDAENV_PROMPT-}"').strip()
        report = shell.last_report = shell.run("what-runs")
        if not prompt:
            return
        # Not through the hook's function, which would look for changes again.
        current = shell.run(f"command cudaenv current --json 2>{TOP}/said")
        said = (TOP / "said").read_text()
        if current and not prompt.endswith("?"):
            self.compare(json.loads(current), parse(report), said)
        else:
            assert current or "hint:" in said, said
            self.counts["refused"] += 1

    def check_bystander(self, shell):
        """A build that is running has no prompt at which things could be put right."""
        if shell.last_report:
            self.go_to(shell.host)
            report = shell.run("what-runs")
            assert report == shell.last_report, (shell.last_report, report)
            self.counts["undisturbed"] += 1

    def take_step(self):
        weights = {
            "switch": 12,
            "reinstall": 9,
            "upgrade": 2,
            "damage": 1,
            "damage_view": 2,
        }
        weights |= {"install": 1, "uninstall": 1, "remove": 1}
        (step,) = self.random.choices(list(weights), list(weights.values()))
        shell = self.random.choice(self.shells)
        self.go_to(shell.host)
        self.history.append(
            f"host {shell.host}, shell {self.shells.index(shell)}: {step}"
        )
        self.history[-1] += f" {getattr(self, step)(shell)}"
        self.counts[step] += 1
        self.check_shell(shell)
        self.check_job(self.random.choice(self.projects))
        self.check_bystander(
            self.random.choice([other for other in self.shells if other is not shell])
        )


def main():
    seed, steps = map(int, sys.argv[1:])
    walk = Walk(seed)
    for number in range(steps):
        try:
            walk.take_step()
        except Exception:
            print(
                f"seed {seed} failed at step {number + 1}, after:",
                *walk.history,
                sep="\n  ",
            )
            raise
    print(
        f"seed {seed}, {steps} steps:",
        ", ".join(f"{count} {name}" for name, count in sorted(walk.counts.items())),
    )
    assert (
        walk.counts["compared"] > walk.counts["refused"] > 0
    ), "the walk must mostly find something to compare"


if __name__ == "__main__":
    main()
