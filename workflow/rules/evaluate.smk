# Runs on the grid, and what they show (Eq. 27, 32-36).


rule evaluate:
    """Fly a share of one controller's runs."""
    input:
        unpack(plan.job("evaluate")),
    output:
        branched("flights/{controller}/seed{seed}_part{part}.parquet"),
    log:
        branched("logs/evaluate-{controller}-{seed}-{part}.log"),
    priority: 1
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule runs:
    """Apply the pass criteria."""
    input:
        unpack(plan.job("runs")),
    output:
        path("runs"),
    log:
        result("logs/runs.log"),
    priority: 1
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule stability:
    """Pass rates, and Table 4."""
    input:
        unpack(plan.job("stability")),
    output:
        stability=table("stability"),
        table4=table("table4"),
    log:
        result("logs/stability.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule lower_bound:
    """The least error that any controller could have."""
    input:
        unpack(plan.job("lower_bound")),
    output:
        bound=table("lower_bound"),
        series=result("showcase/optimum.parquet"),
    log:
        result("logs/lower_bound.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule summary:
    """One line per controller."""
    input:
        unpack(plan.job("summary")),
    output:
        table("summary"),
    log:
        result("logs/summary.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule showcase:
    """Record every controller on one cell."""
    input:
        unpack(plan.job("showcase")),
    output:
        series=path("series"),
        trajectories=path("trajectories"),
    log:
        result("logs/showcase.log"),
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule preview_flights:
    """Fly one seed of il_preview at each preview length."""
    input:
        unpack(plan.job("preview_flights")),
    output:
        result("previews/seed{seed}.parquet"),
    log:
        result("logs/preview_flights-{seed}.log"),
    priority: 1
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule preview:
    """Error against preview length."""
    input:
        unpack(plan.job("preview")),
    output:
        table("preview"),
    log:
        result("logs/preview.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP
