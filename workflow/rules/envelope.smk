# The ranges of the settings in `envelope` over which each cell passes.

ENVELOPING = (*FLIGHT, *LIMITS, "budget", "-budget.build", "follow.timeout")
ENVELOPE = result("envelopes/{controller}/{cell}.{setting}")
REGION = result("envelopes/{controller}/region")
ENVELOPE_ROUNDS = Rounds(plan, ENVELOPE, scouts=2)  # one for each end
REGION_ROUNDS = Rounds(plan, REGION, scouts=0)


wildcard_constraints:
    setting=r"[a-z]+\.[a-z_]+",


rule envelope_ahead:
    """Fly a share of the runs that a costly envelope is likely to need."""
    input:
        if_changed("envelope_ahead"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller], [0]),
        ledgers=ENVELOPE_ROUNDS.ledgers,
    output:
        ledger=ENVELOPE_ROUNDS.output,
    log:
        result("logs/envelope_ahead-{controller}-{cell}-{setting}-{round}-{part}.log"),
    benchmark:
        result("benchmarks/envelope_ahead-{controller}-{cell}-{setting}-{round}-{part}.tsv")
    priority: 1
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=10),
    params:
        settings=reads(*ENVELOPING, flying=["{controller}"]),
        code=code("{controller}"),
        cell=lambda w: plan.enveloped(w.cell),
        share=ENVELOPE_ROUNDS.share,
        job=job("envelope_ahead"),
    shell:
        STEP


rule search_envelope:
    """Find and confirm the range of one setting in one cell."""
    input:
        if_changed("search_envelope"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller], [0]),
        ledgers=ENVELOPE_ROUNDS.ledgers,
    output:
        envelope=f"{ENVELOPE}.parquet",
    log:
        result("logs/search_envelope-{controller}-{cell}-{setting}.log"),
    benchmark:
        result("benchmarks/search_envelope-{controller}-{cell}-{setting}.tsv")
    priority: 1
    conda:
        "../../envs/fly.yaml"
    resources:
        **needs(minutes=10),
    params:
        settings=reads(*ENVELOPING, flying=["{controller}"]),
        code=code("{controller}"),
        cell=lambda w: plan.enveloped(w.cell),
        job=job("search_envelope"),
    shell:
        STEP


use rule envelope_ahead as region_ahead with:
    input:
        if_changed("region_ahead"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller], [0]),
        ledgers=REGION_ROUNDS.ledgers,
    output:
        ledger=REGION_ROUNDS.output,
    log:
        result("logs/region_ahead-{controller}-{round}-{part}.log"),
    benchmark:
        result("benchmarks/region_ahead-{controller}-{round}-{part}.tsv")
    params:
        settings=reads(*ENVELOPING, flying=["{controller}"]),
        code=code("{controller}"),
        cell=lambda w: plan.enveloped(next(iter(plan.cells)), settings=2),
        along=study.envelope[:2],
        share=REGION_ROUNDS.share,
        job=job("region_ahead", step="envelope_ahead"),


use rule search_envelope as search_region with:
    input:
        if_changed("search_region"),
        **SCENE,
        policies=lambda w: plan.policies([w.controller], [0]),
        ledgers=REGION_ROUNDS.ledgers,
    output:
        region=f"{REGION}.parquet",
    log:
        result("logs/search_region-{controller}.log"),
    benchmark:
        result("benchmarks/search_region-{controller}.tsv")
    params:
        settings=reads(*ENVELOPING, flying=["{controller}"]),
        code=code("{controller}"),
        cell=lambda w: plan.enveloped(next(iter(plan.cells)), settings=2),
        along=study.envelope[:2],
        job=job("search_region", step="search_envelope"),


use rule losses as envelope with:
    input:
        if_changed("envelope"),
        envelope=lambda w: expand(
            f"{ENVELOPE}.parquet", controller=BUDGETED, cell=plan.cells, setting=plan.envelope()
        ),
    output:
        envelope=shown(path("envelope")),
    log:
        result("logs/envelope.log"),
    benchmark:
        result("benchmarks/envelope.tsv")
    params:
        settings=reads(*KNOWS),
        caption="The range of each setting over which each controller and cell passes.",
        job=job("envelope", step="gather"),


use rule losses as envelope_region with:
    input:
        if_changed("envelope_region"),
        envelope_region=expand(f"{REGION}.parquet", controller=BUDGETED),
    output:
        envelope_region=shown(path("envelope_region")),
    log:
        result("logs/envelope_region.log"),
    benchmark:
        result("benchmarks/envelope_region.tsv")
    params:
        settings=reads(*KNOWS),
        caption="Which pairs of values of the first two of those settings pass, in the first cell.",
        job=job("envelope_region", step="gather"),
