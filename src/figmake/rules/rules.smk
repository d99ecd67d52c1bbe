# Snakemake sees only stamps. figmake decides which steps are stale, and owns assets/.
from figmake.rules.jobs import Jobs

jobs = Jobs(workflow)


rule figures:
    input:
        jobs.everything,


for rule_name, job_ids, amounts in jobs.step_rules():

    rule:
        name:
            rule_name
        input:
            jobs.inputs,
            jobs.parts,
        output:
            ".figmake/stamps/{step}",
        wildcard_constraints:
            step=job_ids,
        threads: lambda wildcards: jobs.threads(wildcards)
        priority: lambda wildcards: jobs.settings(wildcards).priority
        resources:
            **amounts,
        params:
            jobs=jobs,  # not the command: it differs in each build, which would rerun the job
        shell:
            "{params.jobs.command:q} {wildcards.step:q}"

    rule:
        name:
            f"part_of_{rule_name}"
        input:
            jobs.inputs,
        output:
            touch(".figmake/run/parts/{step}/{part}.done"),
        wildcard_constraints:
            step=job_ids,
        threads: lambda wildcards: jobs.settings(wildcards).threads
        priority: lambda wildcards: jobs.settings(wildcards).priority
        resources:
            **amounts,
        params:
            jobs=jobs,
        shell:
            "{params.jobs.command:q} {wildcards.step:q} {wildcards.part}"


# A step's job succeeds even if its script fails, so that the other scenes still build.
# Whatever relies on the step waits for this job instead, which does fail.
rule figmake_verdict:
    input:
        jobs.judged,
    output:
        touch(".figmake/verdicts/{step}"),
    localrule: True
    params:
        command=jobs.verdict_command,
    shell:
        "{params.command:q} {wildcards.step:q}"


if jobs.own_rules:

    # Lets the user's rules take an asset as input. Without `update`, Snakemake would delete it.
    rule figmake_asset:
        input:
            jobs.verdict_on_asset,
        output:
            update("{asset}"),
        wildcard_constraints:
            asset=jobs.asset_pattern(),
        localrule: True
        shell:
            "exit 0"


for target, stamp in jobs.named_targets().items():

    rule:
        name:
            target
        input:
            stamp,
