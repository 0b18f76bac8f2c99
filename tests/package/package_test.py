"""Uses backsolve as a stranger would: installed, from its .deb or wheel, or fetched. Arguments: the build, cases."""
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(sys.argv[1])
CCACHE_DIR = subprocess.check_output(["ccache", "--get-config", "cache_dir"], text=True).strip()


class Outside(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = pathlib.Path(folder.name)

    def call(self, *command):
        # Python sets a locale, which ccache would otherwise take for a different build.
        done = subprocess.run(list(map(str, command)), cwd=self.work, text=True, capture_output=True,
                              env={**os.environ, "XDG_CACHE_HOME": str(self.work), "CCACHE_DIR": CCACHE_DIR,
                                   "CCACHE_BASEDIR": str(self.work), "CCACHE_SLOPPINESS": "locale"})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def configure_example(self, *options):
        shutil.copytree(ROOT / "examples/library", self.work / "example")
        self.call("cmake", "-S", "example", "-B", "build/release", "-G", "Ninja",
                  "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache", *options)

    def check_example(self):
        self.call("cmake", "--build", "build/release", "--target", "example", "--parallel", os.cpu_count())
        printed = self.call("build/release/example").stdout
        self.assertRegex(printed, r"^take\(2\)\n.* iff n % 4 [!=]= 0\nproved.*\n(.*\n)*stopped on request")


class Installed(Outside):
    def test_an_outside_project_finds_the_package(self):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        self.assertTrue((self.work / "prefix/share/zsh/site-functions/_backsolve").exists())
        self.configure_example(f"-DCMAKE_PREFIX_PATH={self.work}/prefix")
        self.check_example()

    def test_the_deb_holds_a_whole_program(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
        [package] = self.work.glob("*.deb")
        self.assertIn("libz3", self.call("dpkg-deb", "--field", package, "Depends").stdout)
        self.call("dpkg-deb", "--extract", package, "root")
        usr = self.work / "root/usr"
        program = usr / "bin/backsolve"
        self.assertRegex(self.call(program, "--version").stdout, r"LLVM 19(.|\n)*Z3 4")
        self.assertEqual(json.loads(self.call(program, "formula", "stones", "--json").stdout)["status"], "proved")
        self.assertIn("5,478", self.call(program, "count", "tictactoe", "--no-symmetry", "--engine", "search").stdout)

        self.assertIn(".SS formula", (usr / "share/man/man1/backsolve.1").read_text())
        self.assertIn("#compdef backsolve", (usr / "share/zsh/vendor-completions/_backsolve").read_text())
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _backsolve; echo "${COMPREPLY[@]}"'
        for words, wanted in [("for", "formula"), ("solve wyth", "wythoff"), ("table nim --wr", "--wrap"),
                              ("solve nim --engine sw", "sweep"), ("table nim --format c", "csv")]:
            done = self.call("bash", "-c", script, usr / "share/bash-completion/completions/backsolve", "backsolve",
                             *words.split())
            self.assertEqual(done.stdout.strip(), wanted)

        shutil.rmtree(usr / "lib/backsolve")
        self.assertIn("no LLVM", self.call(program, "--version").stdout)
        done = self.call(program, "count", "connect4", "w=4", "h=4", "--no-symmetry")
        self.assertIn("161,029", done.stdout)
        self.assertIn("slower", done.stderr)


class Fetched(Outside):
    @unittest.skipUnless((ROOT / ".git").exists(), "these sources are not a git repository")
    def test_an_outside_project_fetches_the_last_commit(self):
        self.configure_example(f"-DBACKSOLVE_GIT_URL={ROOT.as_uri()}", "-DCMAKE_UNITY_BUILD=ON",
                               "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", "-DCMAKE_BUILD_TYPE=Release",
                               "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG", "-DBACKSOLVE_WARNINGS_AS_ERRORS=ON")
        # With the flags and the real paths of the tests' own build, ccache has every layer.
        for fetched, usual in [("backsolve-src/src", "src"), ("backsolve-src/include", "include"),
                               ("backsolve-build/src", "build/release/src")]:
            folder = self.work / "build/release/_deps" / fetched
            folder.symlink_to(folder.rename(self.work / usual))
        self.check_example()


class Wheel(Outside):
    def test_the_wheel_works_in_a_fresh_environment(self):
        self.call("/usr/bin/python3", "-m", "venv", "--system-site-packages", "env")
        # With the flags of the tests' own build, ccache has every layer.
        self.call("env", f"CCACHE_BASEDIR={ROOT}", "CMAKE_ARGS=-DBACKSOLVE_WARNINGS_AS_ERRORS=ON",
                  "env/bin/pip", "wheel", "--no-deps", "--no-build-isolation", ROOT)
        self.call("env/bin/pip", "install", "--no-index", *self.work.glob("*.whl"))
        self.call("env/bin/python", ROOT / "tests/python/package_test.py")
        example = (ROOT / "docs/python.md").read_text().split("```")[1].removeprefix("python")
        self.assertIn("proved for all", self.call("env/bin/python", "-c", example).stdout)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
