# Figures, the answer and the report. figures.yaml lists the figures.

CAPTIONS = {
    name: f"{figure['caption']} {figure.get('paper', '') * REPORT.about_paper}".strip()
    for name, figure in FIGURES.items()
}
ON_PAGE = [*ANSWERS, "route", "series", "trajectories", *REPORT.on_page]  # tables
ON_PAGE += ["failure_series", "failure_trajectories"] * study.budget.build
ON_PAGE += ["vehicle"] * bool(study.vehicle.log)


for name, figure in FIGURES.items():

    rule:
        name:
            f"figure_{name}"
        input:
            if_changed(f"figure_{name}"),
            **(LAYOUT if figure.get("scene") else {}),
            **paths(*figure["tables"]),
        output:
            png=shown(result(f"figures/{name}.png"), "Figures"),
            pdf=result(f"figures/{name}.pdf"),
        log:
            result(f"logs/figure-{name}.log"),
        benchmark:
            result(f"benchmarks/figure-{name}.tsv")
        conda:
            "../../envs/plots.yaml"
        resources:
            **needs(minutes=1, mem_mb=800),
        params:
            settings=reads(*figure.get("settings", []), *KNOWS),
            figure=name,
            scene=figure.get("scene", False),
            code=library_hash(f"swarmlag.report.{name}"),
            caption=CAPTIONS[name],
            job=job(f"figure_{name}", step="figure"),
        shell:
            STEP


rule answer:
    """The last lines on the terminal."""
    input:
        if_changed("answer"),
        **LAYOUT,
        **paths(*ANSWERS),
        notes=NOTES,
    output:
        answer=result("answer.txt"),
    log:
        result("logs/answer.log"),
    benchmark:
        result("benchmarks/answer.tsv")
    conda:
        "../../envs/plots.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads("name", "budget.reliability", *VERDICT, *KNOWS),
        job=job("answer"),
    shell:
        STEP


rule report_page:
    """One self-contained page."""
    input:
        if_changed("report_page"),
        **paths(*ON_PAGE),
        scene=list(SCENE.values()),  # by kind, a latency log would pass for the table `link`
        figures=[result(f"figures/{name}.png") for name in SHOWN],
        notes=NOTES,
    output:
        page=result("report.html"),
    log:
        result("logs/report.log"),
    benchmark:
        result("benchmarks/report.tsv")
    conda:
        "../../envs/plots.yaml"
    resources:
        **needs(minutes=1, mem_mb=800),
    params:
        settings=reads(*type(study).model_fields),
        stated=plan.stated,
        provenance=lambda _: provenance(study),
        captions={name: CAPTIONS[name] for name in SHOWN},
        templates=hashes(*(PACKAGE / "report" / "templates").glob("*.*")),
        job=job("report_page"),
    shell:
        STEP
