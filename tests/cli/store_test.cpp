// Stores under crashes and misuse, through the built program.
#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <random>

#include "cli/stores.hpp"
#include "support/paths.hpp"

namespace backsolve::test {
namespace {

using testing::HasSubstr;

// An unbroken run of a job, made once.
struct Unbroken {
  Scratch store;
  double seconds = 0;
  std::string solved;
  std::string answered;
};

class StoreTest : public testing::TestWithParam<StoredJob> {
 protected:
  const Unbroken& unbroken() const {
    static std::map<std::string, Unbroken> runs;
    const auto [entry, is_new] = runs.try_emplace(job.engine);
    Unbroken& run = entry->second;
    if (is_new) {
      const auto began = std::chrono::steady_clock::now();
      run.solved = answer_of(run_command(job.command(job.solve, run.store.path())));
      run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
      run.answered = answer_of(run_command(job.command(job.question, "")));
    }
    return run;
  }

  void copy_finished_store() const {
    std::filesystem::remove_all(store);
    std::filesystem::copy(unbroken().store.path(), store, std::filesystem::copy_options::recursive);
  }

  // With the lock held by another process, a job that needs to write fails.
  Words locked() const { return {"flock", store + "/backsolve.lock"}; }
  Ran solve(const Words& wrapper = {}) const { return run_command(wrapper + job.command(job.solve, store)); }
  Ran ask(const Words& wrapper = {}) const { return run_command(wrapper + job.command(job.question, store)); }
  Ran verify() const { return run_program({"store", "verify", store}); }

  void expect_refusal(const Words& command, const std::string& reason) const {
    const Files before = files_in(store);
    const Ran ran = run_command(command);
    EXPECT_EQ(ran.code, 2) << ran.err;
    EXPECT_THAT(ran.err, HasSubstr(reason));
    EXPECT_TRUE(files_in(store) == before);
  }

  const StoredJob job = GetParam();
  const Scratch scratch;
  const std::string store = scratch.path() + "/store";
};

TEST_P(StoreTest, AnswersWithoutWriting) {
  ASSERT_THAT(unbroken().solved, HasSubstr("\"winner\""));
  EXPECT_EQ(unbroken().solved, answer_of(run_command(job.command(job.solve, ""))));
  copy_finished_store();
  EXPECT_EQ(answer_of(solve(locked())), unbroken().solved);
  EXPECT_EQ(answer_of(ask(locked())), unbroken().answered);
  EXPECT_THAT(verify().out, testing::StartsWith("whole"));
  EXPECT_THAT(run_program({"store", "info", store, "--json"}).out, HasSubstr("\"engine\":\"" + job.engine));
}

TEST_P(StoreTest, ResumesAfterFiftyKills) {
  std::mt19937 random(1);
  double span = unbroken().seconds;  // follows the machine's load, so that most kills fall among the writes
  int kills = 0;
  int kills_midway = 0;
  for (int round = 0; kills < 50 && round < 300; ++round) {
    const Files before = finished_files_in(store);
    const double moment = span * static_cast<double>(300 + random() % 700) / 1000;
    const Ran ran = solve(split_words("timeout --foreground --preserve-status -s KILL " + std::to_string(moment)));
    if (ran.code == 128 + SIGKILL) {
      const bool has_written = finished_files_in(store) != before;
      kills_midway += has_written;
      span *= has_written ? 0.95 : 1.1;
      if (++kills < 50) continue;
    }
    if (before.empty()) span *= 0.7;
    ASSERT_EQ(answer_of(ran.code == 128 + SIGKILL ? solve() : ran), unbroken().solved) << "after " << kills << " kills";
    ASSERT_EQ(answer_of(ask(locked())), unbroken().answered);
    ASSERT_EQ(verify().code, 0);
    std::filesystem::remove_all(store);
  }
  EXPECT_EQ(kills, 50);
  EXPECT_GT(kills_midway, 5);
}

TEST_P(StoreTest, NoticesAFlippedByteOrACutFile) {
  std::mt19937 random(2);
  const Files files = finished_files_in(unbroken().store.path());
  for (int round = 0; round < 8; ++round) {
    copy_finished_store();
    auto [name, bytes] = *std::next(files.begin(), static_cast<long>(random() % files.size()));
    const std::size_t place = random() % bytes.size();
    bytes[place] ^= 4;
    scratch.write("store/" + name, round % 2 == 0 ? bytes : bytes.substr(0, place));
    const Ran verified = verify();
    EXPECT_EQ(verified.code, 4);
    EXPECT_THAT(verified.out, HasSubstr(name));
    // A question need not read the damaged part.
    const Ran ran = ask();
    EXPECT_THAT(answer_of(ran), testing::AnyOf(unbroken().answered, AllOf(HasSubstr("exit 4"), HasSubstr(name))));
  }
  for (const auto& [name, bytes] : files) scratch.write("store/" + name, bytes.substr(1));
  EXPECT_THAT(answer_of(ask()), AllOf(HasSubstr("exit 4"), HasSubstr("is damaged")));
}

TEST_P(StoreTest, SurvivesAFullDisk) {
  std::size_t size = 0;
  for (const auto& [name, bytes] : files_in(unbroken().store.path())) size += bytes.size();
  // The small disk lasts only as long as its namespace, so what the job left is copied out of it.
  const std::string script = R"(mount -t tmpfs -o "size=$1" none "$0" || exit 77
                                shift; "$@"; code=$?; cp -a "$0" "$0.left"; exit $code)";
  std::filesystem::create_directory(store);
  const Ran ran =
      solve(split_words("unshare --map-root-user --mount sh -c", {script, store, std::to_string(size / 2)}));
  if (!std::filesystem::exists(store + ".left")) GTEST_SKIP() << "no right to mount a small disk: " << ran.err;
  EXPECT_EQ(ran.code, 4);
  EXPECT_THAT(ran.err, HasSubstr("No space left"));
  std::filesystem::rename(store + ".left", store);
  EXPECT_EQ(verify().code, 0);
  EXPECT_EQ(answer_of(solve()), unbroken().solved);
  EXPECT_EQ(answer_of(ask(locked())), unbroken().answered);
}

TEST_P(StoreTest, RefusesOtherRulesAndANewerFormat) {
  copy_finished_store();
  const std::string rules = run_program({"store", "info", store, "--rules"}).out;
  Words command = job.command(job.solve, store);
  command[2] = scratch.write("other.game", rules + "const unused = 1\n");
  expect_refusal(command, "was made from other rules");

  std::string manifest = files_in(store).at("backsolve.manifest");
  scratch.write("store/backsolve.manifest", manifest.replace(manifest.find("format 1"), 8, "format 2"));
  expect_refusal(job.command(job.solve, store), "newer than the format 1");
  expect_refusal({program_path(), "store", "verify", store}, "newer than the format 1");
}

TEST_P(StoreTest, RefusesASecondWriterAndAForeignDirectory) {
  std::filesystem::create_directory(store);
  scratch.write("store/backsolve.lock", "");
  expect_refusal(locked() + job.command(job.solve, store), "another job is writing");
  std::filesystem::remove(store + "/backsolve.lock");
  scratch.write("store/thesis.tex", "years of work");
  expect_refusal(job.command(job.solve, store), "is not a store: it holds `thesis.tex`");
  expect_refusal({program_path(), "store", "info", store}, "is not a store");
}

INSTANTIATE_TEST_SUITE_P(Engines, StoreTest, testing::ValuesIn(stored_jobs()), testing::PrintToStringParamName());

TEST(Store, RefusesOtherParameters) {
  const Scratch store;
  ASSERT_EQ(run_program(split_words("count connect4 w=2 h=2 --store", {store.path()})).code, 0);
  const Ran ran = run_program(split_words("count connect4 w=2 h=3 --store", {store.path()}));
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("the store has w=2 h=2"), HasSubstr("this job has w=2 h=3")));
}

