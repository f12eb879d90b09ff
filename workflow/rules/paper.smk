# What only the paper needs: its scaling law (Eq. 28, 37), its claims and its readings.

PLAIN = {"il_robust_plain"} - set(study.controllers) if has_papers_five(study) else []


rule fit:
    """Fit the scaling law."""
    input:
        if_changed("fit"),
        **LAYOUT,
        **paths("stability", "boundary"),
    output:
        fit=shown(path("fit")),
    log:
        result("logs/fit.log"),
    benchmark:
        result("benchmarks/fit.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads(*GEOMETRY, *KNOWS),
        caption="The parameters of Eq. 28, and its error on fitted and held-out formations.",
        job=job("fit"),
    shell:
        STEP


rule claims:
    """Judge the paper's claims."""
    input:
        if_changed("claims"),
        **paths("runs", "fit"),
        plain=plan.flights(PLAIN),
    output:
        claims=shown(path("claims")),
    log:
        result("logs/claims.log"),
    benchmark:
        result("benchmarks/claims.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads("grid.delay", "criteria"),
        differences=lambda _: plan.differences_from_paper(),
        table4=TABLE4,
        caption="Each claim of the paper beside what this study measured, with a verdict.",
        job=job("claims"),
    shell:
        STEP


rule sensitivity_table:
    """Compare the readings of the paper."""
    input:
        if_changed("sensitivity_table"),
        **{name: plan.flights_under(name) for name in readings(study)},
    output:
        sensitivity=shown(path("sensitivity")),
    log:
        result("logs/sensitivity.log"),
    benchmark:
        result("benchmarks/sensitivity.tsv")
    conda:
        "../../envs/tables.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        readings=plan.each_reading("grid.delay", "criteria", *KNOWS),
        table4=TABLE4,
        caption="The paper's five controllers, with one reading of the paper changed at a time.",
        job=job("sensitivity_table"),
    shell:
        STEP
