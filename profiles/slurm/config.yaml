# Run each step as a Slurm job: figmake build --profile profiles/slurm
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --job-name=figmake --output=.figmake/run/slurm-%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
# Without it, a job that Slurm kills would be waited for for ever. Slurm soon forgets a job that has
# ended, and then its outputs tell. Any other answer, as from a busy controller, means to ask again.
cluster-generic-status-cmd: >-
  sh -c 'case "$(squeue --noheader --states=all --format=%T --jobs="${0%%;*}" 2>&1)" in
  COMPLETED|""|*"Invalid job id"*) echo success;;
  BOOT_FAIL|CANCELLED*|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT) echo failed;;
  *) echo running;; esac'
cluster-generic-cancel-cmd: scancel
default-resources: [mem_mb=2000, runtime=60]
jobs: 50
keep-going: true
scheduler: greedy
max-jobs-per-timespan: 10/1s
seconds-between-status-checks: 1
max-status-checks-per-second: 5
latency-wait: 60
