# Rollouts, datasets and policies (Eq. 15, 19-26).


rule rollout:
    """Fly the expert in every cell. One job writes them all: each takes milliseconds."""
    input:
        unpack(plan.job("rollout")),
    output:
        [BRANCH + f"rollouts/{{source}}/{cell}.parquet" for cell in plan.results.cells],
    log:
        BRANCH + "logs/rollout-{source}.log",
    priority: 3
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule rollout_optimum:
    """Solve the offline optimum on random missions."""
    input:
        unpack(plan.job("rollout_optimum")),
    output:
        ROOT + "/rollouts/optimum/part{part}.parquet",
    log:
        ROOT + "/logs/rollout_optimum-{part}.log",
    priority: 3
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule dataset:
    """Draw the nominal and the delay-augmented pairs."""
    input:
        unpack(plan.job("dataset")),
    output:
        nominal=BRANCH + "datasets/{source}_nominal.parquet",
        augmented=BRANCH + "datasets/{source}_augmented.parquet",
    log:
        BRANCH + "logs/dataset-{source}.log",
    priority: 3
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule dataset_optimum:
    """Draw the pairs of il_preview."""
    input:
        unpack(plan.job("dataset_optimum")),
    output:
        ROOT + "/datasets/optimum.parquet",
    log:
        ROOT + "/logs/dataset_optimum.log",
    priority: 3
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule train:
    """Clone one policy."""
    input:
        unpack(plan.job("train")),
    output:
        policy=BRANCH + "policies/{policy}_seed{seed}.safetensors",
        losses=BRANCH + "policies/{policy}_seed{seed}.losses.parquet",
    log:
        BRANCH + "logs/train-{policy}-{seed}.log",
    priority: 2
    conda:
        "../../envs/train.yaml"
    shell:
        STEP


rule losses:
    """Gather the loss curves."""
    input:
        unpack(plan.job("losses", "gather")),
    output:
        path("losses"),
    log:
        ROOT + "/logs/losses.log",
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule export:
    """Write one policy as ONNX."""
    input:
        unpack(plan.job("export")),
    output:
        ROOT + "/policies/{policy}_seed{seed}.onnx",
    log:
        ROOT + "/logs/export-{policy}-{seed}.log",
    conda:
        "../../envs/export.yaml"
    shell:
        STEP
