# How much delay each formation tolerates: its boundary, and its budget. Gathering their parts
# takes the environment and the resources of `losses`.

BUDGETING = (*LIMITS, "grid.delay", "search", "budget", "-budget.build", "safety", "follow.timeout")
BUDGET_TABLES = ("budget", "failure_series", "failure_trajectories")
BUDGET = result("budgets/{controller}/n{n_uavs}_d{d_sep}")
BUDGETS = expand(BUDGET, controller=BUDGETED, n_uavs=study.grid.n_uavs, d_sep=list(plan.spacings))
BUDGET_ROUNDS = Rounds(plan, BUDGET, scouts=3)  # for the delay, and for each of two outages


rule search_boundary:
    """Search between and beyond the delays of the grid."""
    input:
        if_changed("search_boundary"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller]),
        flights=lambda w: plan.flights([w.controller]),
    output:
        boundary=result("boundaries/{controller}/part{part}.parquet"),
    log:
        result("logs/search_boundary-{controller}-{part}.log"),
    benchmark:
        result("benchmarks/search_boundary-{controller}-{part}.tsv")
    priority: 1
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=3),
    params:
        settings=reads(*FLIGHT, "criteria", "search", flying=["{controller}"]),
        code=code("{controller}"),
        shares=lambda w: plan.search_parts(w.controller)[int(w.part)],
        job=job("search_boundary"),
    shell:
        STEP


use rule losses as boundary with:
    input:
        if_changed("boundary"),
        boundary=plan.boundaries,
    output:
        boundary=shown(path("boundary")),
    log:
        result("logs/boundary.log"),
    benchmark:
        result("benchmarks/boundary.tsv")
    params:
        settings=reads(*KNOWS),
        caption="The largest delay at which each controller keeps each formation stable.",
        job=job("boundary", step="gather"),


rule budget_ahead:
    """Fly a share of the runs that a costly budget is likely to need."""
    input:
        if_changed("budget_ahead"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller], [0]),
        ledgers=BUDGET_ROUNDS.ledgers,
    output:
        ledger=BUDGET_ROUNDS.output,
    log:
        result("logs/budget_ahead-{controller}-{n_uavs}-{d_sep}-{round}-{part}.log"),
    benchmark:
        result("benchmarks/budget_ahead-{controller}-{n_uavs}-{d_sep}-{round}-{part}.tsv")
    priority: 1
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=10),
    params:
        settings=reads(*FLIGHT, *BUDGETING, flying=["{controller}"]),
        code=code("{controller}"),
        d_sep=lambda w: plan.budgeted(w.d_sep),
        share=BUDGET_ROUNDS.share,
        job=job("budget_ahead"),
    shell:
        STEP


rule search_budget:
    """Find and confirm one budget."""
    input:
        if_changed("search_budget"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller], [0]),
        ledgers=BUDGET_ROUNDS.ledgers,
    output:
        **{name: f"{BUDGET}.{name}.parquet" for name in BUDGET_TABLES},
    log:
        result("logs/search_budget-{controller}-{n_uavs}-{d_sep}.log"),
    benchmark:
        result("benchmarks/search_budget-{controller}-{n_uavs}-{d_sep}.tsv")
    priority: 1
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=10),
    params:
        settings=reads(*FLIGHT, *BUDGETING, flying=["{controller}"]),
        code=code("{controller}"),
        d_sep=lambda w: plan.budgeted(w.d_sep),
        job=job("search_budget"),
    shell:
        STEP


use rule losses as budget with:
    input:
        if_changed("budget"),
        **{name: [f"{each}.{name}.parquet" for each in BUDGETS] for name in BUDGET_TABLES},
    output:
        **paths("failure_series", "failure_trajectories"),
        budget=shown(path("budget")),
    log:
        result("logs/budget.log"),
    benchmark:
        result("benchmarks/budget.tsv")
    params:
        settings=reads(*KNOWS),
        caption="The delay that each controller and formation can be trusted with, and what fails.",
        job=job("budget", step="gather"),
