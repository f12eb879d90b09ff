# Runs on the grid, and what they show (Eq. 27, 32-36).

PREVIEWED = ["il_preview", "follow"]


rule evaluate:
    """Fly a share of one controller's runs."""
    input:
        if_changed("evaluate"),
        **SCENE,
        policies=lambda w: plan.under(w).policies([w.controller], [int(w.seed)]),
    output:
        flights=result("{branch}flights/{controller}/seed{seed}_part{part}.parquet"),
    log:
        result("{branch}logs/evaluate-{controller}-{seed}-{part}.log"),
    benchmark:
        result("{branch}benchmarks/evaluate-{controller}-{seed}-{part}.tsv")
    priority: 2  # so that different controllers start, and compile, side by side
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=3),
    params:
        settings=reads(*FLIGHT, flying=["{controller}"]),
        code=code("{controller}"),
        shares=lambda w: plan.grid_parts(w.controller)[int(w.part)],
        delays=lambda w: study.grid.delay if kind_of(w.controller).delayed else [0.0],
        job=job("evaluate"),
    shell:
        STEP


rule runs:
    """Apply the pass criteria."""
    input:
        if_changed("runs"),
        flights=plan.flights(study.controllers),
    output:
        runs=path("runs"),
    log:
        result("logs/runs.log"),
    benchmark:
        result("benchmarks/runs.tsv")
    priority: 1
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads(*LIMITS, *KNOWS),
        job=job("runs"),
    shell:
        STEP


rule stability:
    """Pass rates, and Table 4."""
    input:
        if_changed("stability"),
        runs=path("runs"),
    output:
        stability=shown(path("stability")),
        table4=shown(path("table4")),
    log:
        result("logs/stability.log"),
    benchmark:
        result("benchmarks/stability.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads("grid.delay", "criteria.pass_rate", *KNOWS),
        table4=TABLE4,
        caption="Each cell's share of passing runs (Eq. 34), and its verdict beside Table 4's.",
        job=job("stability"),
    shell:
        STEP


rule lower_bound:
    """The least error that any controller could have."""
    input:
        if_changed("lower_bound"),
        **LAYOUT,
    output:
        lower_bound=shown(path("lower_bound")),
        series=result("showcase/optimum.parquet"),
    log:
        result("logs/lower_bound.log"),
    benchmark:
        result("benchmarks/lower_bound.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=3),
    params:
        settings=reads(*GEOMETRY, "grid.n_uavs", "grid.d_sep", "vehicle.v_max"),
        caption="The error of the best flight possible with the whole route known.",
        job=job("lower_bound"),
    shell:
        STEP


rule summary:
    """One line per controller."""
    input:
        if_changed("summary"),
        **paths("runs", "stability", "lower_bound"),
    output:
        summary=shown(path("summary")),
    log:
        result("logs/summary.log"),
    benchmark:
        result("benchmarks/summary.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads("criteria.d_coll", *KNOWS),
        caption="Each controller's mean error, stable cells and collisions over the whole grid.",
        job=job("summary"),
    shell:
        STEP


rule paired:
    """Compare the controllers on the same draws."""
    input:
        if_changed("paired"),
        runs=path("runs"),
    output:
        paired=shown(path("paired")),
    log:
        result("logs/paired.log"),
    benchmark:
        result("benchmarks/paired.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        caption="Each controller's error and pass rate minus another's, with paired intervals.",
        job=job("paired"),
    shell:
        STEP


rule showcase:
    """Record every controller on one cell."""
    input:
        if_changed("showcase"),
        **SCENE,
        policies=plan.policies(study.controllers, range(study.training.extra_seeds)),
        optimum=result("showcase/optimum.parquet"),
    output:
        **paths("series", "trajectories"),
    log:
        result("logs/showcase.log"),
    benchmark:
        result("benchmarks/showcase.tsv")
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=2),
    params:
        settings=reads(*FLIGHT, "controllers", flying=study.controllers),
        code=code(*study.controllers),
        cell=plan.showcase,
        runs=min(study.runs, 10),
        job=job("showcase"),
    shell:
        STEP


rule preview_flights:
    """Fly one seed of il_preview at each preview length, on a few runs of every formation."""
    input:
        if_changed("preview_flights"),
        **SCENE,
        policies=lambda w: plan.policies(["il_preview"], [int(w.seed)]),
    output:
        flights=result("previews/seed{seed}.parquet"),
    log:
        result("logs/preview_flights-{seed}.log"),
    benchmark:
        result("benchmarks/preview_flights-{seed}.tsv")
    priority: 1
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=3),
    params:
        settings=reads(*FLIGHT, "grid.n_uavs", "grid.d_sep", "-link.preview", flying=PREVIEWED),
        code=code(*PREVIEWED),
        previews=[0, 2, 5, 10, 20, 30, 45, 60],
        delay=plan.showcase["delay"],
        runs=min(study.runs, 3),
        job=job("preview_flights"),
    shell:
        STEP


rule preview:
    """Error against preview length."""
    input:
        if_changed("preview"),
        flights=expand(rules.preview_flights.output.flights, seed=plan.seeds("il_preview")),
    output:
        preview=shown(path("preview")),
    log:
        result("logs/preview.log"),
    benchmark:
        result("benchmarks/preview.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads("criteria.d_coll", *KNOWS),
        caption="The error of il_preview for each length of route that the leader announces.",
        job=job("preview"),
    shell:
        STEP
