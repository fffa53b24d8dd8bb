from corpus.privacy.findings import Rule

RULES: tuple[Rule, ...] = ()
