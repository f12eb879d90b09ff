# Claims, figures and the report.


rule claims:
    """Judge the paper's claims."""
    input:
        unpack(plan.job("claims")),
    output:
        table("claims"),
    log:
        ROOT + "/logs/claims.log",
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


rule sensitivity_table:
    """Compare the readings of the paper."""
    input:
        unpack(plan.job("sensitivity")),
    output:
        table("sensitivity"),
    log:
        ROOT + "/logs/sensitivity.log",
    conda:
        "../../envs/tables.yaml"
    shell:
        STEP


for figure in FIGURES:

    rule:
        name:
            f"figure_{figure}"
        input:
            unpack(plan.job("figure", name=figure)),
        output:
            png=report(
                ROOT + f"/figures/{figure}.png",
                caption="../report/figure.rst",
                category="Figures",
                labels={"figure": figure},
            ),
            pdf=ROOT + f"/figures/{figure}.pdf",
        log:
            ROOT + f"/logs/figure-{figure}.log",
        conda:
            "../../envs/plots.yaml"
        shell:
            STEP


rule answer:
    """The last lines on the terminal."""
    input:
        unpack(plan.job("answer")),
    output:
        ROOT + "/answer.txt",
    log:
        ROOT + "/logs/answer.log",
    conda:
        "../../envs/plots.yaml"
    shell:
        STEP


rule report_page:
    """One self-contained page."""
    input:
        unpack(plan.job("report")),
    output:
        ROOT + "/report.html",
    log:
        ROOT + "/logs/report.log",
    conda:
        "../../envs/plots.yaml"
    shell:
        STEP