TEST(Store, TellsListsOfOtherLengthsApart) {
  const Scratch scratch;
  const std::string rules = scratch.write(
      "rows.game",
      "state rows: (0..7)[][]\nmove take(r in 0..2, k in 1..3) { for i in 0..<len(rows[r]) { rows[r][i] -= k } }");
  for (const char* engine : {"search", "sweep"}) {
    for (const auto& [rows, value] :
         {std::pair("rows=[[1],[2,3],[4]]", "value 3"), {"rows=[[1,2],[3],[4]]", "value 2"}}) {
      const Words options{"--value", "grundy", "--engine", engine, "--store", scratch.path() + "/store"};
      EXPECT_THAT(run_program(Words{"solve", rules, rows} + options).out, HasSubstr(value)) << engine;
    }
  }
}

TEST(Store, PlaysFromATable) {
  const Scratch store;
  ASSERT_EQ(run_program(split_words("solve tictactoe --value remoteness --store", {store.path()})).code, 0);
  const Words play = Words{program_path(), "play", "tictactoe"};
  const RunOptions careless{.input = "0\n1\n3\n"};
  const Ran ran =
      run_command(Words{"flock", store.path() + "/backsolve.lock"} + play + Words{"--store", store.path()}, careless);
  EXPECT_THAT(ran.out, HasSubstr("O wins")) << ran.err;
  EXPECT_EQ(ran.out, run_command(play, careless).out);
}

// These stores were written by the first release, and are never to be made afresh.
TEST(Store, OpensFormatOne) {
  for (const auto& [name, question] :
       {std::pair("board", "board=X...O..X. turn=O --value remoteness --line --engine search"),
        {"lists", "rows=[5] --value grundy --engine search"},
        {"runs", "w=4 h=3 --value remoteness --line --engine search"},
        {"sweep", "x=6 y=8 z=9 --line --engine sweep"}}) {
    const Scratch scratch;
    const std::string store = scratch.path() + "/store";
    std::filesystem::copy(source_path("tests/cli/format1/") + name, store, std::filesystem::copy_options::recursive);
    EXPECT_EQ(run_program({"store", "verify", store}).code, 0) << name;
    const std::string rules = scratch.write("rules.game", run_program({"store", "info", store, "--rules"}).out);
    Words solve = Words{program_path(), "solve", rules, "--json"} + split_words(question);
    const Ran stored = run_command(Words{"flock", store + "/backsolve.lock"} + solve + Words{"--store", store});
    solve.back() = "interpreter";
    const std::string expected = run_command(solve).out;
    EXPECT_THAT(stored.out, testing::StartsWith(expected.substr(0, expected.find("\"method\"")) + "\"method\""))
        << stored.err;
  }
}

}  // namespace
}  // namespace backsolve::test
