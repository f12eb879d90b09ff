# Claims, figures and the report.


rule claims:
    """Judge the paper's claims."""
    input:
        unpack(plan.job("claims")),
    output:
        table("claims"),
    log:
        result("logs/claims.log"),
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
        result("logs/sensitivity.log"),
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
                result(f"figures/{figure}.png"),
                caption="../report/figure.rst",
                category="Figures",
                labels={"figure": figure},
            ),
            pdf=result(f"figures/{figure}.pdf"),
        log:
            result(f"logs/figure-{figure}.log"),
        conda:
            "../../envs/plots.yaml"
        shell:
            STEP


rule answer:
    """The last lines on the terminal."""
    input:
        unpack(plan.job("answer")),
    output:
        result("answer.txt"),
    log:
        result("logs/answer.log"),
    conda:
        "../../envs/plots.yaml"
    shell:
        STEP


rule report_page:
    """One self-contained page."""
    input:
        unpack(plan.job("report")),
    output:
        result("report.html"),
    log:
        result("logs/report.log"),
    conda:
        "../../envs/plots.yaml"
    shell:
        STEP
