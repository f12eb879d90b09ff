# Rollouts, datasets and policies (Eq. 15, 19-26).

EXPERT = (*FLIGHT, "grid", "ardpf", "link", "-link.preview")
EXPERT_CODE = plan.code(["ardpf_delay"], filtered=False)
PAIRS = ("observation", "demonstrations.label")  # what a policy is shown, and what it imitates
SCHEDULE = ("seed", "training.epochs", "training.batch_size", "training.learning_rate")
TEACHER_PARTS = 3
ROLLOUTS = [result(f"{{branch}}rollouts/{{source}}/{cell}.parquet") for cell in plan.cells]


rule rollout:
    """Fly the expert in every cell. One job writes them all: each takes milliseconds."""
    input:
        if_changed("rollout"),
        **SCENE,
    output:
        rollouts=ROLLOUTS,
    log:
        result("{branch}logs/rollout-{source}.log"),
    benchmark:
        result("{branch}benchmarks/rollout-{source}.tsv")
    priority: 4
    conda:
        "../../envs/examples.yaml"
    resources:
        **needs(minutes=2),
    params:
        settings=reads(*EXPERT, "demonstrations", "-demonstrations.label"),
        code=EXPERT_CODE,
        job=job("rollout"),
    shell:
        STEP


rule rollout_optimum:
    """Solve the offline optimum on random missions."""
    input:
        if_changed("rollout_optimum"),
    output:
        rollouts=result("rollouts/optimum/part{part}.parquet"),
    log:
        result("logs/rollout_optimum-{part}.log"),
    benchmark:
        result("benchmarks/rollout_optimum-{part}.tsv")
    priority: 4
    conda:
        "../../envs/examples.yaml"
    resources:
        **needs(minutes=2),
    params:
        settings=reads("seed", "training.pairs"),
        parts=TEACHER_PARTS,
        job=job("rollout_optimum"),
    shell:
        STEP


rule dataset:
    """Draw the nominal and the delay-augmented pairs."""
    input:
        if_changed("dataset"),
        **SCENE,
        rollouts=ROLLOUTS,
    output:
        nominal=result("{branch}datasets/{source}_nominal.parquet"),
        augmented=result("{branch}datasets/{source}_augmented.parquet"),
    log:
        result("{branch}logs/dataset-{source}.log"),
    benchmark:
        result("{branch}benchmarks/dataset-{source}.tsv")
    priority: 4
    conda:
        "../../envs/examples.yaml"
    resources:
        **needs(minutes=2),
    params:
        settings=reads(*EXPERT, *PAIRS, "training.pairs"),
        code=EXPERT_CODE,
        job=job("dataset"),
    shell:
        STEP


rule dataset_optimum:
    """Draw the pairs of il_preview."""
    input:
        if_changed("dataset_optimum"),
        rollouts=expand(rules.rollout_optimum.output.rollouts, part=range(TEACHER_PARTS)),
    output:
        dataset=result("datasets/optimum.parquet"),
    log:
        result("logs/dataset_optimum.log"),
    benchmark:
        result("benchmarks/dataset_optimum.tsv")
    priority: 4
    conda:
        "../../envs/examples.yaml"
    resources:
        **needs(minutes=2),
    params:
        settings=reads("training.pairs"),
        job=job("dataset_optimum"),
    shell:
        STEP


rule train:
    """Clone one policy."""
    input:
        if_changed("train"),
        dataset=lambda w: result(f"{w.branch}datasets/{VARIANTS[w.policy].dataset}.parquet"),
    output:
        policy=result("{branch}policies/{policy}_seed{seed}.safetensors"),
        losses=result("{branch}policies/{policy}_seed{seed}.losses.parquet"),
    log:
        result("{branch}logs/train-{policy}-{seed}.log"),
    benchmark:
        result("{branch}benchmarks/train-{policy}-{seed}.tsv")
    priority: 3
    conda:
        "../../envs/train.yaml"
    resources:
        **needs(minutes=3),
    params:
        settings=lambda w: reads(*SCHEDULE, *PAIRS * VARIANTS[w.policy].clones_expert)(w),
        job=job("train"),
    shell:
        STEP


rule losses:
    """Gather a table from its parts."""
    input:
        if_changed("losses"),
        losses=plan.losses,
    output:
        losses=path("losses"),
    log:
        result("logs/losses.log"),
    benchmark:
        result("benchmarks/losses.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        job=job("losses", step="gather"),
    shell:
        STEP


rule export:
    """Write one policy as ONNX."""
    input:
        if_changed("export"),
        policy=result("policies/{policy}_seed{seed}.safetensors"),
    output:
        model=result("policies/{policy}_seed{seed}.onnx"),
    log:
        result("logs/export-{policy}-{seed}.log"),
    benchmark:
        result("benchmarks/export-{policy}-{seed}.tsv")
    conda:
        "../../envs/export.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        job=job("export"),
    shell:
        STEP
