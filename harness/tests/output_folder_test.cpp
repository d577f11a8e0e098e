#include <gmock/gmock.h>

#include <filesystem>

#include "harness/os/folder_lock.h"
#include "harness/os/log_file.h"
#include "harness/tests/support.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

// Starts with a passing report in r/.
class OutputFolder : public testing::Test, public test::Scratch {
 protected:
  void SetUp() override { ASSERT_EQ(sh(run + "--out r").status, 0); }

  std::string listing() const { return sh("ls -AiR r").out; }
  bool has_any_form() const {
    return has("r/report.json") || has("r/report.html") || has("r/report.md") || has("r/junit.xml");
  }
  void save_a_case() const {
    write("bad.txt", "3F800000 1234\n");
    ASSERT_EQ(sh("castcheck verify --from f32 --to f16 bad.txt --out r").status, 1);
  }
  // A right target that prints a line for every call.
  std::string noisy_run() const {
    write("noisy.py",
          "import sys, castcheck\n"
          "@castcheck.target('u8', 'u16')\n"
          "def widen(x):\n"
          "    print('called', file=sys.stderr, flush=True)\n"
          "    return x.astype('uint16')\n"
          "castcheck.serve()\n");
    return "castcheck run --level quick --from u8 --round rint --exec '" CASTCHECK_PYTHON
           " noisy.py' --out r ";
  }

  const std::string run = "castcheck run --from e2m1 --to f16 --round rint --level quick ";
};

TEST_F(OutputFolder, NoFailedCommandLeavesAnEarlierPass) {
  sh("cp -r r pass; echo '[' >bad.toml");
  for (const std::string words : {"run --out r --frobnicate",
                                  "run --frobnicate --out=r",
                                  "run --out r --seed",
                                  "run --plugin --out r",
                                  "run --known --out=r",
                                  "run --out r --out s",
                                  "rnu --out r",
                                  "--jobs 2 run --out r",
                                  "run --known bad.toml --out r",
                                  "verify --out r",
                                  "verify missing.txt --out r",
                                  "fuzz --frobnicate --out r",
                                  "replay bad.toml --out r",
                                  "replay missing --out r",
                                  "replay --out r",
                                  "merge --out r",
                                  "merge missing --out r",
                                  "report missing --out r",
                                  "report bad.toml --out r",
                                  "report pass --out r --frobnicate"}) {
    EXPECT_EQ(sh("rm -r r; cp -r pass r; castcheck " + words).status, 2) << words;
    EXPECT_FALSE(has_any_form()) << words;
    EXPECT_TRUE(has("r/previous/report.json")) << words;
  }
}

TEST_F(OutputFolder, RenderedFormsAloneAreRetiredToo) {
  EXPECT_EQ(sh("mv r pass; castcheck report pass --out r && castcheck merge no --out r").status, 2);
  EXPECT_FALSE(has_any_form());
  EXPECT_TRUE(has("r/previous/junit.xml"));
  EXPECT_EQ(sh("echo '{' >pass/report.json; castcheck report pass --out pass").status, 2);
  EXPECT_FALSE(has("pass/junit.xml"));
  EXPECT_EQ(read("pass/report.json"), "{\n");
}

TEST_F(OutputFolder, AReportThatCannotBeMovedIsRenamed) {
  EXPECT_THAT(sh("touch r/previous;" + run + "--out r").err, HasSubstr("into previous/"));
  EXPECT_FALSE(has_any_form());
  EXPECT_TRUE(has("r/report.json.old"));
}

TEST_F(OutputFolder, HelpOtherCommandsAndItsOwnReadersMoveNothing) {
  const std::string before = listing();
  for (const std::string command :
       {"castcheck run --out r --help", "castcheck run --frobnicate --out r -h",
        "castcheck diff r r --out r", "castcheck gen --frobnicate --out r",
        "castcheck merge r --out r", "castcheck merge r/report.json --out ./r/",
        "castcheck merge r --out r --frobnicate", "castcheck report r --out r --frobnicate",
        "castcheck mrege r --out r", "cd r; castcheck run --out ''"}) {
    EXPECT_THAT(sh(command).err, Not(HasSubstr("not found")));
    EXPECT_EQ(listing(), before) << command;
  }
  EXPECT_EQ(sh("castcheck report r --out r && castcheck report r/report.json --out r").status, 0);
  EXPECT_FALSE(has("r/previous"));
  EXPECT_EQ(sh("castcheck run --level slow --out new").status, 2);
  EXPECT_FALSE(has("new"));
}

TEST_F(OutputFolder, ItsOwnCasesOutliveAFailedReplay) {
  save_a_case();
  const std::string replay = "castcheck replay r/cases --out r ";
  EXPECT_EQ(sh(replay + "--frobnicate;" + replay + "--plugin ./missing.so").status, 2);
  EXPECT_FALSE(has_any_form());
  EXPECT_EQ(sh(replay).status, 0);
  EXPECT_EQ(sh("ls r/cases; ls r/previous/cases | wc -l").out, "1\n");
}

TEST_F(OutputFolder, AnInputInPreviousIsKept) {
  save_a_case();
  EXPECT_EQ(sh(run + "--out r; castcheck replay r/previous/cases --out r").status, 0);
  EXPECT_EQ(sh("castcheck report r/previous --out r").status, 1);
  EXPECT_EQ(sh("ls r/previous/cases | wc -l").out, "1\n");
  EXPECT_TRUE(has("r/previous-2/report.json"));
}

TEST_F(OutputFolder, EveryWriterRespectsTheLock) {
  sh("cp -r r pass");
  const FolderLock lock(path("r"));
  const std::string before = listing();
  // Together, since each waits two seconds for the lock.
  const test::Outcome outcome = sh(
      "for words in run 'run --frobnicate' 'verify x' fuzz 'replay x' 'merge pass' 'report pass' "
      "gen; do castcheck $words --out r 2>&1 & done | grep -c 'another run is writing' & "
      "castcheck report r; wait");
  EXPECT_EQ(outcome.out, "8\n");
  EXPECT_THAT(outcome.err, HasSubstr("another run is writing"));
  EXPECT_EQ(listing(), before);
}

TEST_F(OutputFolder, ALockedJournalCountsAndALeftLockFileDoesNot) {
  EXPECT_EQ(sh("touch r/.castcheck-lock;" + run + "--out r").status, 0);
  EXPECT_FALSE(has("r/.castcheck-lock"));
  const LogFile journal(path("r/journal.jsonl"));
  const std::string before = listing();
  EXPECT_THAT(sh("castcheck verify x --out r").err, HasSubstr("another run is writing"));
  EXPECT_EQ(listing(), before);
}

TEST_F(OutputFolder, FilesOfABatchTakeTheirNamesWhenItIsCommitted) {
  {
    OutputBatch batch;
    for (int i = 0; i < 40; ++i) write("r/" + std::to_string(i), "kept");
    {
      OutputBatch inner;
      write("r/inner", "at once");
      inner.commit();
    }
    EXPECT_EQ(read("r/inner"), "at once");
    EXPECT_FALSE(has("r/0"));
    batch.commit();
    write("r/39", "dropped");
  }
  EXPECT_EQ(read("r/39"), "kept");
  EXPECT_THAT(listing(), Not(HasSubstr("partial")));
  EXPECT_EQ(sh("ulimit -n 40; castcheck gen --from e2m1 --round rint --out v").status, 0);
  EXPECT_EQ(sh("cp v/expected/* v/results; castcheck verify v").status, 0);
}

// Replaces the calls that sync with ones that fail, as a failing disk would.
TEST_F(OutputFolder, AFileThatCannotBeSyncedGetsNoName) {
  write("disk.c",
        "#include <errno.h>\n"
        "int fsync(int file) { errno = EIO; return -1; }\n"
        "int syncfs(int file) { errno = EIO; return -1; }\n");
  ASSERT_EQ(sh("cc -shared -fPIC disk.c -o disk.so").status, 0);
  const std::string failing =
      "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=./disk.so ";
  EXPECT_THAT(sh(failing + run + "--out r").err, HasSubstr("Input/output error"));
  EXPECT_FALSE(has_any_form());
  EXPECT_EQ(sh(failing + "castcheck gen --from e2m1 --round rint --out v").status, 2);
  EXPECT_EQ(sh("find v -type f").out, "");
}

TEST_F(OutputFolder, ACostlyReportIsRefusedUnparsed) {
  write("huge.json", "");
  std::filesystem::resize_file(path("huge.json"), std::uintmax_t{1} << 36);
  EXPECT_THAT(sh("castcheck report huge.json").err, HasSubstr("over the limit of 1,073,741,824"));
  EXPECT_THAT(sh("head -c 120000001 /dev/zero | tr '\\0' , | castcheck diff /dev/stdin r").err,
              HasSubstr("over the limit of 120,000,000 JSON values"));
  std::string wide = "{";
  for (int i = 0; i < 201; ++i) wide += '"' + std::to_string(i) + "\":0,";
  write("wide.json", wide);
  EXPECT_THAT(sh("castcheck merge wide.json --out m").err, HasSubstr("limit of 200 fields"));
}

TEST_F(OutputFolder, ClosedOrFullStreamsDoNoHarm) {
  const std::string noisy = noisy_run();
  for (const std::string streams : {"2>&-", "<&- >&- 2>&-", "2>/dev/full"}) {
    EXPECT_EQ(sh(noisy + streams).status, 0) << streams;
    EXPECT_EQ(sh(noisy + "--resume " + streams).status, 0) << streams;  // which prints a note
    EXPECT_EQ(sh("grep -vc '^{' r/journal.jsonl").out, "0\n") << streams;
  }
  EXPECT_THAT(sh(noisy).err, HasSubstr("called\n"));
}

TEST_F(OutputFolder, ABrokenPipeOnStandardErrorDoesNoHarm) {
  const std::string broken = "mkfifo -m 600 p; exec 3<>p 4>p 3<&-; rm p;" + noisy_run();
  EXPECT_EQ(sh(broken + "2>&4").status, 0);
  EXPECT_EQ(sh(broken + "--resume 2>&4").status, 0);
  EXPECT_EQ(sh(broken + "--frobnicate 2>&4").status, 2);
}

TEST_F(OutputFolder, AnIgnoredOrBlockedSigchldDoesNoHarm) {
  for (const std::string parent : {"env --ignore-signal=CHLD ", "env --block-signal=CHLD "}) {
    EXPECT_EQ(sh(parent + noisy_run()).status, 0) << parent;
    EXPECT_THAT(sh(parent + "castcheck run --exec 'exit 7' --timeout 5").err,
                HasSubstr("exited with status 7"));
  }
}

TEST(ActionsExample, ReadsNothingThatAForkLacks) {
  const std::string text = read_file(CASTCHECK_SOURCE_DIR "/examples/ci/castcheck.yml", 1 << 20);
  EXPECT_THAT(text, Not(testing::ContainsRegex("(vars|secrets)[.[]")));
}

}  // namespace
}  // namespace castcheck
