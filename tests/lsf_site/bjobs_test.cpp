#include "lsf_site/lsf_user.h"

namespace gpuq::test {
namespace {

// Job 1 has failed, 2 is done, 3 runs on two cards, 4 is a held array from sbatch, and 5 waits for job 3.
class BusyQueue : public testing::Test {
 protected:
  void SetUp() override {
    lab.out(R"sh(
      bsub -J failure -o /dev/null 'exit 3'; bsub -J success -P p53 -o /dev/null true
      gpuq wait 1 || gpuq wait 2
      bsub -J fep/run/lambda3 -q gpu -n 2 -R 'rusage[gpu=1:mem=6144]' -W 1:30 -oo out.%J ./stay.sh
      sbatch -H -J scan --array=2-4 -o scan.%a stay.sh
      sbatch -J after -d afterok:3 stay.sh
    )sh");
    lab.await_states("1 2 3", "EXIT DONE RUN");
  }

  std::string ids(const std::string& options) const {
    return lab.out("bjobs -noheader -o \"id jobindex delimiter='.'\" " + options + " | xargs");
  }

  LsfUser lab;
};

TEST_F(BusyQueue, BjobsHasLsfsLayouts) {
  EXPECT_EQ(lab.out("bjobs 3 | cut -c1-8,17-33,58-68"),
            "JOBID   STAT  QUEUE      JOB_NAME   \n3       RUN   gpu        *n/lambda3 \n" +
                std::string(25, ' ') + '\n');
  EXPECT_EQ(lab.out("bjobs 3 | tail -1"), std::string(45, ' ') + os::host_name().substr(0, 11) + '\n');
  EXPECT_EQ(lab.seen("bjobs -aw"),
            "JOBID USER STAT QUEUE FROM_HOST EXEC_HOST JOB_NAME SUBMIT_TIME\n"
            "3 ann RUN gpu n1 n1:n1 fep/run/lambda3 TIME\n"
            "4 ann PSUSP normal n1 - scan[2] TIME\n"
            "4 ann PSUSP normal n1 - scan[3] TIME\n"
            "4 ann PSUSP normal n1 - scan[4] TIME\n"
            "5 ann PEND normal n1 - after TIME\n"
            "1 ann EXIT normal n1 n1 failure TIME\n"
            "2 ann DONE normal n1 n1 success TIME\n");
  EXPECT_THAT(lab.seen("bjobs -p 5"),
              HasSubstr("after TIME\n Job dependency condition not satisfied;\n It waits for job 3"));
  EXPECT_EQ(lab.seen("bjobs -A -w -noheader"), "4 scan[2-4] ann 3 0 0 0 0 0 0 3\n");
  EXPECT_EQ(lab.seen("bjobs -sum -noheader"), "2 0 0 0 1 0 3\n");
  EXPECT_EQ(lab.out("bjobs -W 2 5 | awk '{print NF, $9}'"), "15 PROJ_NAME\n15 p53\n15 default\n");
}

TEST_F(BusyQueue, BjobsSelects) {
  for (const auto& [options, expected] : std::vector<std::pair<std::string, std::string>>{
           {"", "3.0 4.2 4.3 4.4 5.0"},
           {"0 -uall", "3.0 4.2 4.3 4.4 5.0"},
           {"-r", "3.0"},
           {"-s", "4.2 4.3 4.4"},
           {"-d", "1.0 2.0"},
           {"-rd", "3.0 1.0 2.0"},
           {"-q gpu", "3.0"},
           {"-m $HOST.example", "3.0"},
           {"-u someone-else", ""},
           {"-a -P p53", "2.0"},
           {"-a -J '*a*'", "3.0 4.2 4.3 4.4 5.0 1.0"},
           {"-J 'scan[3-9]'", "4.3 4.4"},
           {"1,'4[2,4]' 5", "1.0 4.2 4.4 5.0"},
           {"$'3\\r'", "3.0"},
           {"–J “after”", "5.0"},
       })
    EXPECT_EQ(ids(options), expected + '\n') << options;
}

TEST_F(BusyQueue, BjobsPrintsChosenFields) {
  EXPECT_EQ(lab.out("bjobs -o \"ID:4 stat:-6 name:6 exit_code delimiter='|'\" 1 3"),
            "JOBI|  STAT|JOB_NA|EXIT_CODE\n1   |  EXIT|*ilure|3\n3   |   RUN|*mbda3|-\n");
  EXPECT_EQ(lab.seen("bjobs -noheader -o 'gpu_alloc slots rtlimit eresreq output_file' 3 4[3]"),
            "n1:0,1 2 90.0 rusage[gpu=1:mem=6144] /lab/out.3\n- - - - /lab/scan.3\n");
  EXPECT_EQ(lab.out("LSB_BJOBS_FORMAT='id stat' bjobs 2"), "JOBID STAT\n2 DONE\n");
  EXPECT_EQ(lab.shell("bjobs -json -o 'stat exit_code' 2 9").out, R"({
  "COMMAND":"bjobs",
  "JOBS":2,
  "RECORDS":[
    {
      "STAT":"DONE",
      "EXIT_CODE":""
    },
    {
      "JOBID":"9",
      "ERROR":"Job <9> is not found"
    }
  ]
}
)");
  EXPECT_EQ(
      lab.out("bjobs -a -o all -json | python3 -c 'import json, sys; print(json.load(sys.stdin)[\"JOBS\"])'"),
      "7\n");
}

TEST_F(BusyQueue, LongListingsTellEachEvent) {
  EXPECT_THAT(lab.seen("bjobs -UF 3"),
              HasSubstr("Job <3>, Job Name <fep/run/lambda3>, User <ann>, Project <default>, Status <RUN>, "
                        "Queue <gpu>, Command <./stay.sh>\n"
                        "TIME: Submitted from host <n1>, CWD </lab>, Output File (overwrite) </lab/out.3>, "
                        "2 Processors Requested, Requested Resources <rusage[gpu=1:mem=6144]>;\n\n"
                        " RUNLIMIT\n 90.0 min of n1\n"
                        "TIME: Started on 2 Hosts/Processors <2*n1>, Execution CWD </lab>, GPUs <0,1>;\n"));
  EXPECT_EQ(lab.out("bjobs -l 1 | wc -L"), "79\n");
  EXPECT_EQ(lab.out("bjobs -l 1 | sed -z 's/\\n \\{21\\}//g'"), lab.out("bjobs -UF 1"));
  EXPECT_THAT(lab.seen("bjobs -UF 5"), HasSubstr(" PENDING REASONS:\n Job dependency condition"));
  EXPECT_THAT(lab.seen("bhist -UF 1"), HasSubstr("TIME: Exited with exit code 3. The CPU time used is "));
  EXPECT_THAT(lab.seen("bhist -UF 2"), HasSubstr("TIME: Done successfully. "));
  EXPECT_EQ(lab.out("bhist -a | awk 'NR > 2 && $4 + $5 + $6 + $7 == $10 {print $3}' | xargs"),
            "failure success */lambda3 scan[2] scan[3] scan[4] after\n");
  EXPECT_EQ(lab.out("bhist -e | awk 'NR > 2 {print $1}'"), "1\n");
}

TEST_F(BusyQueue, HostsAndQueuesCountSlots) {
  EXPECT_EQ(lab.seen("bhosts"),
            "HOST_NAME STATUS JL/U MAX NJOBS RUN SSUSP USUSP RSV\nn1 ok - 32 2 2 0 0 0\n");
  EXPECT_EQ(lab.out("bhosts -l | awk '/Total|Reserved/ {print $1, $12, $13}'"),
            "Total 122G 2.0\nReserved 6144M 2.0\n");
  EXPECT_EQ(lab.seen("bqueues"),
            "QUEUE_NAME PRIO STATUS MAX JL/U JL/P JL/H NJOBS PEND RUN SUSP\n"
            "normal 30 Open:Active - - - - 4 4 0 0\ngpu 30 Open:Active - - - - 2 0 2 0\n");
  EXPECT_EQ(lab.out("bqueues -noheader -o 'qname run' gpu; bhosts -noheader -o 'max ngpus_alloc'"),
            "gpu 2\n32 2\n");

  lab.configure("[lsf]\ngpu_resources = ['k20']\nfeatures = ['ssd']\n[partitions.gpu]\ntime_limit = '2h'\n");
  EXPECT_EQ(lab.seen("lsload -l | head -1"),
            "HOST_NAME status r15s r1m r15m ut pg io ls it tmp swp mem gpu k20\n");
  EXPECT_EQ(lab.seen("lsload -I k20:gpu"), "HOST_NAME status k20 gpu\nn1 ok 2.0 2.0\n");
  EXPECT_EQ(lab.out("lshosts | awk 'NR > 1 {print $5, $6, $9}'"), "32 128G (ssd)\n");
  EXPECT_THAT(lab.seen("lsid"), HasSubstr("\nMy master name is n1\n"));
  EXPECT_THAT(lab.seen("bqueues -l gpu"), HasSubstr("This is the default queue."));
  EXPECT_THAT(lab.seen("bqueues -l gpu"), HasSubstr(" RUNLIMIT\n 120.0 min of n1\n"));
  EXPECT_EQ(lab.complaint("bqueues nope"), "nope: No such queue\n");
  EXPECT_EQ(lab.complaint("bjobs -q nope"), "nope: No such queue\n");
}

TEST(LsfQueries, AFullHostIsClosed) {
  const LsfUser lab;
  lab.out("sbatch --exclusive stay.sh");
  lab.await_states("1", "RUN");
  EXPECT_EQ(lab.seen("(bhosts -noheader; bhosts -w -noheader)"),
            "n1 closed - 32 32 32 0 0 0\nn1 closed_Full - 32 32 32 0 0 0\n");
}

TEST(LsfQueries, AnEmptyListIsNoFailure) {
  const LsfUser lab;
  EXPECT_EQ(
      lab.out("exec 2>&1; bjobs; bjobs -a; bjobs -r -q gpu; bjobs -J md"),
      "No unfinished job found\nNo job found\nNo running job found in queue <gpu>\nJob <md> is not found\n");
}

TEST(LsfQueries, ALongHistoryIsReadWhole) {
  const LsfUser lab;
  // A held element that is singled out has a record of its own, so this is more than a page of them.
  lab.out("sbatch -H --array=1-1010 stay.sh; bkill $(seq -f '1[%g]' 1010); sbatch -H stay.sh");
  EXPECT_EQ(lab.out("bjobs -a -noheader -o stat | uniq -c | xargs"), "1 PSUSP 1010 EXIT\n");
}

TEST(LsfQueries, NamesStayText) {
  const LsfUser lab;
  lab.out(R"(sbatch -H -J $'é\e[2J"{0}\xffüüüüüüüüüüü' stay.sh)");
  for (const auto* line : {"bjobs -w", "bjobs -UF", "bjobs -o name", "bhist -w"})
    EXPECT_THAT(lab.out(line), HasSubstr(R"(é\x1b[2J"{0}\xffü)")) << line;
  EXPECT_THAT(lab.out("bjobs"), HasSubstr(" *üüüüüüüüü "));
  EXPECT_THAT(lab.out("bjobs -o name -json"), HasSubstr(R"("\u00e9\u001b[2J\"{0}\ufffd\u00fc)"));
}

TEST(LsfQueries, MistakesAreNamed) {
  const LsfUser lab;
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"bjobs 9", "Job <9> is not found\n"},
           {"bjobs 7x", "7x: Illegal job ID."},
           {"bjobs '7[3-'", "7[3-: Illegal job ID."},
           {"bjobs 99999999999999999999", "Illegal job ID."},
           {"bjobs --noheader", "Did you mean '-noheader'?"},
           {"bjobs -rusage", "-rusage is not supported"},
           {"bjobs -q", "-q needs a value"},
           {"bjobs -m elsewhere", "elsewhere: Bad host name"},
           {"bjobs -o stats", "<stats> in the format string is not a valid field name. Did you mean 'stat'?"},
           {"bjobs -o id:99999999", "needs a width from 0 to 4096"},
           {"bjobs -o 'id delimiter='", "between quotes"},
           {"bjobs -o \"id delimiter='\"", "between quotes"},
           {"bjobs -o ' '", "names no field"},
           {"bjobs -json", "-json needs -o"},
           {"bjobs -l -o id", "different layouts"},
           {"bhist 9", "No matching job found\n"},
           {"bhist -C 1/1,2/1", "`sacct -S START -E END`"},
           {"bhosts elsewhere", "elsewhere: Bad host name"},
           {"bhosts -gpu", "`gpuq gpus`"},
           {"lsload -I heat", "heat: Bad index name"},
           {"lsid now", "takes no arguments"},
           {"bkill", "Job ID or one of"},
           {"bkill -u all ''", "It is empty"},
           {"bkill 0", "No unfinished job found\n"},
           {"bkill 0 1", "cannot be named with others"},
           {"bkill -s HALT 1", "HALT: Illegal signal value"},
           {"bstop 9", "Job <9>: No matching job found\n"},
           {"bpeek", "No matching job found\n"},
       })
    EXPECT_THAT(lab.complaint(line), HasSubstr(message)) << line;
}

TEST(LsfQueries, EachHasHelpAndAPlaceInTheManual) {
  const LsfUser lab;
  const auto names = lab.out("gpuq help | sed -n 's/^As in LSF: //p'");
  const auto manual = os::read_file(source_path("docs/lsf-commands.md"));
  ASSERT_THAT(names, HasSubstr("bjobs"));
  for (const auto name : split(trim(names), ' ')) {
    EXPECT_THAT(lab.out(fmt::format("{} -h", name)), HasSubstr(fmt::format("\nExample:\n  {}", name)));
    EXPECT_THAT(manual, HasSubstr(fmt::format("`{}`", name)));
  }
  EXPECT_FALSE(std::filesystem::exists(lab.home())) << "asking for help should start nothing";
}

}  // namespace
}  // namespace gpuq::test
