# Rollouts, datasets and policies (Eq. 15, 19-26).


rule rollout:
    """Fly the expert in every cell. One job writes them all: each takes milliseconds."""
    input:
        unpack(plan.job("rollout")),
    output:
        [branched(f"rollouts/{{source}}/{cell}.parquet") for cell in plan.results.cells],
    log:
        branched("logs/rollout-{source}.log"),
    priority: 3
    conda:
        "../../envs/examples.yaml"
    shell:
        STEP


rule rollout_optimum:
    """Solve the offline optimum on random missions."""
    input:
        unpack(plan.job("rollout_optimum")),
    output:
        result("rollouts/optimum/part{part}.parquet"),
    log:
        result("logs/rollout_optimum-{part}.log"),
    priority: 3
    conda:
        "../../envs/examples.yaml"
    shell:
        STEP


rule dataset:
    """Draw the nominal and the delay-augmented pairs."""
    input:
        unpack(plan.job("dataset")),
    output:
        nominal=branched("datasets/{source}_nominal.parquet"),
        augmented=branched("datasets/{source}_augmented.parquet"),
    log:
        branched("logs/dataset-{source}.log"),
    priority: 3
    conda:
        "../../envs/examples.yaml"
    shell:
        STEP


rule dataset_optimum:
    """Draw the pairs of il_preview."""
    input:
        unpack(plan.job("dataset_optimum")),
    output:
        result("datasets/optimum.parquet"),
    log:
        result("logs/dataset_optimum.log"),
    priority: 3
    conda:
        "../../envs/examples.yaml"
    shell:
        STEP


rule train:
    """Clone one policy."""
    input:
        unpack(plan.job("train")),
    output:
        policy=branched("policies/{policy}_seed{seed}.safetensors"),
        losses=branched("policies/{policy}_seed{seed}.losses.parquet"),
    log:
        branched("logs/train-{policy}-{seed}.log"),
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
        result("logs/losses.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule export:
    """Write one policy as ONNX."""
    input:
        unpack(plan.job("export")),
    output:
        result("policies/{policy}_seed{seed}.onnx"),
    log:
        result("logs/export-{policy}-{seed}.log"),
    conda:
        "../../envs/export.yaml"
    shell:
        STEP
