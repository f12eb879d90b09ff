# How much delay each formation tolerates (Eq. 28, 37), and the budget.


rule search_boundary:
    """Search between and beyond the delays of the grid."""
    input:
        unpack(plan.job("search_boundary")),
    output:
        result("boundaries/{controller}/part{part}.parquet"),
    log:
        result("logs/search_boundary-{controller}-{part}.log"),
    priority: 1
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule boundary:
    """Gather the boundaries."""
    input:
        unpack(plan.job("boundary", "gather")),
    output:
        table("boundary"),
    log:
        result("logs/boundary.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule fit:
    """Fit the scaling law."""
    input:
        unpack(plan.job("fit")),
    output:
        table("fit"),
    log:
        result("logs/fit.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule search_budget:
    """Find and confirm one budget."""
    input:
        unpack(plan.job("search_budget")),
    output:
        budget=result("budgets/{controller}/n{n_uavs}_d{d_sep}.budget.parquet"),
        series=result("budgets/{controller}/n{n_uavs}_d{d_sep}.failure_series.parquet"),
        trajectories=result("budgets/{controller}/n{n_uavs}_d{d_sep}.failure_trajectories.parquet"),
    log:
        result("logs/search_budget-{controller}-{n_uavs}-{d_sep}.log"),
    priority: 1
    conda:
        "../../envs/fly.yaml"
    shell:
        STEP


rule budget:
    """Gather the budgets."""
    input:
        unpack(plan.job("budget", "gather")),
    output:
        budget=table("budget"),
        series=path("failure_series"),
        trajectories=path("failure_trajectories"),
    log:
        result("logs/budget.log"),
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP
